package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"skillyard/internal/authz"
	"skillyard/web/request"
)

// visit is what a huma handler knows of its request beyond its input.
type visit struct {
	actor   authz.Actor
	baseURL string
}

type visitKey struct{}

func visitOf(ctx context.Context) visit { return ctx.Value(visitKey{}).(visit) }

func (a *API) authenticate(c echo.Context) (authz.Actor, error) {
	r := c.Request()
	actor, err := a.app.AuthenticateBearer(r.Context(), request.Bearer(r))
	actor.Address = request.Address(r)
	return actor, err
}

func (a *API) authenticateHuma(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	actor, err := a.authenticate(c)
	if err != nil {
		a.WriteError(err, c)
		return
	}
	// Bodies are JSON whatever they are labelled: `curl -d` calls them forms.
	c.Request().Header.Set(echo.HeaderContentType, echo.MIMEApplicationJSON)
	next(huma.WithValue(ctx, visitKey{}, visit{actor: actor, baseURL: request.BaseURL(c.Request(), a.settings.PublicURL)}))
}
