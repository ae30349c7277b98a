package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"skillyard/internal/app/billing"
	"skillyard/internal/authz"
)

func (a *API) mountExport() {
	operation := op{"export-billing", http.MethodGet, "/billing/export", 0, billingTag, "Export a month's charges"}.huma()
	operation.Responses = map[string]*huma.Response{"200": {
		Description: "A row for each day, team, agent, skill and version.",
		Content:     map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}}
	register(a, operation, a.export)
}

type exportInput struct {
	Month  string `query:"month" example:"2026-12" doc:"The current month if left out."`
	Team   string `query:"team" doc:"Every team that you may read if left out."`
	Format string `query:"format" default:"csv"`
}

func (a *API) export(ctx context.Context, actor authz.Actor, in *exportInput) (*huma.StreamResponse, error) {
	file, err := a.app.Billing.Export(ctx, actor, billing.ExportRequest(*in))
	return &huma.StreamResponse{Body: func(stream huma.Context) {
		c := humaecho.UnwrapV4(stream)
		header := c.Response().Header()
		header.Set(echo.HeaderContentType, file.ContentType)
		header.Set(echo.HeaderContentDisposition, `attachment; filename="`+file.Name+`"`)
		if err := file.Write(c.Response()); err != nil {
			begun := c.Response().Committed
			header.Del(echo.HeaderContentDisposition)
			a.WriteError(err, c)
			if begun {
				// Half a bill must not pass for a whole one.
				panic(http.ErrAbortHandler)
			}
		}
	}}, err
}
