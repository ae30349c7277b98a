package api

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/web/request"
)

// Device is what answers calls on an edge device.
type Device interface {
	Authenticate(key string) error
	Skills() []*manifest.Manifest
	Invoke(ctx context.Context, team, skill string, request gateway.Request) (*gateway.Result, error)
}

// OnDevice serves the few routes that a device has, as the server does.
func OnDevice(d Device, maxCallSize int64, log *slog.Logger) http.Handler {
	e := echo.New()
	e.Use(middleware.Recover())
	e.HTTPErrorHandler = func(err error, c echo.Context) {
		if p := problemOf(request.Fault(c.Request().Context(), log, err)); !c.Response().Committed {
			_ = writeProblem(c, p)
		}
	}
	keyed := func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := d.Authenticate(request.Bearer(c.Request())); err != nil {
				return err
			}
			return next(c)
		}
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		e.GET(path, func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	}
	e.GET(Prefix+"/skills", func(c echo.Context) error {
		return writeJSON(c, http.StatusOK, List[map[string]any]{Items: each(d.Skills(), func(m *manifest.Manifest) map[string]any {
			return map[string]any{"name": m.Name, "version": m.Version, "description": m.Description, "input_schema": m.InputSchema, "output_schema": m.OutputSchema}
		})})
	}, keyed)
	e.POST(Prefix+"/skills/:name/invoke", func(c echo.Context) error { return serveInvoke(c, maxCallSize, d.Invoke) }, keyed)
	return e
}
