// Package api serves the JSON API. Its handlers parse, call one use case, and render; the OpenAPI
// document is made from their types.
package api

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"skillyard/internal/app"
	"skillyard/internal/config"
	"skillyard/web/metrics"
)

// Prefix starts the path of every route.
const Prefix = "/api/v1"

// API is the routes and what they share.
type API struct {
	app      *app.App
	settings config.Server
	echo     *echo.Echo
	huma     huma.API
}

// Mount adds the API's routes, /openapi.json, and /metrics, which takes the same tokens.
func Mount(e *echo.Echo, application *app.App, settings config.Server) *API {
	a := &API{app: application, settings: settings, echo: e, huma: humaecho.NewV4(e, humaConfig())}
	a.huma.UseMiddleware(a.authenticateHuma)
	a.mountPeople()
	a.mountInbox()
	a.mountMailChoice()
	a.mountWebhooks()
	a.mountJobs()
	e.GET("/metrics", metrics.Handler(application, a.authenticate))
	a.mountTeams()
	a.mountMembers()
	a.mountAgents()
	a.mountFeedTokens()
	a.mountEdge()
	a.mountPacks()
	a.mountSecrets()
	a.mountPublishing()
	a.mountImports()
	a.mountSources()
	a.mountVersions()
	a.mountRollouts()
	a.mountOperations()
	a.mountHandover()
	a.mountCuration()
	a.mountSkills()
	a.mountSkillDocument()
	a.mountAvailability()
	a.mountTuning()
	a.mountHealth()
	a.mountDashboards()
	a.mountAlerts()
	a.mountSubscriptions()
	a.mountReviews()
	a.mountInvoke()
	a.mountSelect()
	a.mountCalls()
	a.mountRuns()
	a.mountBilling()
	a.mountBudgets()
	a.mountReports()
	a.mountCorrections()
	a.mountStatements()
	a.mountScheduledReports()
	a.mountRoles()
	a.mountSignOn()
	a.mountAccounts()
	a.mountAudit()
	a.mountPrivacy()
	a.mountAdoption()
	return a
}

func humaConfig() huma.Config {
	c := huma.DefaultConfig("Skillyard", "1")
	c.Info.Description = "Publish, find, subscribe to, call and bill AI-agent skills. Amounts are decimal strings in the installation's currency."
	// No docs page, which loads scripts from elsewhere, and no links to schemas in replies.
	c.DocsPath, c.SchemasPath, c.CreateHooks = "", "", nil
	// A mistyped filter must not widen an export.
	c.RejectUnknownQueryParameters = true
	c.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer", Description: "A person's token or an agent's key."},
	}
	c.Security = []map[string][]string{{"bearer": {}}}
	format := huma.Format{Marshal: encodeJSON, Unmarshal: decodeJSON}
	c.Formats = map[string]huma.Format{"application/json": format, "json": format}
	return c
}

func encodeJSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// byteOrderMark is what Windows editors put at the start of a file.
var byteOrderMark = []byte("\uFEFF")

func decodeJSON(data []byte, v any) error {
	return json.Unmarshal(bytes.TrimPrefix(data, byteOrderMark), v)
}
