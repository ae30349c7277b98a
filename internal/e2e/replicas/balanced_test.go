package replicas

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/money"
	st "skillyard/internal/servertest"
)

// market is a fleet in which the team "maker" sells.
type market struct{ *fleet }

func TestThreeReplicasBehindHAProxyActAsOne(t *testing.T) {
	t.Parallel()
	database := dbtest.MigratedURL(t)
	shareJobs := watchSharedJobs(t, database)
	m := market{startFleet(t, database, t.TempDir())}
	m.Team("maker")
	for _, part := range []func(*testing.T){
		m.shareBudgets, m.shareIdempotencyKeys, m.shareRevocations, m.shareReleases, m.shareSearchAndBundles,
		m.shareQueuedWork, m.shareRateLimits, m.shareBreakers, m.restartInTurn, m.rememberLimits, shareJobs,
	} {
		part(t)
	}
	require.Equal(t, "true", m.Get("/ledger/verify").At("ok"))
}

// sell publishes an HTTP skill, and returns an agent of a team of the same name that may call it on every replica.
func (m market) sell(name string, upstream http.HandlerFunc, more, budget string) *st.Client {
	m.Publish("maker", st.HTTPSpec(name, st.Upstream(m.t, upstream), more), "").Want(http.StatusCreated)
	return m.buy(name, budget)
}

func (m market) buy(name, budget string) *st.Client {
	m.Team(name)
	m.Subscribe(name, name)
	m.Grant(name, budget)
	return m.Agent(name)
}

// race makes n calls at once, and counts their statuses.
func race(n int, call func() *st.Reply) map[int]int {
	statuses := make(chan int)
	for range n {
		go func() { statuses <- call().Status }()
	}
	counts := map[int]int{}
	for range n {
		counts[<-statuses]++
	}
	return counts
}

func (m market) shareBudgets(t *testing.T) {
	agent := m.sell("budgeted", st.Echo, "", "0.20")
	require.Equal(t, map[int]int{http.StatusOK: 10, http.StatusPaymentRequired: 50}, race(60, func() *st.Reply { return invoke(agent, "budgeted", "{}") }))
	require.Equal(t, "0.20", m.Balance("budgeted", "spent"))
	for _, replica := range m.replicas {
		require.Positive(t, metric(replica.Client, `skillyard_calls_total{outcome="rejected",skill="budgeted",team="maker"}`), "the calls were spread")
	}
}

func (m market) shareIdempotencyKeys(t *testing.T) {
	var runs atomic.Int64
	agent := m.sell("keyed", func(w http.ResponseWriter, r *http.Request) { runs.Add(1); st.Echo(w, r) }, "", "1")
	require.Equal(t, map[int]int{http.StatusOK: 30}, race(30, func() *st.Reply { return invoke(agent, "keyed", "{}", "Idempotency-Key", "order-1") }))
	require.EqualValues(t, 1, runs.Load())
	require.Equal(t, "0.02", m.Balance("keyed", "spent"))
}

func (m market) shareRevocations(*testing.T) {
	m.sell("revoked", st.Echo, "", "1000")
	made := m.Post("/teams/revoked/agents", st.Object{"name": "second"}).Want(http.StatusCreated)
	agent := m.As(made.At("key"))
	allAnswer := func(status int) {
		m.everywhere(agent, func(c *st.Client) bool { return c.Invoke("revoked", nil).Status == status })
	}
	allAnswer(http.StatusOK)
	m.Post("/skills/revoked/disable", st.Object{}).Want(http.StatusOK)
	allAnswer(http.StatusServiceUnavailable)
	m.Post("/skills/revoked/enable", st.Object{}).Want(http.StatusOK)
	allAnswer(http.StatusOK)
	m.Do(http.MethodDelete, "/teams/revoked/subscriptions/"+m.Get("/teams/revoked/subscriptions").At("items.0.id"), nil).Want(http.StatusNoContent)
	allAnswer(http.StatusForbidden)
	m.Do(http.MethodDelete, "/teams/revoked/agents/"+made.At("id"), nil).Want(http.StatusNoContent)
	allAnswer(http.StatusUnauthorized)
}

