package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

// flaky is an upstream whose next answers the test sets: a status, or reset, or else the echo.
type flaky struct {
	url    string
	status atomic.Int32
	hits   atomic.Int32
}

const reset = -1

func newFlaky(t *testing.T) *flaky {
	f := &flaky{}
	f.url = st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		f.hits.Add(1)
		switch status := int(f.status.Load()); status {
		case 0:
			st.Echo(w, r)
		case reset:
			_, _ = io.Copy(io.Discard, r.Body)
			panic(http.ErrAbortHandler)
		default:
			http.Error(w, `{"error_code": "NO_STOCK"}`, status)
		}
	})
	return f
}

func startStopped(t *testing.T) (*st.Server, *clock.Manual) {
	now := clock.At(time.Now())
	return st.Start(t, func(s *st.Setup) { s.Clock = now }), now
}

// endings gives the status or error code of each of n calls.
func endings(c *st.Client, skill string, n int) string {
	var all []string
	for i := range n {
		reply := c.Invoke(skill, st.Object{"n": i})
		all = append(all, strings.TrimPrefix(reply.At("status")+reply.At("error_code"), "error"))
	}
	return strings.Join(all, " ")
}

func TestARateLimitCountsEachTeamApart(t *testing.T) {
	admin, now := startStopped(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), "rate_limit: {requests_per_minute: 6, burst_capacity: 2}"), "", "1")
	require.Equal(t, "success success RATE_LIMITED", endings(agent, "echo", 3))
	require.Equal(t, "10", agent.Invoke("echo", nil).Want(http.StatusTooManyRequests).Header.Get("Retry-After"))
	admin.Agent("maker").Invoke("echo", nil).Want(http.StatusOK)
	now.Advance(10 * time.Second)
	require.Equal(t, "success RATE_LIMITED", endings(agent, "echo", 2))
	require.Equal(t, "0.06", admin.Balance("buyer", "spent"))
}

func TestRetriesShareOneKeyAndOneCharge(t *testing.T) {
	admin := st.Start(t)
	keys := make(chan string, 10)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if keys <- r.Header.Get("Idempotency-Key"); len(keys) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		st.Echo(w, r)
	}), "runtime_constraints: {max_retries: 2, retry_backoff_ms: 1}"), "", "1")
	id := agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.call_id")
	require.Equal(t, []string{id, id, id}, []string{<-keys, <-keys, <-keys})
	require.Equal(t, "0.02", admin.Balance("buyer", "spent"))
}

func TestARetryAfterPastTheDeadlineEndsTheCall(t *testing.T) {
	admin := st.Start(t)
	var hits atomic.Int32
	agent := admin.Market(st.HTTPSpec("busy", st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		w.Header().Set("Retry-After", "60")
		w.WriteHeader(http.StatusTooManyRequests)
	}), "runtime_constraints: {max_retries: 3, retry_backoff_ms: 1}"), "", "1")
	id := agent.Invoke("busy", nil).WantError(http.StatusBadGateway, "SKILL_FAILED").At("metadata.call_id")
	require.EqualValues(t, 1, hits.Load())
	require.Contains(t, agent.Get("/calls/"+id).At("trace"), "Retry-After of 1m0s would pass the deadline")
}

func TestPromise7AnUnknownOutcomeRunsAgainOnlyIfIdempotent(t *testing.T) {
	admin := st.Start(t)
	upstream, spare := newFlaky(t), newFlaky(t)
	upstream.status.Store(reset)
	agent := admin.Market(st.HTTPSpec("spare", spare.url, ""), "", "1")
	for name, idempotent := range map[string]bool{"send": false, "read": true} {
		admin.Publish("maker", st.HTTPSpec(name, upstream.url, fmt.Sprintf(
			"runtime_constraints: {max_retries: 2, retry_backoff_ms: 1, idempotent: %t}\nfallback_skill: spare\nfallback_on: [SKILL_FAILED]", idempotent)), "").Want(http.StatusCreated)
		admin.Subscribe("buyer", name)
	}

	for range 2 {
		agent.Invoke("send", nil, "Idempotency-Key", "once").WantError(http.StatusBadGateway, "SKILL_FAILED")
	}
	require.Equal(t, []int32{1, 0}, []int32{upstream.hits.Load(), spare.hits.Load()})
	require.Equal(t, "fallback", agent.Invoke("read", nil).At("status"))
	require.Equal(t, []int32{4, 1}, []int32{upstream.hits.Load(), spare.hits.Load()})
	require.Equal(t, "0.00", admin.Balance("buyer", "spent"))
}

