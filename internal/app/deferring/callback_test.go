package deferring_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestAPendingSkillFinishesOnceThroughItsCallback(t *testing.T) {
	m := newMarket(t, answersLater)
	require.Equal(t, "echo", m.agent.Invoke("work", st.Object{"do": "echo"}).Want(http.StatusOK).At("data.do"), "it may still answer at once")
	next(t, m.arrivals)

	id := m.agent.Invoke("work", st.Object{"do": "pend"}).Want(http.StatusAccepted).At("metadata.call_id")
	sent, callback := next(t, m.arrivals).Header, "/calls/"+id+"/callback"
	require.Equal(t, m.server.URL+"/api/v1"+callback, sent.Get("Skill-Callback-Url"))
	worker := m.admin.As(sent.Get("Skill-Callback-Token"))
	_, another := m.waiting()
	m.wantMoney("0.02", "0.04")

	for _, stranger := range []*st.Client{m.admin, m.agent, another, m.admin.As("")} {
		stranger.Post(callback, success(st.Object{})).WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
	}
	worker.Get("/calls/" + id).Want(http.StatusUnauthorized)
	for body, cause := range map[string]string{
		``:                                     "must be JSON",
		`{"status": "done"}`:                   "/status",
		`{"status": "success"}`:                "/data",
		`{"status": "error"}`:                  "/error_code",
		`{"status": "success", "result": {}}`:  "result",
		`{"status": "success", "data": {}} {}`: "more after",
		`{"status": "success", "data": {}, "task_id": "8"}`: "/task_id",
		`{"status": "success", "data": {}, "units": -1}`:    "/units",
	} {
		require.Contains(t, worker.Post(callback, body).Want(http.StatusBadRequest).Body, cause, body)
	}

	workers := []*st.Client{worker, worker.On(m.server.Replica().Client)}
	statuses := make([]int, 4)
	var racers sync.WaitGroup
	for i := range statuses {
		racers.Go(func() {
			if reply, err := workers[i%2].Try(http.MethodPost, callback, "\ufeff"+`{"task_id": 7, "status": "success", "data": {"n": 12345678901234567890}}`); err == nil {
				statuses[i] = reply.Status
			}
		})
	}
	racers.Wait()
	require.Equal(t, []int{204, 401, 401, 401}, slices.Sorted(slices.Values(statuses)))
	call := m.ended(id)
	require.Contains(t, call.Body, `"data":{"n":12345678901234567890}`)
	require.NotContains(t, call.Body, worker.Token)
	require.EqualValues(t, 3, m.runs.Load())
	m.wantMoney("0.04", "0.02")
}

func TestOnlyACallbackThatSucceedsIsCharged(t *testing.T) {
	now := clock.At(time.Now())
	m := newMarket(t, answersLater+"output_schema: {type: object, required: [n]}", at(now))
	finish := func(answer st.Object) *st.Reply {
		id, worker := m.waiting()
		worker.Post("/calls/"+id+"/callback", answer).Want(http.StatusNoContent)
		return m.ended(id)
	}
	refused := finish(st.Object{"status": "error", "error_code": "NO_SUCH_FILE", "error_message": "It is gone."})
	require.Equal(t, []string{"NO_SUCH_FILE", "It is gone.", "refused"}, fields(refused, "error_code", "error_message", "trace.outcome"))
	require.Equal(t, "SCHEMA_MISMATCH", finish(success(st.Object{})).At("error_code"))

	cancelled, tooLate := m.waiting()
	m.agent.Post("/calls/"+cancelled+"/cancel", nil).Want(http.StatusOK)
	tooLate.Post("/calls/"+cancelled+"/callback", success(st.Object{"n": 1})).Want(http.StatusUnauthorized)

	expired, tooLate := m.waiting()
	now.Advance(time.Hour)
	tooLate.Post("/calls/"+expired+"/callback", success(st.Object{"n": 1})).Want(http.StatusUnauthorized)
	require.Equal(t, "TIMEOUT", m.ended(expired).At("error_code"))
	m.wantMoney("0.00", "0.00")
}

