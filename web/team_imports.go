package web

import (
	"net/url"
	"strconv"
	"strings"

	"skillyard/internal/app/importing"
	"skillyard/internal/paging"
	"skillyard/views"
)

func showSkillImports(v *visit) error {
	page, err := v.app.Importing.List(v.ctx, v.actor, v.team.Slug, v.paging())
	if err != nil {
		return err
	}
	return v.page("Imports · "+v.team.Name, views.SkillImports(v.team, page.Items, v.pages(page.Next)))
}

func showSkillImport(v *visit) error {
	detail, err := v.app.Importing.Get(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	page := views.SkillImportPage{Team: v.team, Detail: detail, Unticked: v.QueryParam("tick") == "none", Form: v.form}
	page.Open(importing.State(v.QueryParam("show")))
	rows, err := paging.Slice(paging.Request{Cursor: v.QueryParam("cursor"), Limit: paging.MaxLimit}, detail.In(page.Tab))
	if err != nil {
		return err
	}
	page.Rows, page.Pages = rows.Items, v.pages(rows.Next)
	if detail.Running() {
		v.Response().Header().Set("Refresh", "1")
	}
	return v.page(detail.Title+" · Imports", views.SkillImport(page))
}

// startImport publishes all of a tab, or the rows that were ticked or pressed.
func startImport(v *visit) error {
	form := v.Request().PostForm
	sent := func(name string) *string {
		if !form.Has(name) {
			return nil
		}
		return new(form.Get(name))
	}
	choice := importing.Choice{
		New: form.Get("all") == string(importing.Fresh), Changed: form.Get("all") == string(importing.Changed), Promote: form.Has("promote"),
		Category: sent("category"), Price: sent("price"), Classification: sent("data_classification"), Prefix: form.Get("prefix"),
		Secrets: map[string]string{},
	}
	choice.Revision, _ = strconv.Atoi(form.Get("revision"))
	if !choice.New && !choice.Changed {
		choice.Keys = []string{}
		for _, escaped := range form["keys"] {
			key, _ := url.QueryUnescape(escaped)
			choice.Keys = append(choice.Keys, key)
		}
	}
	for name := range form {
		if key, binds := strings.CutPrefix(name, importing.SecretField("")); binds {
			choice.Secrets[key] = form.Get(name)
		}
	}
	if _, err := v.app.Importing.Start(v.ctx, v.actor, v.team.Slug, v.id(), choice); err != nil {
		return v.refuse(err, showSkillImport)
	}
	return v.goTo(v.importURL() + "?show=" + string(importing.Imported))
}

func readImportAgain(v *visit) error {
	_, err := v.app.Importing.ReadAgain(v.ctx, v.actor, v.team.Slug, v.id())
	return v.finish(err, v.importURL(), "The server's tools are read.")
}

func watchImport(watch bool, done string) handler {
	return func(v *visit) error {
		_, err := v.app.Importing.SetWatch(v.ctx, v.actor, v.team.Slug, v.id(), watch)
		return v.finish(err, v.importURL(), done)
	}
}

func discardImport(v *visit) error {
	return v.finish(v.app.Importing.Discard(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/imports"), "The preview is discarded.")
}

func (v *visit) importURL() string { return views.SkillImportURL(v.team.Slug, v.id()) }
