package deferring_test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	st "skillyard/internal/servertest"
)

// The kill waits out a real lease, which is half a minute.
func TestAfterAStopOrAKillOnlyAnIdempotentRunIsRepeated(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			m, repeatable := &market{skill: newSkill(t), t: t}, newSkill(t)
			flags := []string{"--data=" + t.TempDir(), "--database-url=" + dbtest.MigratedURL(t), "--stop-timeout=1s"}
			server := st.StartProcess(t, flags...)
			m.admin = server.Client
			m.agent = server.Market(st.HTTPSpec("work", m.url, "runtime_constraints: {max_concurrency: 1, timeout_ms: 120000, max_pending_sec: 3600}"), "", "1")
			server.Publish("maker", st.HTTPSpec("repeatable", repeatable.url, "runtime_constraints: {idempotent: true, timeout_ms: 120000}"), "").Want(http.StatusCreated)
			server.Subscribe("buyer", "repeatable")

			hook, posts := receiver(t, http.StatusOK)
			waiting, worker := m.waiting()
			lost := m.start(withWebhook(do("wait"), hook), "Idempotency-Key", "k")
			next(t, m.arrivals)
			queued := m.start(do("echo"))
			repeated := m.agent.Post("/skills/repeatable/invoke", do("wait")).Want(http.StatusAccepted).At("metadata.call_id")
			first := next(t, repeatable.arrivals)

			require.Equal(t, signal == syscall.SIGKILL, server.Signal(signal) != nil)
			close(repeatable.proceed)
			m.admin = st.StartProcess(t, flags...).Client
			m.agent = m.agent.On(m.admin)

			require.Equal(t, first.Header.Get("Idempotency-Key"), next(t, repeatable.arrivals).Header.Get("Idempotency-Key"))
			require.Contains(t, m.until(repeated, "status", "success").Body, "Started again")
			require.Equal(t, []string{"TIMEOUT", "unknown"}, fields(m.ended(lost), "error_code", "trace.outcome"))
			require.Equal(t, "TIMEOUT", next(t, posts).At("data.error_code"))
			m.invoke(do("wait"), "Idempotency-Key", "k").WantError(http.StatusGatewayTimeout, "TIMEOUT")
			m.until(queued, "status", "success")
			worker.On(m.admin).Post("/calls/"+waiting+"/callback", success(st.Object{})).Want(http.StatusNoContent)
			m.until(waiting, "status", "success")

			require.Equal(t, []int32{3, 2}, []int32{m.runs.Load(), repeatable.runs.Load()})
			m.wantMoney("0.06", "0.00")
		})
	}
}