func TestPromise8BadInputAndRefusalsNeverTripABreaker(t *testing.T) {
	admin := st.Start(t)
	upstream := newFlaky(t)
	agent := admin.Market(st.HTTPSpec("stock", upstream.url, "input_schema: {properties: {n: {type: integer}}}\ncircuit_breaker: {failure_threshold: 2}\nruntime_constraints: {max_retries: 2}"), "", "1")
	upstream.status.Store(http.StatusConflict)
	for range 10 {
		agent.Invoke("stock", st.Object{"n": "x"}).WantError(http.StatusBadRequest, "INVALID_INPUT")
		agent.Invoke("stock", nil).WantError(http.StatusUnprocessableEntity, "NO_STOCK")
	}
	upstream.status.Store(0)
	agent.Invoke("stock", nil).Want(http.StatusOK)
	require.EqualValues(t, 11, upstream.hits.Load())
	require.Equal(t, "[]", agent.Get("/skills/stock/breaker-events").At("items"))
}

func TestABreakerOpensAfterFiveAndClosesOnATrial(t *testing.T) {
	admin, now := startStopped(t)
	upstream := newFlaky(t)
	agent := admin.Market(st.HTTPSpec("echo", upstream.url, ""), "", "1")
	owner := admin.Member("maker", "owner")
	upstream.status.Store(http.StatusInternalServerError)
	require.Equal(t, strings.Repeat("SKILL_FAILED ", 5)+"CIRCUIT_OPEN", endings(agent, "echo", 6))
	require.Equal(t, "30", agent.Invoke("echo", nil).Want(http.StatusServiceUnavailable).Header.Get("Retry-After"))

	now.Advance(30 * time.Second)
	require.Equal(t, "SKILL_FAILED CIRCUIT_OPEN", endings(agent, "echo", 2))
	upstream.status.Store(0)
	now.Advance(30 * time.Second)
	require.Equal(t, "success success", endings(agent, "echo", 2))
	require.EqualValues(t, 8, upstream.hits.Load())
	require.Equal(t, []string{"closed", "half_open", "open", "half_open", "open", "degraded", "warning"}, agent.Get("/skills/echo/breaker-events").Each("items", "stage"))
	require.Equal(t, []string{"breaker.closed", "breaker.open"}, owner.Get("/notifications?limit=2").Each("items", "kind"))
}

func TestAFailingSkillDegradesInStagesAndItsOwnerPaysForTheBackup(t *testing.T) {
	admin := st.Start(t)
	upstream, spare := newFlaky(t), newFlaky(t)
	admin.Team("third")
	admin.Publish("third", st.HTTPSpec("spare", spare.url, ""), "").Want(http.StatusCreated)
	agent := admin.Market(st.HTTPSpec("first", upstream.url, ""), "", "1")
	owner := admin.Member("maker", "owner")
	admin.Subscribe("maker", "spare")
	admin.Grant("maker", "0.06")
	admin.Publish("maker", st.HTTPSpec("echo", upstream.url, "fallback_skill: spare\ncircuit_breaker: {failure_threshold: 3, fallback_data: {preset: true}}"), "").Want(http.StatusCreated)
	admin.Subscribe("buyer", "echo")

	upstream.status.Store(http.StatusInternalServerError)
	require.Equal(t, "SKILL_FAILED fallback fallback fallback", endings(agent, "echo", 4))
	require.Equal(t, []int32{3, 3}, []int32{upstream.hits.Load(), spare.hits.Load()})
	preset := agent.Invoke("echo", nil).Want(http.StatusOK)
	require.JSONEq(t, `{"preset": true}`, preset.At("data"))
	require.Contains(t, owner.Get("/notifications").At("items.0.title"), "echo could not call spare")
	require.NotContains(t, agent.Get("/calls/"+preset.At("metadata.call_id")).Body, "BUDGET")
	require.Equal(t, []string{"0.00", "0.06"}, []string{admin.Balance("buyer", "spent"), admin.Balance("maker", "spent")})
	require.Contains(t, admin.Get("/billing/export").Body, "maker,,spare")
	require.Equal(t, "true", admin.Get("/ledger/verify").At("ok"))
}

