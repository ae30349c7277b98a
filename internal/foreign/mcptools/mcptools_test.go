package mcptools

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/egress"
	"skillyard/internal/foreign"
	"skillyard/internal/foreign/mcptools/mcptest"
	"skillyard/internal/manifest"
)

func read(t *testing.T, url string, limits Limits, allowed ...string) (foreign.Reading, error) {
	guard, err := egress.Parse(allowed)
	require.NoError(t, err)
	return Read(t.Context(), guard, Server{Endpoints: manifest.Endpoints{MCP: url}}, limits)
}

const loopback = "127.0.0.1/32"

func TestEveryPageIsReadAndEveryToolAccountedFor(t *testing.T) {
	plain := mcptest.Tool("plain", "One.", "")
	server := mcptest.Start(t, plain, `{"name": "safe", "description": 7, "annotations": {"title": "Safe", "readOnlyHint": true}}`, plain,
		mcptest.Tool("plain", "Another.", ""), `"words"`, `{"name": "task", "execution": {"taskSupport": "required"}}`, `{"name": "two\nlines"}`)
	reading, err := read(t, server.URL, StatedLimits, loopback)
	require.NoError(t, err)
	require.Equal(t, "Test tools", reading.Title)
	require.Len(t, reading.Candidates, 2)
	require.Equal(t, foreign.Candidate{Key: "safe", Name: "safe", Title: "Safe", Idempotent: true, Endpoints: manifest.Endpoints{MCP: server.URL, Tool: "safe"}}, reading.Candidates[1])
	require.Len(t, reading.Skipped, 4)
	for i, reason := range []string{"same name", "no name", "MCP task", "control character"} {
		require.Contains(t, reading.Skipped[i].Reason, reason)
	}
}

// answering gives each page of tools the same result, in which NEXT is the page's own cursor and an x.
func answering(t *testing.T, result string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m struct {
			ID     int
			Method string
			Params struct{ Cursor string }
		}
		_ = json.NewDecoder(r.Body).Decode(&m)
		answer := strings.ReplaceAll(result, "NEXT", m.Params.Cursor+"x")
		if m.Method != "tools/list" {
			answer = `{"protocolVersion": "2025-06-18"}`
		}
		_, _ = fmt.Fprintf(w, `{"id": %d, "result": %s}`, m.ID, answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAReadingStopsAtEachLimit(t *testing.T) {
	limits := Limits{Time: time.Minute, Bytes: 1000, Pages: 10, Tools: 6}
	long := `{"name": "NEXT", "description": "` + strings.Repeat("long ", 80) + `"}`
	for result, want := range map[string]string{
		`{"tools": [], "nextCursor": "same"}`:                 "page 2 gives a cursor that it gave before",
		`{"tools": [], "nextCursor": "NEXT"}`:                 "limit of 10 pages",
		`{"tools": [{"name": "NEXT"}], "nextCursor": "NEXT"}`: "limit of 6 tools",
		`{"tools": [` + long + `], "nextCursor": "NEXT"}`:     "list of tools is larger than the limit of 1000 bytes",
		`{"tools": [` + long + "," + long + "," + long + `]}`: "answer is larger than the limit of 1000 bytes",
		`{}`: "not a list of tools",
	} {
		reading, err := read(t, answering(t, result), limits, loopback)
		require.ErrorContains(t, err, want)
		require.Zero(t, reading)
	}

	server := mcptest.Start(t, mcptest.Numbered(6)...)
	reading, err := read(t, server.URL, Limits{Time: time.Minute, Bytes: 1000, Pages: 3, Tools: 6}, loopback)
	require.NoError(t, err, "a list that just fits")
	require.Len(t, reading.Candidates, 6)

	server.Refuse(func(r *http.Request, _ string) int { <-r.Context().Done(); return http.StatusGatewayTimeout })
	limits.Time = 50 * time.Millisecond
	_, err = read(t, server.URL, limits, loopback)
	require.ErrorContains(t, err, "within the limit of 50ms")
}

func TestAReadingObeysTheEgressRules(t *testing.T) {
	server := mcptest.Start(t, mcptest.Numbered(1)...)
	server.Refuse(func(*http.Request, string) int { t.Error("the server was reached"); return 0 })
	_, err := read(t, server.URL, StatedLimits)
	require.ErrorContains(t, err, "--allow-egress")

	redirecting := httptest.NewServer(http.RedirectHandler(server.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	_, err = read(t, redirecting.URL, StatedLimits, loopback)
	require.ErrorContains(t, err, "answered 307")
}
