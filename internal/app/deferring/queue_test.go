package deferring_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

const oneAtATime = "runtime_constraints: {max_concurrency: 1, timeout_ms: 120000}\n"

func TestAnAsyncCallIsHeldThenChargedOnceAndPolledForFree(t *testing.T) {
	m := newMarket(t, oneAtATime+"input_schema: {type: object, required: [do]}")
	m.invoke(st.Object{"async": true}).WantError(http.StatusBadRequest, "INVALID_INPUT")

	accepted := m.invoke(do("wait"), "Idempotency-Key", "k").Want(http.StatusAccepted)
	id := accepted.At("metadata.call_id")
	require.Equal(t, []string{"pending", "0.00", "/api/v1/calls/" + id}, append(fields(accepted, "status", "metadata.cost"), accepted.Header.Get("Location")))
	require.Equal(t, []string{"pending", "0.02", "work"}, fields(m.until(id, "pending.state", "running"), "status", "pending.held", "metadata.skill"))
	require.Equal(t, id, m.start(do("wait"), "Idempotency-Key", "k"))
	require.Equal(t, []string{id}, m.agent.Get("/calls?outcome=pending").Each("items", "metadata.call_id"))
	m.admin.Agent("buyer").Get("/calls/"+id).WantError(http.StatusNotFound, "NOT_FOUND")
	m.wantMoney("0.00", "0.02")

	close(m.proceed)
	require.Equal(t, []string{"success", "wait", "0.02"}, fields(m.ended(id), "status", "data.do", "metadata.cost"))
	require.Equal(t, id, m.invoke(do("wait"), "Idempotency-Key", "k").Want(http.StatusOK).At("metadata.call_id"))
	require.Empty(t, m.agent.Get("/calls?outcome=pending").Each("items", "status"))
	require.Empty(t, m.admin.Member("maker", "owner").Get("/calls/"+id).At("data"), "the result is the calling team's")
	m.agent.Post("/calls/"+id+"/cancel", nil).WantError(http.StatusConflict, "CONFLICT")

	require.Equal(t, "SKILL_FAILED", m.ended(m.start(do("fail"))).At("error_code"))
	require.Equal(t, "SKILL_REFUSED", m.ended(m.start(do("refuse"))).At("error_code"))
	require.EqualValues(t, 3, m.runs.Load())
	m.wantMoney("0.02", "0.00")
}

func TestABurstOnTwoReplicasRunsWhatTheBudgetCoversOnceEach(t *testing.T) {
	m := newMarket(t, "")
	agents := []*st.Client{m.agent, m.agent.On(m.server.Replica().Client)}
	replies := make([]*st.Reply, 60)
	var callers sync.WaitGroup
	for i := range replies {
		callers.Go(func() { replies[i], _ = agents[i%2].Try(http.MethodPost, "/skills/work/invoke", do("echo")) })
	}
	callers.Wait()
	for _, reply := range replies {
		if reply.Status == http.StatusAccepted {
			require.Equal(t, "success", m.ended(reply.At("metadata.call_id")).At("status"))
		} else {
			reply.WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
		}
	}
	require.EqualValues(t, 50, m.runs.Load())
	m.wantMoney("1.00", "0.00")
}

