package e2e

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
	"skillyard/static"
	"skillyard/web"
)

func TestPromise9TheTableOfPermissionsHasEveryRoute(t *testing.T) {
	server := st.Start(t)
	listed := map[string]bool{}
	for _, w := range readPermissions(t) {
		listed[w.route()] = true
	}
	// Their addresses change with their content.
	for _, asset := range static.All() {
		listed["GET "+asset.URL] = true
	}
	for _, route := range web.New(server.Running.App, server.Setup.Server).(*echo.Echo).Routes() {
		name := route.Method + " " + route.Path
		assert.True(t, listed[name], "%s needs a line in testdata/permissions", name)
		delete(listed, name)
	}
	require.Empty(t, listed, "the table has lines for routes that the server lacks")
}

func TestPromise9PagesAPIAndMCPAllowTheSameThings(t *testing.T) {
	byArea := map[string][]way{}
	for _, w := range readPermissions(t) {
		byArea[w.area] = append(byArea[w.area], w)
	}
	server := st.Start(t)
	server.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", st.Object{}).Want(http.StatusOK)
	server.Team("elsewhere")
	server.Person("spare@example.com", "")
	callers := oneOfEachRole(t, server)
	// No thing has these ids, so whoever is let in is told so, and the next finds all as it was.
	values := map[string]string{
		"{id}": "999", "{key}": "999", "{key_id}": "999", "{agent}": "999", "{subscription}": "999", "{token=none}": "none",
		"{team}": "maker", "{name}": "echo", "{version}": "1.0.0", "{archive}": "echo.zip", "{email}": "spare@example.com",
		"{cadence}": "daily", "{decision}": "approve", "{month}": "2020-01", "{kind}": "timeout", "{folder}": "f", "{role}": "designer", "{tool}": "t",
		"{token}": server.Post("/teams/maker/feed-tokens", st.Object{"name": "feed"}).Want(http.StatusCreated).At("token"),
	}

	for _, area := range slices.Sorted(maps.Keys(byArea)) {
		t.Run(area, func(t *testing.T) {
			for _, w := range byArea[area] {
				var letIn []string
				for _, role := range rolesIn("anyone admin") {
					c := callers[role]
					values["{email=me}"] = c.email
					if c.email == "" {
						values["{email=me}"] = values["{email}"]
					}
					reply := c.take(t, w.filled(t, values))
					assert.Less(t, reply.Status, http.StatusInternalServerError, "%s as %s: %.500s", w, role, reply.Body)
					if w.isPage() && reply.Status == http.StatusForbidden {
						said := strings.Contains(reply.Body, "That is not allowed") || strings.Contains(reply.Body, `role="alert"`)
						assert.True(t, said, "%s refuses %s without a word", w, role)
					}
					if !refused(w, c, reply) {
						letIn = append(letIn, role)
					}
				}
				assert.Equal(t, sorted(w.expected()), sorted(letIn), "%s: %s", w.action, w)
			}
		})
	}
}

func sorted(roles []string) string { return strings.Join(slices.Sorted(slices.Values(roles)), " ") }

func oneOfEachRole(t *testing.T, server *st.Server) map[string]*caller {
	callers := map[string]*caller{
		"stranger": {Client: server.As("")},
		"agent":    {Client: server.Agent("maker")},
		"outsider": signedIn(t, server, server.Member("elsewhere", "owner"), "owner@elsewhere.example"),
	}
	for _, role := range rolesIn("team") {
		callers[role] = signedIn(t, server, server.Member("maker", role), role+"@maker.example")
	}
	for _, role := range rolesIn("overseers admin") {
		callers[role] = signedIn(t, server, server.Person(role+"@example.com", role), role+"@example.com")
	}
	return callers
}

// expected is who should be let in. The one difference between transports is that a key signs nobody in to the portal.
func (w way) expected() []string {
	if w.isPage() && !slices.Contains(w.roles, "stranger") {
		return slices.DeleteFunc(slices.Clone(w.roles), func(role string) bool { return role == "agent" })
	}
	return w.roles
}

// refused reads each transport's way of saying no.
func refused(w way, c *caller, reply *st.Reply) bool {
	switch {
	case reply.Status == http.StatusForbidden:
		return true
	case w.isPage():
		return c.email == "" && strings.HasPrefix(reply.Header.Get("Location"), "/sign-in")
	}
	code := reply.At("error.data.error_code")
	return reply.Status == http.StatusUnauthorized || code == "FORBIDDEN" || code == "NOT_SUBSCRIBED"
}
