package web

import (
	"mime"
	"net/http"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/billing"
)

func export(v *visit) error {
	file, err := v.app.Billing.Export(v.ctx, v.actor, billing.ExportRequest{Month: v.QueryParam("month"), Team: v.QueryParam("team")})
	if err != nil {
		return err
	}
	header := v.Response().Header()
	header.Set(echo.HeaderContentType, file.ContentType)
	header.Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	if err := file.Write(v.Response()); err != nil {
		v.app.Log.Error("An export broke off", "error", err)
		// Break the connection, so that half a bill cannot pass for a whole one.
		panic(http.ErrAbortHandler)
	}
	return nil
}