func TestAnOpenBreakerAnswersFromTheCallersOwnResults(t *testing.T) {
	admin := st.Start(t)
	upstream := newFlaky(t)
	agent := admin.Market(st.HTTPSpec("echo", upstream.url, "circuit_breaker: {failure_threshold: 1, fallback_strategy: return_cached}"), "", "1")
	admin.Publish("maker", st.HTTPSpec("listed", upstream.url, "circuit_breaker: {fallback_strategy: return_empty}\nfallback_on: [NO_*]"), "").Want(http.StatusCreated)
	require.Equal(t, "success", endings(agent, "echo", 1))
	upstream.status.Store(http.StatusInternalServerError)
	require.Equal(t, "fallback CIRCUIT_OPEN", endings(agent, "echo", 2))
	require.Equal(t, "CIRCUIT_OPEN", endings(admin.Agent("maker"), "echo", 1))

	require.Equal(t, "SKILL_FAILED", endings(admin.Client, "listed", 1))
	upstream.status.Store(http.StatusConflict)
	require.Equal(t, "{}", admin.Invoke("listed", nil).Want(http.StatusOK).At("data"))
}

func TestTheCacheIsFreeAndKeepsCallersApart(t *testing.T) {
	admin, now := startStopped(t)
	upstream := newFlaky(t)
	agent := admin.Market(st.HTTPSpec("echo", upstream.url, "runtime_constraints: {cache_ttl_sec: 60}"), "", "0.06")
	cached := func(c *st.Client, body string, headers ...string) string {
		reply := c.Post("/skills/echo/invoke", body, headers...).Want(http.StatusOK)
		return reply.At("metadata.cached") + " " + reply.At("metadata.cost")
	}
	require.Equal(t, "false 0.02", cached(agent, `{"input": {"a": 1, "b": 2}}`))
	require.Equal(t, "true 0.00", cached(agent, `{"input": {"b":2,"a":1}}`, "Idempotency-Key", "k"))
	agent.Invoke("echo", nil, "Idempotency-Key", "k").WantError(http.StatusConflict, "CONFLICT")
	require.Equal(t, "false 0.02", cached(agent, `{"input": {"a": 1, "b": 2}, "user_id": "u"}`))
	require.Equal(t, "false 0.00", cached(admin.Agent("maker"), `{"input": {"a": 1, "b": 2}}`))
	now.Advance(time.Minute)
	require.Equal(t, "false 0.02", cached(agent, `{"input": {"a": 1, "b": 2}}`))
	require.Equal(t, "true 0.00", cached(agent, `{"input": {"a": 1, "b": 2}}`), "a hit needs no budget")
}

