package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/accounts"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/sheet"
	"skillyard/views"
	"skillyard/web/request"
)

func showPeopleImports(v *visit) error { return drawPeopleImports(v, nil) }

func drawPeopleImports(v *visit, wrongRows []fault.Detail) error {
	imports, err := v.app.Accounts.Imports(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Import people", views.PeopleImports(imports, v.form, wrongRows))
}

func previewPeopleImport(v *visit) error {
	var preview identity.PeopleImport
	name, data, err := request.File(v.Response(), v.Request(), sheet.MaxBytes)
	if err == nil {
		preview, err = v.app.Accounts.PreviewImport(v.ctx, v.actor, name, data)
	}
	if err != nil {
		return v.refuse(err, func(v *visit) error { return drawPeopleImports(v, fault.From(err).Details) })
	}
	return v.goTo(views.PeopleImportURL(preview.ID))
}

func showPeopleImport(v *visit) error {
	i, err := v.app.Accounts.Import(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	page := views.PeopleImportPage{PeopleImport: i, MayMail: v.app.Accounts.CheckResets(v.ctx) == nil}
	if page.People, page.Pages, err = pageOf(v, "cursor", i.Plan.ChangesFirst()); err != nil {
		return err
	}
	return v.page(i.FileName, views.PeopleImport(page))
}

func applyPeopleImport(v *visit) error {
	_, err := v.app.Accounts.ApplyImport(v.ctx, v.actor, v.id(), v.FormValue("mail_links") != "")
	return v.finish(err, v.Request().URL.Path, "The import is applied.")
}

func downloadPeopleTemplate(v *visit) error {
	v.Response().Header().Set(echo.HeaderContentDisposition, "attachment; filename=skillyard-people.csv")
	return v.Blob(http.StatusOK, "text/csv; charset=utf-8", []byte(accounts.ImportTemplate))
}
