// Package web serves the portal, and mounts the API beside it.
package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"skillyard/internal/app"
	"skillyard/internal/config"
	"skillyard/internal/demo"
	"skillyard/web/api"
	"skillyard/web/feed"
	"skillyard/web/mcp"
	"skillyard/web/request"
)

// New returns the handler of everything that the server answers.
func New(a *app.App, settings config.Server, demoSignIns ...demo.SignIn) http.Handler {
	e := echo.New()
	e.Use(guardReplies(settings.PublicURL), logRequests(a.Log), middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: panicAsError}), unescapeParams, shedLoad(settings))
	if len(settings.TrustedProxies) > 0 {
		e.Pre(request.BehindProxies(settings.TrustedProxies))
	}
	routes := api.Mount(e, a, settings)
	mcp.Mount(e, a, settings)
	feed.Mount(e, a.Feeds)
	pages := portal{app: a, settings: settings, demoSignIns: demoSignIns}
	pages.mount(e)
	e.HTTPErrorHandler = func(err error, c echo.Context) {
		if forPeople(c) {
			pages.showFailure(err, c)
		} else {
			routes.WriteError(err, c)
		}
	}

	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", func(c echo.Context) error {
		if !a.DB.Answers() {
			return c.String(http.StatusServiceUnavailable, "the database is not answering\n")
		}
		return c.String(http.StatusOK, "ok\n")
	})
	return e
}

// unescapeParams finishes what the router leaves undone when a path has escapes such as %40.
func unescapeParams(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().URL.RawPath != "" {
			values := c.ParamValues()
			for i, value := range values {
				if plain, err := url.PathUnescape(value); err == nil && strings.Contains(value, "%") {
					values[i] = plain
				}
			}
		}
		return next(c)
	}
}