func TestACallbackMayComeBeforeThePendingThatPromisesIt(t *testing.T) {
	m := newMarket(t, answersLater)
	id := m.start(do("wait, then pend"))
	m.worker().Post("/calls/"+id+"/callback", success(st.Object{"n": 1})).Want(http.StatusNoContent)
	close(m.proceed)
	require.Equal(t, "1", m.ended(id).At("data.n"))
	require.EqualValues(t, 1, m.runs.Load())
	m.wantMoney("0.02", "0.00")
}

func TestACallThatWaitsPastTheMonthsCloseIsChargedInTheNext(t *testing.T) {
	now := clock.At(time.Date(2046, 3, 30, 12, 0, 0, 0, time.UTC))
	m := newMarket(t, "runtime_constraints: {max_pending_sec: 2592000}", at(now))
	id, worker := m.waiting()
	now.Advance(10 * 24 * time.Hour)
	require.NoError(t, m.server.Running.App.Closing.Advance(t.Context()))
	m.admin.Post("/billing/months/2046-03/close", nil)
	m.wantMoney("0.00", "0.02")

	worker.Post("/calls/"+id+"/callback", success(st.Object{})).Want(http.StatusNoContent)
	require.Equal(t, "0.02", m.ended(id).At("metadata.cost"))
	for month, lines := range map[string]int{"2046-03": 0, "2046-04": 1} {
		export := m.admin.Get("/billing/export?format=csv&team=buyer&month=" + month).Want(http.StatusOK).Body
		require.Equal(t, lines, strings.Count(export, ",0.02,"), export)
	}
	m.wantMoney("0.02", "0.00")
	require.Equal(t, "true", m.admin.Get("/audit/verify").At("ok"))
}

func TestErasingAnEndUserEndsTheirPendingCalls(t *testing.T) {
	m := newMarket(t, answersLater)
	id := m.start(st.Object{"input": st.Object{"do": "pend", "note": "private words"}, "user_id": "u1"})
	other, _ := m.waiting()
	require.Less(t, m.admin.Post("/teams/buyer/erasures", st.Object{"user_id": "u1"}).Status, 300)
	require.NotContains(t, m.until(id, "error_code", "CANCELLED").Body, "private words")
	require.Equal(t, "pending", m.agent.Get("/calls/"+other).At("status"))
	m.wantMoney("0.00", "0.02")
}

func TestAPythonSkillHandsItsCallbackOnAndIsPaidByTheUnit(t *testing.T) {
	m := newMarket(t, "")
	spec := "name: pages\nversion: 1.0.0\ndescription: Reads pages.\n" + answersLater +
		"billing_metrics: {unit: per_page, base_cost_cents: 1, max_units: 10}\n" +
		`security_policy: {egress: ["` + strings.TrimPrefix(m.url, "http://") + `"]}`
	code := `
import urllib.request
import skillyard

def execute(input_data):
    back = skillyard.callback()
    urllib.request.urlopen(urllib.request.Request(input_data["worker"], b"{}", {"Skill-Callback-Token": back["token"]}))
    return skillyard.pending("job-1")
`
	m.admin.Publish("maker", spec, code).Want(http.StatusCreated)
	m.admin.Subscribe("buyer", "pages")
	id := m.agent.Invoke("pages", st.Object{"worker": m.url}).Want(http.StatusAccepted).At("metadata.call_id")
	m.wantMoney("0.00", "0.10")
	m.worker().Post("/calls/"+id+"/callback", st.Object{"task_id": "job-1", "status": "success", "data": st.Object{}, "units": 3}).Want(http.StatusNoContent)
	require.Equal(t, []string{"success", "3"}, fields(m.ended(id), "status", "metadata.units"))
	m.wantMoney("0.03", "0.00")
}
