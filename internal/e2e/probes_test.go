package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

// probeAfterAMinute has each server try a round at once, under the lock of the scheduled job.
func probeAfterAMinute(t *testing.T, now *clock.Manual, servers ...*st.Server) {
	now.Advance(health.ProbeEvery)
	var racing errgroup.Group
	for _, server := range servers {
		racing.Go(func() error {
			return server.Running.App.DB.Tx(t.Context(), func(tx db.Tx) error {
				if err := tx.Lock("job probe skills"); err != nil {
					return err
				}
				return server.Running.App.Probing.Round(t.Context())
			})
		})
	}
	require.NoError(t, racing.Wait())
}

func startForProbes(t *testing.T) (*st.Server, *clock.Manual) {
	now := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	return st.Start(t, func(s *st.Setup) { s.Clock = now }), now
}

func TestAHealthURLIsProbedOnceAndSpendsTheErrorBudget(t *testing.T) {
	admin, now := startForProbes(t)
	var probes atomic.Int64
	var down atomic.Bool
	url := st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) {
		if probes.Add(1); down.Load() {
			http.Error(w, "disk \x00\xff full", http.StatusServiceUnavailable)
		}
	})
	agent := admin.Market(st.HTTPSpec("echo", url, fmt.Sprintf("health_probe: {url: %q}\nsla: {availability: 99.99%%}", url)), "", "1")
	replica := admin.Replica()
	read := func(reader *st.Client) *st.Reply { return reader.Get("/skills/echo/availability").Want(http.StatusOK) }
	require.Equal(t, "unknown", read(agent).At("status"))

	for _, fails := range []bool{false, false, true, true} {
		down.Store(fails)
		probeAfterAMinute(t, now, admin, replica)
	}
	require.EqualValues(t, 4, probes.Load())
	seen := read(agent)
	for path, want := range map[string]string{
		"status": "down", "uptime": "0.5", "error_budget.allowed": "4.32", "error_budget.spent": "2", "last_probe.failure": "", "last_probe.output": "",
	} {
		require.Equal(t, want, seen.At(path), path)
	}
	require.Contains(t, read(admin.Member("maker", "member")).At("last_probe.output"), "HTTP 503 disk")
	failing, err := health.FailingProbes(admin.Running.App.DB.Read(t.Context()), now.Now())
	require.NoError(t, err)
	require.Len(t, failing, 1)
	for _, result := range failing {
		require.Equal(t, time.Minute, now.Now().Sub(*result.FailingSince))
	}

	down.Store(false)
	probeAfterAMinute(t, now, admin)
	require.Equal(t, "up", read(agent).At("status"))
	admin.Post("/skills/echo/disable", st.Object{}).Want(http.StatusOK)
	probeAfterAMinute(t, now, admin)
	require.EqualValues(t, 5, probes.Load(), "a disabled skill is left alone")
	require.Empty(t, admin.Get("/calls").Want(http.StatusOK).Each("items", "id"), "a probe is no call, so nothing is billed")
}

func TestAProbeKeepsToTheEgressRules(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	admin := st.Start(t, func(s *st.Setup) { s.Clock, s.AllowEgress = now, nil })
	var reached atomic.Bool
	url := st.Upstream(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	admin.Market(st.HTTPSpec("echo", url, fmt.Sprintf("health_probe: {url: %q}", url)), "", "1")
	probeAfterAMinute(t, now, admin)
	require.Equal(t, "down", admin.Get("/skills/echo/availability").At("status"))
	require.False(t, reached.Load())
}

func TestACommandAndAnMCPServerAreProbed(t *testing.T) {
	admin, now := startForProbes(t)
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	var gone atomic.Bool
	restart := func() {
		server := sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)
		sdk.AddTool(server, &sdk.Tool{Name: "remote"}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			t.Error("a probe ran the tool")
			return nil, nil, nil
		})
		handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	}
	restart()
	url := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if gone.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		handler.Load().ServeHTTP(w, r)
	})
	admin.Team("maker")
	admin.Publish("maker", st.Spec("remote", "1.0.0", fmt.Sprintf("endpoints: {mcp: %q}", url)), "").Want(http.StatusCreated)
	setToken := func(value string) { admin.Do(http.MethodPut, "/teams/maker/secrets/TOKEN", st.Object{"value": value}) }
	setToken("good-token-123")
	admin.Publish("maker", st.Spec("local", "1.0.0", "required_env_vars: [TOKEN]\nhealth_probe: {command: python main.py, expected_stdout_contains: WELL}"), strings.Join([]string{
		"import os", "def local(): return {}", "if __name__ == '__main__':",
		"    print('WELL' if os.environ['TOKEN'].startswith('good') else 'refused ' + os.environ['TOKEN'])",
	}, "\n")).Want(http.StatusCreated)
	statuses := func() []string {
		probeAfterAMinute(t, now, admin)
		return []string{admin.Get("/skills/remote/availability").At("status"), admin.Get("/skills/local/availability").At("status")}
	}

	require.Equal(t, []string{"up", "up"}, statuses())
	restart()
	setToken("stale-token-123")
	require.Equal(t, []string{"up", "down"}, statuses(), "a server that forgot its session is alive")
	output := admin.Get("/skills/local/availability").At("last_probe.output")
	require.Contains(t, output, "refused")
	require.NotContains(t, output, "stale-token-123")
	gone.Store(true)
	require.Equal(t, []string{"down", "down"}, statuses())
}