func TestTheVersionFollowsThePolicyTheRoleAndWhatIsDisabled(t *testing.T) {
	admin := st.Start(t)
	url := st.Upstream(t, st.Echo)
	agent := admin.Market(echoVersion(url, "1.0.0", 0), "", "")
	owner := admin.Member("buyer", "owner")
	release := func(version, more string) {
		admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, version, 0) + more, "promote": true}).Want(http.StatusCreated)
	}
	got := func(c *st.Client, version string) string {
		reply := c.Post("/skills/echo/invoke", st.Object{"version": version})
		return reply.At("metadata.version") + reply.At("error_code")
	}

	release("1.1.0", "security_policy: {allowed_roles: [owner]}")
	require.Equal(t, []string{"1.1.0", "1.0.0", "FORBIDDEN"}, []string{got(owner, ""), got(agent, ""), got(agent, "1.1.0")})
	owner.Invoke("echo", nil, "Idempotency-Key", "k").Want(http.StatusOK)
	agent.Invoke("echo", nil, "Idempotency-Key", "k").WantError(http.StatusForbidden, "FORBIDDEN")

	admin.Post("/skills/echo/disable", st.Object{"version": "1.1.0"}).Want(http.StatusOK)
	require.Equal(t, []string{"1.0.0", "SKILL_DISABLED"}, []string{got(owner, ""), got(owner, "1.1.0")})
	admin.Post("/skills/echo/disable", st.Object{"reason": "Back at noon."}).Want(http.StatusOK)
	require.Contains(t, agent.Invoke("echo", nil).WantError(http.StatusServiceUnavailable, "SKILL_DISABLED").At("error_message"), "Back at noon.")
	admin.Post("/skills/echo/enable", nil).Want(http.StatusOK)

	release("1.2.0", "")
	release("1.3.0", "version_policy: {strategy: semver_range, range: '~1.2', fallback: 1.0.0}")
	require.Equal(t, []string{"1.2.0", "1.3.0", "1.0.0"}, []string{got(agent, ""), got(agent, "1.3.0"), got(agent, "1.1.0")})
	require.Equal(t, "NOT_FOUND", got(agent, "9.9.9"))
}

func TestTerminateEndsRunningCallsOnEveryReplica(t *testing.T) {
	admin := st.Start(t)
	other := admin.Replica()
	arrived := make(chan struct{}, 10)
	agent := admin.Market(st.HTTPSpec("slow", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "hang") {
			arrived <- struct{}{}
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, "{}")
	}), "runtime_constraints: {timeout_ms: 120000, max_retries: 2, idempotent: true}\ncircuit_breaker: {failure_threshold: 1}"), "", "1")

	ended := make(chan string)
	for _, c := range []*st.Client{agent, agent.On(other.Client)} {
		go func() { ended <- c.Invoke("slow", st.Object{"hang": true}).At("error_code") }()
		<-arrived
	}
	admin.Post("/skills/slow/terminate-active-runs", nil).Want(http.StatusOK)
	require.Equal(t, []string{"SKILL_DISABLED", "SKILL_DISABLED"}, []string{<-ended, <-ended})
	require.Empty(t, arrived)
	require.Equal(t, "1.00", admin.Balance("buyer", "available"))
	agent.Invoke("slow", nil).Want(http.StatusOK)
}

func TestResultsComeWithHintsForAModel(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("word_echo", st.Upstream(t, st.Echo), "input_schema: {properties: {top: {type: integer}}}"), "", "1")
	hints := func(input string) string {
		return agent.Post("/skills/word_echo/invoke", `{"input": `+input+`}`).Want(http.StatusOK).At("metadata.hints")
	}
	require.Contains(t, hints(`{"confidence_score": 0.59}`), "only 0.59")
	require.Empty(t, hints(`{"confidence_score": 0.6, "and": "more words here"}`))
	require.Empty(t, hints(`{"q": "refund policy"}`)+hints(`{"q": "Refund policy?"}`))
	require.Contains(t, hints(`{"q": "policy, refund"}`), "3 times in a row")
	require.Empty(t, hints(`{"q": "shipping times"}`))
	require.Contains(t, agent.Invoke("word_ehco", nil).WantError(http.StatusNotFound, "NOT_FOUND").At("error_message"), "Did you mean word_echo?")
	require.Equal(t, `{"top":2}`, agent.Post("/skills/word_echo/invoke", `{"input": {"top": "first", "top": 2.0}}`).At("data"))
}
