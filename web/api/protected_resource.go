package api

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"skillyard/internal/fault"
	"skillyard/web/mcp"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

// mountResourceMetadata tells clients, as RFC 9728 has it, whose tokens the server and its MCP endpoint take.
func (a *API) mountResourceMetadata() {
	for _, resource := range []string{"", mcp.Path} {
		a.echo.Match([]string{http.MethodGet, http.MethodOptions}, resourceMetadataPath+resource, func(c echo.Context) error {
			offer, err := a.app.SignOn.Offer(c.Request().Context())
			if err != nil {
				return err
			}
			if offer.Issuer == "" {
				return fault.New(fault.NotFound, "Single sign-on is not set up. Use an agent's key.")
			}
			auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
				Resource: a.app.PublicURL + resource, ResourceName: "Skillyard",
				AuthorizationServers: []string{offer.Issuer}, BearerMethodsSupported: []string{"header"},
			}).ServeHTTP(c.Response(), c.Request())
			return nil
		})
	}
}

// challenge is the WWW-Authenticate header that leads a refused client to the metadata, or "" if there is none for it.
func (a *API) challenge(r *http.Request) string {
	address := a.app.PublicURL + resourceMetadataPath
	if r.URL.Path == mcp.Path {
		address += mcp.Path
	} else if !strings.HasPrefix(r.URL.Path, Prefix) {
		return ""
	}
	if offer, err := a.app.SignOn.Offer(r.Context()); err != nil || offer.Issuer == "" {
		return ""
	}
	challenge := `Bearer resource_metadata="` + address + `"`
	if r.Header.Get(echo.HeaderAuthorization) != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}