func (m market) shareReleases(t *testing.T) {
	agent := m.sell("released", st.Echo, "", "1000")
	allRun := func(version string) {
		m.everywhere(agent, func(c *st.Client) bool { return c.Invoke("released", nil).At("metadata.version") == version })
	}
	allRun("1.0.0")
	spec := st.Spec("released", "1.0.1", fmt.Sprintf("endpoints: {http: %q}", st.Upstream(t, st.Echo)))
	m.Post("/teams/maker/skills", st.Form{"spec": []byte(spec), "promote": true}).Want(http.StatusCreated)
	allRun("1.0.1")
	m.Post("/skills/released/rollback", st.Object{}).Want(http.StatusOK)
	allRun("1.0.0")
}

func (m market) shareSearchAndBundles(t *testing.T) {
	found := func(c *st.Client) string { return c.Get("/skills?q=doubler").At("items.0.name") }
	m.everywhere(m.Client, func(c *st.Client) bool { return found(c) == "" })
	m.Publish("maker", st.Spec("doubler", "1.0.0", ""), "def doubler(n: int = 0) -> dict:\n    return {'n': 2 * n}\n").Want(http.StatusCreated)
	m.everywhere(m.Client, func(c *st.Client) bool { return found(c) == "doubler" })
	agent := m.buy("doubler", "1")
	for _, replica := range m.replicas {
		require.Equal(t, "42", agent.On(replica.Client).Invoke("doubler", st.Object{"n": 21}).Want(http.StatusOK).At("data.n"))
	}
}

func (m market) shareQueuedWork(t *testing.T) {
	var runs atomic.Int64
	agent := m.sell("queued", func(w http.ResponseWriter, r *http.Request) { runs.Add(1); st.Echo(w, r) }, "", "1")
	for range 12 {
		agent.Post("/skills/queued/invoke", st.Object{"async": true}).Want(http.StatusAccepted)
	}
	eventually(t, "the queued calls are charged", func() bool { return m.Balance("queued", "spent") == "0.24" })
	require.EqualValues(t, 12, runs.Load())
}

// watchSharedJobs keeps every run of the jobs that one replica runs for all. check wants none that came before it was due.
func watchSharedJobs(t *testing.T, database string) (check func(*testing.T)) {
	tx := dbtest.Connect(t, database).Read(t.Context())
	require.NoError(t, tx.Exec(`
		CREATE TABLE all_runs (LIKE job_runs);
		CREATE FUNCTION keep_run() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO all_runs SELECT NEW.*; RETURN NULL; END';
		CREATE TRIGGER keep_run AFTER INSERT OR UPDATE ON job_runs FOR EACH ROW EXECUTE FUNCTION keep_run()`).Error)
	return func(t *testing.T) {
		var runs struct{ Repeated, Early int }
		require.NoError(t, tx.Raw(`
			SELECT count(due) AS repeated, count(*) FILTER (WHERE started_at < due) AS early
			FROM (SELECT started_at, lag(due_at) OVER (PARTITION BY name ORDER BY started_at) AS due FROM all_runs) runs`).Scan(&runs).Error)
		require.Positive(t, runs.Repeated)
		require.Zero(t, runs.Early)
	}
}

// exchanged waits until each replica has told all that it knows, and then until each has heard it.
func (m market) exchanged() {
	for range 2 {
		since := time.Now()
		m.everywhere(m.Client, func(c *st.Client) bool { return lastExchange(c).After(since) })
	}
}

// lastExchange is when the replica that answers began its last finished one. It lists its own run first.
func lastExchange(c *st.Client) time.Time {
	jobs := c.Get("/jobs").Want(http.StatusOK)
	i := slices.Index(jobs.Each("items", "name"), "share rate limits and breakers")
	at, _ := time.Parse(time.RFC3339, jobs.At(fmt.Sprintf("items.%d.runs.0.last_run_at", i)))
	return at
}

