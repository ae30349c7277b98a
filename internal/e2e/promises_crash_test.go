package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/money"
	"skillyard/internal/servertest"
)

// crashLoad is keyed calls, and what both their callers and the skill know of them.
type crashLoad struct {
	mu           sync.Mutex
	sent         []string
	runs         map[string]int
	acknowledged map[string]string // key to call id
	stuck        atomic.Int64
}

type crashInput struct {
	Key  string `json:"key"`
	Hang bool   `json:"hang"`
}

func (l *crashLoad) skill(w http.ResponseWriter, r *http.Request) {
	var in crashInput
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		return
	}
	l.mu.Lock()
	l.runs[in.Key]++
	l.mu.Unlock()
	if in.Hang {
		l.stuck.Add(1)
		<-r.Context().Done()
	}
	_, _ = w.Write([]byte("{}"))
}

func sendKeyed(agent *servertest.Client, in crashInput) (*servertest.Reply, error) {
	return agent.Try(http.MethodPost, "/skills/work/invoke", servertest.Object{"input": in}, "Idempotency-Key", in.Key)
}

// untilKilled keeps 16 callers busy, and one call stuck in the skill, and kills the server among them.
func (l *crashLoad) untilKilled(t *testing.T, server *servertest.Process, agent *servertest.Client, round int) {
	var callers sync.WaitGroup
	var answered atomic.Int64
	callers.Go(func() { _, _ = sendKeyed(agent, crashInput{Key: fmt.Sprint("stuck-", round), Hang: true}) })
	for caller := range 16 {
		callers.Go(func() {
			for n := 0; ; n++ {
				key := fmt.Sprint(round, "-", caller, "-", n)
				reply, err := sendKeyed(agent, crashInput{Key: key})
				l.mu.Lock()
				l.sent = append(l.sent, key)
				if err == nil && reply.Status == http.StatusOK {
					l.acknowledged[key] = reply.At("metadata.call_id")
					answered.Add(1)
				}
				l.mu.Unlock()
				if err != nil {
					return
				}
			}
		})
	}
	require.Eventually(t, func() bool { return answered.Load() > 40 && l.stuck.Load() > int64(round) }, time.Minute, time.Millisecond)
	require.ErrorContains(t, server.Signal(syscall.SIGKILL), "killed")
	callers.Wait()
}

func TestPromise5_KillingTheServerLosesNoAcknowledgedCallAndStrandsNoMoney(t *testing.T) {
	const kills, budget = 3, 10_000 * money.Unit
	load := &crashLoad{runs: map[string]int{}, acknowledged: map[string]string{}}
	spec := servertest.HTTPSpec("work", servertest.Upstream(t, load.skill), "")
	database := dbtest.MigratedURL(t)
	var agent *servertest.Client
	for round := range kills {
		server := servertest.StartProcess(t, "--data="+t.TempDir(), "--database-url="+database)
		if round == 0 {
			agent = server.Market(spec, "", budget.String())
		} else {
			require.NotEqual(t, "0.00", server.Balance("buyer", "held"))
		}
		load.untilKilled(t, server, agent.On(server.Client), round)
	}

	// The next server comes up after the holds have expired, and the schedule must free them.
	later := servertest.Start(t, func(s *servertest.Setup) { s.DatabaseURL, s.Clock = database, clock.At(time.Now().Add(2*time.Minute)) })
	agent = agent.On(later.Client)
	require.Eventually(t, func() bool { return later.Balance("buyer", "held") == "0.00" }, time.Minute, 20*time.Millisecond)
	for _, id := range load.acknowledged {
		require.Equal(t, "0.02", agent.Get("/calls/"+id).Want(http.StatusOK).At("metadata.cost"))
	}

	// Every caller tries again. Each key ends as one charged success, or as an unknown outcome that is free.
	var succeeded money.Amount
	for _, key := range load.sent {
		reply, err := sendKeyed(agent, crashInput{Key: key})
		require.NoError(t, err)
		if id, ok := load.acknowledged[key]; ok {
			require.Equal(t, id, reply.Want(http.StatusOK).At("metadata.call_id"))
		}
		if reply.Status == http.StatusOK {
			succeeded++
		} else {
			reply.WantError(http.StatusGatewayTimeout, "TIMEOUT")
		}
	}
	stuck, err := sendKeyed(agent, crashInput{Key: "stuck-0", Hang: true})
	require.NoError(t, err)
	lost := stuck.WantError(http.StatusGatewayTimeout, "TIMEOUT").At("metadata.call_id")
	require.Equal(t, "unknown", agent.Get("/calls/"+lost).At("trace.outcome"))

	load.mu.Lock()
	defer load.mu.Unlock()
	for key, runs := range load.runs {
		require.Equal(t, 1, runs, key)
	}
	spent := succeeded * 2 * money.Cent
	require.Equal(t, spent.String(), later.Balance("buyer", "spent"))
	require.Equal(t, spent.String(), later.Balance("maker", "earned"))
	require.Equal(t, (budget - spent).String(), later.Balance("buyer", "available"))
	require.Equal(t, "true", later.Get("/ledger/verify").At("ok"))
}
