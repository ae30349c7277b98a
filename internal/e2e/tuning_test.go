package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestAnOverrideHoldsAtOnceOnEveryReplica(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	admin := st.Start(t, func(s *st.Setup) { s.Clock = now })
	var answer atomic.Int64
	answer.Store(http.StatusOK)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(int(answer.Load()))
		st.Echo(w, r)
	}), ""), "", "100")
	elsewhere := agent.On(admin.Replica().Client)
	override := func(values st.Object) *st.Reply {
		return admin.Do(http.MethodPatch, "/skills/echo/overrides", st.Object{"overrides": values, "reason": "A busy week."})
	}
	code := func(caller *st.Client) string { return caller.Invoke("echo", st.Object{}).At("error_code") }
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	elsewhere.Invoke("echo", st.Object{}).Want(http.StatusOK)

	override(st.Object{"rate_limit": "1/day", "timeout_ms": 0}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	set := override(st.Object{"rate_limit": "1 per day", "timeout_ms": 3_600_000}).Want(http.StatusOK)
	require.Equal(t, []string{"30000", "3600000"}, []string{set.At("settings.timeout_ms.declared"), set.At("settings.timeout_ms.in_force")})
	require.Equal(t, []string{"1/day", "3600000"}, set.Each("changes", "after"), "the refused change left nothing")
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	require.Equal(t, "RATE_LIMITED", code(agent))
	require.Eventually(t, func() bool { return code(elsewhere) == "RATE_LIMITED" }, 10*time.Second, 10*time.Millisecond)

	override(st.Object{"rate_limit": nil, "failure_threshold": 1, "reset_timeout_sec": 600}).Want(http.StatusOK)
	answer.Store(http.StatusInternalServerError)
	require.Equal(t, []string{"SKILL_FAILED", "CIRCUIT_OPEN"}, []string{code(agent), code(agent)})
	answer.Store(http.StatusOK)
	now.Advance(time.Minute)
	require.Equal(t, "CIRCUIT_OPEN", code(agent))
	override(st.Object{"reset_timeout_sec": nil}).Want(http.StatusOK)
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)

	require.Len(t, admin.Get("/skills/echo").Each("versions", "version"), 1)
	require.Len(t, admin.Get("/audit?action=skill.override").Each("items", "action"), 3)
}

func TestSuggestionsApplyAsAnOverrideOrADraft(t *testing.T) {
	admin := st.Start(t)
	schema := "input_schema: {type: object, required: [count], properties: {note: {type: string}, count: {type: integer, maximum: 9, description: How many}}}"
	first := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), schema+"\nruntime_constraints: {timeout_ms: 3600000}"), "", "100")
	admin.Team("second")
	admin.Grant("second", "100")
	admin.Subscribe("second", "echo")
	second, services := admin.Agent("second"), admin.Running.App
	suggested := func() []string {
		require.NoError(t, services.Monitoring.Flush(t.Context()))
		require.NoError(t, services.Marketplace.Learn(t.Context()))
		return admin.Get("/skills/echo/suggestions").Want(http.StatusOK).Each("items", "value")
	}
	ask := func(agent *st.Client, task string) {
		agent.Post("/skills/echo/invoke", st.Object{"input": st.Object{"count": 1}, "task": task}).Want(http.StatusOK)
	}

	ask(first, "test the invoices for the secret merger")
	ask(first, "test invoices and receipts before the secret merger")
	ask(second, "test invoices of a merger")
	require.Empty(t, suggested(), "no word is yet in two tasks of two teams")
	ask(second, "test receipts against an invoice")
	require.Equal(t, []string{"Related words: invoice."}, suggested())

	for i := range 100 {
		first.Invoke("echo", st.Object{"count": 1})
		if i < 6 {
			first.Invoke("echo", st.Object{"count": fmt.Sprint("private ", i), "note": i})
			first.Invoke("echo", st.Object{})
		}
	}
	values := suggested()
	require.Equal(t, []string{"Related words: invoice.", "Required: integer; at most 9."}, values[1:])

	admin.Post("/skills/echo/suggestions/timeout/apply?value=7", nil).WantError(http.StatusConflict, "CONFLICT")
	for _, kind := range []string{"timeout", "words", "parameter", "words"} {
		admin.Post("/skills/echo/suggestions/"+kind+"/apply", nil).Want(http.StatusOK)
	}
	require.Equal(t, values[0], admin.Get("/skills/echo/overrides").At("settings.timeout_ms.in_force"))
	require.Equal(t, []string{"true", "true"}, admin.Get("/skills/echo/suggestions").Each("items", "drafted"))
	require.Equal(t, "A skill for a test.", admin.Get("/skills/echo").At("description"))

	admin.Post("/skills/echo/draft/publish", nil)
	admin.Post("/skills/echo/versions/1.0.1/promote", nil).Want(http.StatusOK)
	patched := admin.Get("/skills/echo")
	require.Equal(t, "A skill for a test. Related words: invoice.", patched.At("description"))
	require.Equal(t, "How many. Required: integer; at most 9.", patched.At("input_schema.properties.count.description"))
	require.Empty(t, suggested())
}