func (m market) shareRateLimits(t *testing.T) {
	agent := m.sell("limited", st.Echo, "rate_limit: 6/day", "1")
	require.Equal(t, map[int]int{http.StatusOK: 5}, race(5, func() *st.Reply { return invoke(agent, "limited", "{}") }))
	m.exchanged()
	agent.Invoke("limited", nil).Want(http.StatusOK)
	m.exchanged()
	require.Equal(t, map[int]int{http.StatusTooManyRequests: 9}, race(9, func() *st.Reply { return invoke(agent, "limited", "{}") }))
}

func (m market) shareBreakers(t *testing.T) {
	var runs atomic.Int64
	agent := m.sell("broken", func(w http.ResponseWriter, _ *http.Request) {
		runs.Add(1)
		w.WriteHeader(http.StatusInternalServerError)
	}, "circuit_breaker: {failure_threshold: 1, reset_timeout_sec: 3600}\nruntime_constraints: {max_retries: 0}", "1")
	agent.Invoke("broken", nil).WantError(http.StatusBadGateway, "SKILL_FAILED")
	m.everywhere(m.Client, func(c *st.Client) bool { return c.Get("/skills/broken/health").At("breaker") == "open" })
	require.Equal(t, map[int]int{http.StatusServiceUnavailable: 9}, race(9, func() *st.Reply { return invoke(agent, "broken", "{}") }))
	require.EqualValues(t, 1, runs.Load())
	require.Equal(t, []string{"open"}, m.Get("/skills/broken/breaker-events").Each("items", "stage"))
}

func (m market) rememberLimits(*testing.T) {
	m.exchanged()
	m.Agent("limited").Invoke("limited", nil).WantError(http.StatusTooManyRequests, "RATE_LIMITED")
	m.Agent("broken").Invoke("broken", nil).WantError(http.StatusServiceUnavailable, "CIRCUIT_OPEN")
}

func (m market) restartInTurn(t *testing.T) {
	agent := m.sell("steady", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(50 * time.Millisecond)
		st.Echo(w, r)
	}, "", "1000")
	var answered atomic.Int64
	paid := func(reply *st.Reply) bool {
		answered.Add(1)
		return assert.Equal(t, http.StatusOK, reply.Status, reply.Body) && assert.NotContains(t, reply.Body, "error")
	}
	load, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for range 8 {
		callers.Go(func() {
			for load.Err() == nil && paid(invoke(agent, "steady", "{}")) && paid(callTool(agent, "steady", "{}", "")) {
				continue
			}
		})
	}
	callers.Go(func() {
		for ; load.Err() == nil; time.Sleep(100 * time.Millisecond) {
			answered.Add(1)
			queued := send(agent, http.MethodPost, "/api/v1/skills/steady/invoke", `{"async": true}`)
			assert.Equal(t, http.StatusAccepted, queued.Status, queued.Body)
		}
	})
	for i, leaving := range m.replicas {
		require.NoError(t, leaving.Cmd.Process.Signal(syscall.SIGTERM))
		eventually(t, "readiness goes off", func() bool { return openPage(leaving.Client, "/readyz").Status == http.StatusServiceUnavailable })
		late := invoke(agent.On(leaving.Client), "steady", "{}")
		require.True(t, paid(late), "it still answers")
		require.Equal(t, "close", late.Header.Get("Connection"))
		require.NoError(t, leaving.Cmd.Wait())
		m.start(i)
	}
	stop()
	callers.Wait()
	require.Greater(t, answered.Load(), int64(50))
	eventually(t, "the queued calls end", func() bool { return m.Balance("steady", "held") == "0.00" })
	require.Equal(t, (money.Amount(answered.Load()) * 2 * money.Cent).String(), m.Balance("steady", "spent"))
}
