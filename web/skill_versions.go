package web

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"skillyard/views"
)

func showVersions(v *visit) error {
	head, err := v.openSkill()
	if err != nil {
		return err
	}
	from := v.QueryParam("from")
	comparison, err := v.app.Marketplace.Compare(v.ctx, v.actor, head.Name, from, cmp.Or(v.QueryParam("to"), head.Shown.Version))
	if err != nil {
		return err
	}
	return v.page("Versions · "+head.Name, views.Versions(head, comparison, from))
}

func downloadFiles(v *visit) error {
	filename, archive, err := v.app.Publishing.Source(v.ctx, v.actor, v.Param("name"), v.QueryParam("version"))
	if err != nil {
		return err
	}
	v.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
	return v.Blob(http.StatusOK, "application/zip", archive)
}

func loadTest(v *visit) error {
	version := v.QueryParam("version")
	_, err := v.app.Publishing.LoadTest(v.ctx, v.actor, v.Param("name"), version)
	to := v.skillURL("?" + url.Values{"version": {version}}.Encode())
	if err == nil {
		to += "#checks"
	}
	return v.finish(err, to, "The load test is done.")
}
