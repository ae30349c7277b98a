package e2e_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

// gatedSkill counts its runs and answers none of them until it is opened.
type gatedSkill struct {
	runs atomic.Int64
	open func()
	spec string
}

func newGatedSkill(t *testing.T) *gatedSkill {
	gate := make(chan struct{})
	skill := &gatedSkill{open: sync.OnceFunc(func() { close(gate) })}
	skill.spec = servertest.HTTPSpec("gated", servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		skill.runs.Add(1)
		<-gate
		servertest.Echo(w, r)
	}), "")
	t.Cleanup(skill.open)
	return skill
}

// callAtOnce spreads n calls over the clients. A call that gets no answer yields a reply with no status.
func callAtOnce(n int, clients []*servertest.Client, headers ...string) <-chan *servertest.Reply {
	replies := make(chan *servertest.Reply, n)
	for i := range n {
		go func() {
			reply, err := clients[i%len(clients)].Try(http.MethodPost, "/skills/gated/invoke", `{"input": {"n": 1}}`, headers...)
			if err != nil {
				reply = &servertest.Reply{Body: err.Error()}
			}
			replies <- reply
		}()
	}
	return replies
}

func TestPromise2_OfAHundredCallsOnTwoReplicasWithFundsForTenExactlyTenRun(t *testing.T) {
	first := servertest.Start(t)
	second := first.Replica()
	skill := newGatedSkill(t)
	agent := first.Market(skill.spec, "", "0.20")

	replies := callAtOnce(100, []*servertest.Client{agent, agent.On(second.Client)})
	for range 90 {
		reply := <-replies
		require.Equal(t, "BUDGET_EXCEEDED", reply.At("error_code"), reply.Body)
	}
	require.Equal(t, "0.20", second.Balance("buyer", "held"))
	skill.open()
	for range 10 {
		reply := <-replies
		require.Equal(t, "0.02", reply.At("metadata.cost"), reply.Body)
	}

	require.EqualValues(t, 10, skill.runs.Load())
	require.JSONEq(t, `{"available": "0.00", "credit_limit": "0.00", "held": "0.00", "spent": "0.20", "earned": "0.00", "currency": "USD"}`,
		first.Get("/teams/buyer/balance").Body)
	require.Equal(t, "0.20", first.Balance("maker", "earned"))
	require.JSONEq(t, `{"ok": true, "problems": []}`, second.Get("/ledger/verify").Body)
}

func TestPromise4_OneKeyGivesOneRunAndOneChargeWhenRequestsRace(t *testing.T) {
	first := servertest.Start(t)
	second := first.Replica()
	skill := newGatedSkill(t)
	// With funds for one call, a loser must wait for the winner and not be told that the money is gone.
	agent := first.Market(skill.spec, "", "0.02")

	const racers = 20
	replies := callAtOnce(racers, []*servertest.Client{agent, agent.On(second.Client)}, "Idempotency-Key", "order-1")
	require.Eventually(t, func() bool { return skill.runs.Load() > 0 }, time.Minute, time.Millisecond)
	agent.On(second.Client).Invoke("gated", servertest.Object{"n": 2}, "Idempotency-Key", "order-1").WantError(http.StatusConflict, "CONFLICT")
	require.Empty(t, replies)
	skill.open()

	answers, replayed := map[string]int{}, 0
	for range racers {
		reply := <-replies
		require.Equal(t, http.StatusOK, reply.Status, reply.Body)
		answers[reply.Body]++
		if reply.Header.Get("Idempotent-Replayed") != "" {
			replayed++
		}
	}
	require.Len(t, answers, 1)
	require.Equal(t, racers-1, replayed)
	require.EqualValues(t, 1, skill.runs.Load())
	require.Equal(t, "0.02", first.Balance("buyer", "spent"))
	require.Len(t, first.Get("/calls").Each("items", "status"), 1)
}
