package web

import (
	"errors"
	"io"
	"net/http"

	"skillyard/internal/app/importing"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showImportMCP(v *visit) error { return drawImportForm(v, importing.MCP) }

func showImportOpenAPI(v *visit) error { return drawImportForm(v, importing.OpenAPI) }

func drawImportForm(v *visit, kind importing.Kind) error {
	teams, err := v.teamOptions(authz.Publish)
	if err != nil {
		return err
	}
	return v.page("Import", views.ImportForm(views.ImportFormPage{Kind: kind, Teams: teams, TeamInView: v.teamInView().Slug, Form: v.form}))
}

func previewMCP(v *visit) error {
	return previewImport(v, importing.Origin{MCPURL: v.FormValue("mcp_url"), Secret: v.FormValue("secret"), Header: v.FormValue("header")}, showImportMCP)
}

func previewOpenAPI(v *visit) error {
	document, err := sentDocument(v)
	if err != nil {
		return v.refuse(err, showImportOpenAPI)
	}
	return previewImport(v, importing.Origin{Document: document, BaseURL: v.FormValue("base_url")}, showImportOpenAPI)
}

// sentDocument is the chosen file, or else what was pasted.
func sentDocument(v *visit) (document []byte, err error) {
	file, _, err := v.Request().FormFile("file")
	switch {
	case err == nil:
		document, err = io.ReadAll(file)
		err = errors.Join(err, file.Close())
	case errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart):
		document, err = pasted(v, "openapi"), nil
	}
	if err == nil && len(document) == 0 {
		err = fault.Field("file", "Choose a document that is not empty, or paste one below.")
	}
	return document, err
}

func previewImport(v *visit, origin importing.Origin, show handler) error {
	detail, err := v.app.Importing.Preview(v.ctx, v.actor, v.FormValue("team"), origin)
	if err != nil {
		return v.refuse(err, show)
	}
	return v.goTo(views.SkillImportURL(v.FormValue("team"), detail.ID))
}
