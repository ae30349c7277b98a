package web

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/sources"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/web/request"
)

func showSources(v *visit) error {
	page, err := v.app.Sources.List(v.ctx, v.actor, v.team.Slug, v.paging())
	if err != nil {
		return err
	}
	return v.page("Sources · "+v.team.Name, views.LinkedSources(v.team, page.Items, v.pages(page.Next)))
}

// sourceKind is the tab of the form that links a source.
func (v *visit) sourceKind() sources.Kind {
	if kind := sources.Kind(v.QueryParam("kind")); kind == sources.S3 || kind == sources.Folder {
		return kind
	}
	return sources.Git
}

func showLinkSource(v *visit) error {
	folders, err := v.app.Sources.FoldersOf(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page("Link a source · "+v.team.Name, views.LinkSource(v.team, v.sourceKind(), folders, v.form))
}

func sentSourceSettings(v *visit) sources.Settings {
	form := v.Request().PostForm
	settings := sources.Settings{Promote: form.Has("promote")}
	for name, value := range settings.Fields() {
		*value = form.Get(name)
	}
	if typed := strings.TrimSpace(form.Get("poll_seconds")); typed != "" {
		// What is no number is refused as out of range.
		seconds, _ := strconv.Atoi(typed)
		settings.PollSeconds = max(seconds, 1)
	}
	return settings
}

func linkSource(v *visit) error {
	source, err := v.app.Sources.Link(v.ctx, v.actor, v.team.Slug, v.sourceKind(), sentSourceSettings(v))
	if err != nil {
		return v.refuse(err, showLinkSource)
	}
	return v.goTo(views.LinkedSourceURL(v.team.Slug, source.ID))
}

func showEditSource(v *visit) error {
	source, err := v.app.Sources.Get(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	folders, err := v.app.Sources.FoldersOf(v.ctx, v.actor, v.team.Slug)
	if err != nil {
		return err
	}
	return v.page("Edit a source · "+v.team.Name, views.EditSource(source, folders, v.form))
}

func editSource(v *visit) error {
	if _, err := v.app.Sources.Edit(v.ctx, v.actor, v.team.Slug, v.id(), sentSourceSettings(v)); err != nil {
		return v.refuse(err, showEditSource)
	}
	return v.finish(nil, views.LinkedSourceURL(v.team.Slug, v.id()), "The source is saved. Every skill is checked again.")
}

func showSource(v *visit) error {
	source, err := v.app.Sources.Get(v.ctx, v.actor, v.team.Slug, v.id())
	if err != nil {
		return err
	}
	results, err := paging.Slice(v.paging(), source.Results)
	if err != nil {
		return err
	}
	if source.Asked > source.Answered && v.team.ArchivedAt == nil {
		v.Response().Header().Set("Refresh", "2")
	}
	hookFailure, err := v.app.Sources.WebhookFailure(v.ctx, source)
	if err != nil {
		return err
	}
	hook := fmt.Sprintf("%s/hooks/sources/%d", v.origin(), source.ID)
	return v.page("Source · "+v.team.Name, views.LinkedSource(source, hook, hookFailure, results.Items, v.pages(results.Next)))
}

func syncSource(v *visit) error {
	_, err := v.app.Sources.SyncNow(v.ctx, v.actor, v.team.Slug, v.id())
	return v.finish(err, views.LinkedSourceURL(v.team.Slug, v.id()), "Every skill is checked again.")
}

func unlinkSource(v *visit) error {
	return v.finish(v.app.Sources.Unlink(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/sources"), "The source is unlinked. Its skills stay.")
}

func showAllSources(v *visit) error {
	all, err := v.app.Sources.ListAll(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	page := views.AllSourcesPage{Sources: all.Items, Pages: v.pages(all.Next), MayAllow: v.may(authz.GrantFolders, authz.Org()), Form: v.form}
	if page.MayAllow {
		if page.Folders, err = v.app.Sources.Folders(v.ctx, v.actor); err != nil {
			return err
		}
	}
	return v.page("Sources", views.AllSources(page))
}

func allowSourceFolder(v *visit) error {
	form := v.Request().PostForm
	if _, err := v.app.Sources.AllowFolder(v.ctx, v.actor, form.Get("team"), form.Get("path")); err != nil {
		return v.refuse(err, showAllSources)
	}
	return v.finish(nil, views.AllSourcesURL, "The team may now link that folder.")
}

func withdrawSourceFolder(v *visit) error {
	return v.finish(v.app.Sources.WithdrawFolder(v.ctx, v.actor, v.id()), views.AllSourcesURL, "The folder is withdrawn.")
}

// wakeSource answers in plain text, which a Git host shows in its list of deliveries.
func (p portal) wakeSource(c echo.Context) error {
	r := c.Request()
	id, _ := strconv.ParseInt(c.Param("id"), 10, 64)
	if err := p.app.Sources.Wake(r.Context(), id, r.Header.Get("X-Hub-Signature-256"), r.Body); err != nil {
		f := request.Fault(r.Context(), p.app.Log, err)
		return c.String(request.Status(f), f.Message)
	}
	return c.String(http.StatusAccepted, "The source will be read.")
}
