package e2e_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestPromise10_RacingReplicasGiveEachTeamOneStatementAMonth(t *testing.T) {
	moved := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = moved })
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "10")
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	replicas := []*st.Server{s, s.Replica()}
	// The job is called past its lock, while finance closes by hand, adjusts, and calls go on.
	race := func(byHand string) {
		var racing sync.WaitGroup
		for i := range 4 {
			r := replicas[i%2]
			post := func(client *st.Client, path string, body any, statuses ...int) {
				if reply, err := client.Try(http.MethodPost, path, body); assert.NoError(t, err) {
					assert.Contains(t, statuses, reply.Status, "%s", reply.Body)
				}
			}
			racing.Go(func() { assert.NoError(t, r.Running.App.Closing.Advance(t.Context())) })
			racing.Go(func() { post(r.Client, "/billing/months/"+byHand+"/close", nil, http.StatusOK, http.StatusConflict) })
			racing.Go(func() {
				post(agent.On(r.Client), "/skills/echo/invoke", st.Object{"input": st.Object{}}, http.StatusOK)
			})
			racing.Go(func() {
				post(r.Client, "/teams/buyer/adjustments", st.Object{"direction": "up", "amount": "0.10", "reason": "r", "month": byHand}, http.StatusCreated)
			})
		}
		racing.Wait()
	}
	moved.Set(time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))
	race("2026-03")
	moved.Advance(72 * time.Hour)
	race("2026-04")

	for team, numbers := range map[string][]string{"buyer": {"", "S-000005", "S-000003", "S-000001"}, "maker": {"", "S-000006", "S-000004", "S-000002"}} {
		require.Equal(t, numbers, s.Get("/teams/"+team+"/statements").Want(http.StatusOK).Each("items", "number"))
	}
	require.Equal(t, "9.02", s.Get("/teams/buyer/statements/2026-06").At("closing.exact"))
	require.Len(t, s.Get("/audit?action=month.close").Want(http.StatusOK).Each("items", "target"), 3)
	require.Equal(t, "[]", s.Get("/ledger/verify").At("problems"))
}

func TestAServerThatStartsDraftsClosesAndChecksUnasked(t *testing.T) {
	moved := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = moved })
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "10")
	call := "/calls/" + agent.Invoke("echo", st.Object{}).Want(http.StatusOK).At("metadata.call_id")
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	awaits := func(path, field, want string) {
		require.Eventually(t, func() bool { return s.Get(path).At(field) == want }, 2*time.Minute, 20*time.Millisecond, "%s of %s", field, path)
	}
	awaits("/ledger/last-check", "ok", "true")
	moved.Set(time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC))
	s.Replica()
	awaits("/billing/months", "items.1.closes_at", "2026-04-04T00:00:00Z")
	awaits("/ledger/last-check", "checked_at", "2026-04-01T00:00:00Z")
	moved.Advance(72 * time.Hour)
	s.Replica()
	awaits("/billing/months", "items.1.status", "closed")
	require.Equal(t, []string{"9.96", "0.00"}, s.Get("/billing/months/2026-03/statements").Each("items", "closing.rounded"))

	refund := func(headers ...string) *st.Reply {
		return s.Post(call+"/refund", st.Object{"reason": "Wrong"}, headers...)
	}
	first := refund("Idempotency-Key", "k").Want(http.StatusCreated)
	require.JSONEq(t, first.Body, refund("Idempotency-Key", "k").Want(http.StatusCreated).Body)
	refund().WantError(http.StatusConflict, "CONFLICT")
	require.Equal(t, "2026-03", agent.Get(call).At("refund.corrects_month"))
	require.Equal(t, "1", s.Get("/skills/echo/refunds/preview?since=2026-03-01&until=2026-04-01").At("already_refunded"))
	s.Post("/skills/echo/refunds", st.Object{"since": "2026-03-01", "until": "2026-04-01", "reason": "Outage"}).Want(http.StatusCreated)
	require.Equal(t, []string{"-0.02", "-0.02"}, s.Get("/billing/corrections").Each("items", "cost"))
}