func TestCancellingFreesTheHoldWhereverTheCallIs(t *testing.T) {
	m := newMarket(t, oneAtATime)
	running := m.start(do("wait"), "Idempotency-Key", "begun")
	next(t, m.arrivals)
	queued := m.start(do("echo"), "Idempotency-Key", "not begun")
	m.wantMoney("0.00", "0.04")

	m.admin.Agent("buyer").Post("/calls/"+queued+"/cancel", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	for _, reader := range []*st.Client{m.admin.Member("buyer", "member"), m.admin.Person("auditor@example.com", "auditor")} {
		reader.Post("/calls/"+queued+"/cancel", nil).WantError(http.StatusForbidden, "FORBIDDEN")
	}
	cancelled := m.admin.Member("buyer", "maintainer").Post("/calls/"+queued+"/cancel", nil).Want(http.StatusOK)
	require.Equal(t, []string{"error", "CANCELLED", "rejected"}, fields(cancelled, "status", "error_code", "trace.outcome"))

	cancelled = m.agent.On(m.server.Replica().Client).Post("/calls/"+running+"/cancel", nil).Want(http.StatusOK)
	require.Equal(t, []string{"CANCELLED", "unknown"}, fields(cancelled, "error_code", "trace.outcome"))
	require.Eventually(t, func() bool { return m.hangUps.Load() == 1 }, patience, pace)
	m.wantMoney("0.00", "0.00")
	require.Len(t, m.admin.Get("/audit?action=call.cancel").Each("items", "id"), 2)

	m.invoke(do("wait"), "Idempotency-Key", "begun").WantError(http.StatusConflict, "CANCELLED")
	require.Equal(t, "success", m.ended(m.start(do("echo"), "Idempotency-Key", "not begun")).At("status"))
	require.EqualValues(t, 2, m.runs.Load())
	require.Equal(t, "0", m.admin.Get("/skills/work/health").At("errors"), "cancelling is not the skill's fault")
}

func TestACancelThatRacesTheEndChargesOnlyForASuccess(t *testing.T) {
	m := newMarket(t, "")
	charged := 0
	for i := range 20 {
		id := m.start(do("wait"))
		next(t, m.arrivals)
		var run sync.WaitGroup
		run.Go(func() {
			select {
			case m.proceed <- struct{}{}:
			case <-time.After(50 * time.Millisecond):
			}
		})
		time.Sleep(time.Duration(i) * 100 * time.Microsecond)
		cancel := m.agent.Post("/calls/"+id+"/cancel", nil)
		run.Wait()
		if call := m.ended(id); cancel.Status == http.StatusOK {
			require.Equal(t, []string{"CANCELLED", "0.00"}, fields(call, "error_code", "metadata.cost"))
		} else {
			require.Equal(t, []string{"success", "0.02"}, fields(call, "status", "metadata.cost"))
			charged++
		}
	}
	m.wantMoney((money.Amount(2*charged) * money.Cent).String(), "0.00")
}

func TestAQueuedCallIsCheckedAgainWhenItsTurnComes(t *testing.T) {
	m := newMarket(t, oneAtATime)
	first := m.start(do("wait"))
	next(t, m.arrivals)
	other := m.admin.Post("/teams/buyer/agents", st.Object{"name": "leaver"})
	revoked := m.admin.As(other.At("key")).Post("/skills/work/invoke", do("echo")).At("metadata.call_id")
	disabled := m.start(do("echo"))
	m.admin.Do(http.MethodDelete, "/teams/buyer/agents/"+other.At("id"), nil).Want(http.StatusNoContent)
	m.admin.Post("/skills/work/disable", nil).Want(http.StatusOK)

	close(m.proceed)
	m.until(first, "status", "success")
	m.until(revoked, "error_code", "UNAUTHENTICATED")
	m.until(disabled, "error_code", "SKILL_DISABLED")
	require.EqualValues(t, 1, m.runs.Load())
	m.wantMoney("0.02", "0.00")
}

func TestTerminatingEndsRunningQueuedAndWaitingCalls(t *testing.T) {
	m := newMarket(t, "runtime_constraints: {max_concurrency: 1, timeout_ms: 120000, max_pending_sec: 60}")
	waiting, worker := m.waiting()
	running := m.start(do("wait"))
	next(t, m.arrivals)
	queued := m.start(do("wait"))

	m.admin.Post("/skills/work/terminate-active-runs", nil).Want(http.StatusOK)
	for _, id := range []string{waiting, running, queued} {
		require.Equal(t, "SKILL_DISABLED", m.ended(id).At("error_code"))
	}
	worker.Post("/calls/"+waiting+"/callback", success(nil)).Want(http.StatusUnauthorized)
	require.Equal(t, "success", m.ended(m.start(do("echo"))).At("status"))
	m.wantMoney("0.02", "0.00")
}

func TestAQueuedCallExpiresAfterADayAndAResultLastsADay(t *testing.T) {
	now := clock.At(time.Now())
	m := newMarket(t, oneAtATime, at(now))
	running := m.start(do("wait"))
	next(t, m.arrivals)
	queued := m.start(do("echo"))

	now.Advance(24 * time.Hour)
	require.Contains(t, m.until(queued, "error_code", "TIMEOUT").At("error_message"), "never ran")
	require.NoError(t, m.server.Running.App.Meter.Sweep(t.Context()))
	m.wantMoney("0.00", "0.02")

	close(m.proceed)
	m.ended(running)
	now.Advance(23 * time.Hour)
	require.Equal(t, "wait", m.ended(running).At("data.do"))
	now.Advance(2 * time.Hour)
	require.Equal(t, []string{"success", ""}, fields(m.ended(running), "status", "data"))
	m.wantMoney("0.02", "0.00")
}
