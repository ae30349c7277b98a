package cli_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	ct "skillyard/internal/agent/chat/chattest"
	"skillyard/internal/cli"
	"skillyard/internal/servertest"
)

func calls(n int, tool string) ct.Turn { return ct.Call("", slices.Repeat([]string{tool, "{}"}, n)...) }

func TestTheAgentStopsBeforeACallThatCouldPassItsLimit(t *testing.T) {
	u := newAgentUser(t, servertest.Echo, "")
	u.offer("greeting_free", "Costs nothing.", servertest.Echo, "")
	u.offer("greeting_pages", "Costs by the page.", servertest.Echo, "billing_metrics: {unit: per_page, base_cost_cents: 1, max_units: 4}")

	model := ct.Start(t, calls(4, "text_repeat"))
	got := u.agent(1, model, "--max-spend", "0.05", "--json")
	require.Equal(t, []string{"SPEND_LIMIT", "0.04"}, []string{got.at("error_code"), got.at("cost")})
	require.Equal(t, []string{"", "", "SPEND_LIMIT", "SPEND_LIMIT"}, got.each("steps", "error_code"))
	require.Len(t, model.Requests(), 1)
	require.Equal(t, "0.04", u.spent())

	u.agent(0, ct.Start(t, calls(2, "text_repeat"), ct.Say("Done.")), "--max-spend", "0.04")
	require.Equal(t, "0.08", u.spent(), "the limit itself may be spent")

	got = u.agent(1, ct.Start(t, calls(4, "greeting_pages")), "--max-spend", "0.06")
	require.Contains(t, got.err, "can cost 0.04, and 0.03 is left of the limit of 0.06")
	require.Equal(t, "0.11", u.spent(), "what a call leaves of its highest price is there for the next")

	got = u.agent(1, ct.Start(t, calls(17, "greeting_free"), calls(1, "text_repeat")), "--max-spend", "0", "--json")
	require.Equal(t, append(make([]string, 16), "TOO_LARGE", "SPEND_LIMIT"), got.each("steps", "error_code"))
	require.Equal(t, "0.11", u.spent())
}

func TestACallWhoseReplyIsLostRunsOnceAndCountsAgainstTheLimit(t *testing.T) {
	var runs, toLose atomic.Int32
	u := newAgentUser(t, func(w http.ResponseWriter, r *http.Request) { runs.Add(1); servertest.Echo(w, r) }, "")
	u.behind(func(r *http.Request, answer *httptest.ResponseRecorder) {
		if strings.HasSuffix(r.URL.Path, "/invoke") && toLose.Add(-1) >= 0 {
			answer.Code = http.StatusBadGateway
			answer.Body.Reset()
		}
	})

	toLose.Store(4)
	got := u.agent(0, ct.Start(t, calls(1, "text_repeat"), calls(1, "text_repeat"), ct.Say("Done.")), "--max-spend", "0.02", "--json")
	require.Equal(t, []string{"error", "success"}, got.each("steps", "status"))
	require.Equal(t, []string{"0.02", "0.00", "0.02"}, []string{got.at("cost"), got.at("unsettled"), u.spent()})
	require.EqualValues(t, 1, runs.Load())

	toLose.Store(3)
	got = u.agent(1, ct.Start(t, calls(1, "text_repeat"), ct.Call("", "text_repeat", `{"n": 2}`)), "--max-spend", "0.03", "--json")
	require.Equal(t, []string{"SPEND_LIMIT", "0.00", "0.02"}, []string{got.at("error_code"), got.at("cost"), got.at("unsettled")})
}

func TestAnInterruptedAgentSaysWhatItSpent(t *testing.T) {
	u := newAgentUser(t, servertest.Echo, "")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	model := ct.Start(t, calls(1, "text_repeat"), func(http.ResponseWriter, ct.Request) { interrupt() })
	var out, err strings.Builder
	require.Equal(t, 1, cli.Run(ctx, u.args(model, "--json"), cli.Terminal{Out: &out, Err: &err}))
	require.Equal(t, "interrupted", result{out: out.String()}.at("error_message"))
	require.Contains(t, err.String(), "cost 0.02")
}
