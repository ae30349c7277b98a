package e2e

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

func answering(t *testing.T, status int, body string) string {
	return st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestABrokenPatchUnderLoadIsWithdrawnMailedAndReported(t *testing.T) {
	mailbox := st.NewMailbox(t)
	admin := st.Start(t, mailbox.Serve)
	replica := admin.Replica()
	agent := admin.Market(echoVersion(st.Upstream(t, st.Echo), "1.0.0", 0), "", "")
	owner := admin.Member("maker", "owner")

	load, stop := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	defer callers.Wait()
	defer stop()
	for _, caller := range []*st.Client{agent, agent.On(replica.Client)} {
		callers.Go(func() {
			for load.Err() == nil {
				_, _ = caller.Try(http.MethodPost, "/skills/echo/invoke", st.Object{})
			}
		})
	}
	// Every other call fails and its breaker is lax, so only the comparison can catch it.
	var calls atomic.Int64
	broken := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1)%2 == 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		st.Echo(w, r)
	})
	require.Equal(t, "5", owner.Publish("maker", echoVersion(broken, "1.0.1", 0)+"circuit_breaker: {failure_threshold: 50}", "").Want(http.StatusCreated).At("percent"))
	require.Eventually(t, func() bool { return owner.Get("/skills/echo").At("versions.0.rollout") == "withdrawn" }, time.Minute, 50*time.Millisecond)
	stop()

	events := owner.Get("/skills/echo/release-events")
	require.Equal(t, []string{"0", "5", "100"}, events.Each("items", "percent"), "two replicas withdraw it once")
	require.Contains(t, events.At("items.0.reason"), "It failed")
	require.Eventually(t, func() bool {
		return agent.On(replica.Client).Post("/skills/echo/invoke", st.Object{"version": "1.0.1"}).At("error_code") == "VERSION_RETIRED"
	}, time.Minute, 10*time.Millisecond)
	require.Contains(t, mailbox.Await("owner@maker.example", "echo 1.0.1 was withdrawn").Text, "/skills/echo/releases")
	owner.Post("/teams/maker/report-schedules/daily/send", nil).Want(http.StatusCreated)
	require.Contains(t, mailbox.Await("owner@maker.example", "aily report").Text, events.At("items.0.reason"))
}

// trialRig is a skill whose measures a test writes, as some other replica would.
type trialRig struct {
	*st.Server
	t     *testing.T
	now   *clock.Manual
	url   string
	agent *st.Client
	owner *st.Client
}

func newTrialRig(t *testing.T, more string) trialRig {
	r := trialRig{t: t, now: clock.At(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)), url: st.Upstream(t, st.Echo)}
	r.Server = st.Start(t, func(s *st.Setup) { s.Clock = r.now })
	r.agent = r.Market(echoVersion(r.url, "1.0.0", 2)+more, "", "10")
	r.owner = r.Member("maker", "owner")
	return r
}

func (r trialRig) publish(version string, form st.Form) *st.Reply {
	if form["spec"] == nil {
		form["spec"] = echoVersion(r.url, version, 2)
	}
	return r.Post("/teams/maker/skills", form)
}

func (r trialRig) measure(version string, class health.Class, calls int) {
	var skillID, versionID int64
	database := r.Running.App.DB
	require.NoError(r.t, database.Read(r.t.Context()).Raw("SELECT skill_id, id FROM skill_versions WHERE version = ?", version).Row().Scan(&skillID, &versionID))
	tally := health.Tally{}
	for range calls {
		tally.Observe(skillID, versionID, r.now.Now(), health.Observation{Class: class, Code: "NO"})
	}
	require.NoError(r.t, tally.Store(r.t.Context(), database, r.now.Now()))
}

// after lets time pass, judges, and returns the highest version's share.
func (r trialRig) after(d time.Duration) string {
	r.now.Advance(d)
	require.NoError(r.t, r.Running.App.Releasing.JudgeCanaries(r.t.Context()))
	return r.Get("/skills/echo").At("versions.0.percent")
}

func (r trialRig) asked() (open int64) {
	require.NoError(r.t, r.Running.App.DB.Read(r.t.Context()).Table("alerts").Where("kind = 'canary_undecided' AND resolved_at IS NULL").Count(&open).Error)
	return open
}

func TestACanaryClimbsAsksOrIsWithdrawn(t *testing.T) {
	r := newTrialRig(t, "")
	r.publish("1.0.1", st.Form{}).Want(http.StatusCreated)

	t.Log("with too little traffic it stays, and asks its owner")
	require.Equal(t, "5", r.after(10*time.Minute))
	require.Equal(t, "too_little_traffic", r.agent.Get("/skills/echo/rollout").At("canaries.0.verdict"))
	require.Contains(t, r.owner.Get("/notifications").At("items.0.title"), "echo 1.0.1 has too little traffic to judge")
	require.EqualValues(t, 1, r.asked())

	t.Log("each step needs ten minutes, and calls of its own")
	sound := func() { r.measure("1.0.0", health.Success, 400); r.measure("1.0.1", health.Success, 20) }
	sound()
	require.Equal(t, "20", r.after(time.Minute))
	require.Zero(t, r.asked())
	sound()
	require.Equal(t, "20", r.after(10*time.Minute-time.Second))
	require.Equal(t, "50", r.after(time.Second))
	require.Equal(t, "50", r.after(10*time.Minute))
	sound()
	require.Equal(t, "100", r.after(time.Minute))
	require.Contains(t, r.owner.Get("/notifications").At("items.0.title"), "passed its canary")

	t.Log("refusals withdraw it, and do not count against it when it is tried again")
	r.publish("1.0.2", st.Form{}).Want(http.StatusCreated)
	r.measure("1.0.1", health.Success, 400)
	r.measure("1.0.2", health.Refusal, 20)
	require.Equal(t, "0", r.after(time.Second))
	require.Contains(t, r.Get("/skills/echo/release-events").At("items.0.reason"), "It refused 20 of 20 calls")
	r.Post("/skills/echo/versions/1.0.2/promote", st.Object{"percent": 5}).Want(http.StatusOK)
	require.Equal(t, "5", r.after(time.Second))
	r.after(10 * time.Minute)
	require.EqualValues(t, 1, r.asked())
	r.Post("/skills/echo/rollback", nil).Want(http.StatusOK)
	r.after(time.Second)
	require.Zero(t, r.asked())

	t.Log("an open breaker withdraws it")
	r.publish("", st.Form{"spec": echoVersion(answering(t, http.StatusInternalServerError, ""), "1.0.3", 2)}).Want(http.StatusCreated)
	for range 5 {
		r.agent.Post("/skills/echo/invoke", st.Object{"version": "1.0.3"})
	}
	require.Equal(t, "0", r.after(time.Second))
	require.Equal(t, "Its breaker opened.", r.Get("/skills/echo/release-events").At("items.0.reason"))

	t.Log("a hotfix skips the canary, and a rollback passes over a version that was failing")
	r.publish("1.1.0", st.Form{"hotfix": true}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Equal(t, "100", r.publish("1.0.4", st.Form{"hotfix": true}).At("percent"))
	r.measure("1.0.4", health.Error, 10)
	r.publish("1.0.5", st.Form{"hotfix": true}).Want(http.StatusCreated)
	require.Equal(t, "1.0.1", r.Get("/skills/echo/rollout").At("roll_back_to"))
	require.Equal(t, "1.0.1", r.Post("/skills/echo/rollback", st.Object{"version": "1.0.5"}).At("version"))
	r.Post("/skills/echo/rollback", st.Object{"version": "1.0.5"}).WantError(http.StatusConflict, "CONFLICT")
	require.Equal(t, "1.0.1", r.agent.Invoke("echo", nil).At("metadata.version"))
}

func TestANewMajorGivesTheOldOneASunset(t *testing.T) {
	r := newTrialRig(t, "")
	buyer := r.Member("buyer", "owner")
	const sunset = "/skills/echo/versions/1.0.0/sunset"
	r.agent.Invoke("echo", nil).Want(http.StatusOK)
	r.publish("1.1.0", st.Form{"sunset_days": "30"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	r.publish("2.0.0", st.Form{"sunset_days": "6"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	r.publish("2.0.0", st.Form{}).Want(http.StatusCreated)
	r.Get(sunset).WantError(http.StatusConflict, "CONFLICT")

	r.Post("/skills/echo/versions/2.0.0/promote", nil).Want(http.StatusOK)
	still := r.Get(sunset).Want(http.StatusOK)
	require.Equal(t, "2026-03-09 buyer 1.x 1", still.At("date")+" "+still.At("items.0.team")+" "+still.At("items.0.range")+" "+still.At("items.0.calls"))
	require.Contains(t, buyer.Get("/notifications").Each("items", "title"), "echo 1.x stops on 2026-03-09. Move your team's subscription to 2.0.0 before then.")
	r.Do(http.MethodPut, sunset, st.Object{"date": "2026-03-08"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	r.Do(http.MethodPut, sunset, st.Object{"date": "2026-03-20"}).Want(http.StatusOK)

	t.Log("a patch to the old major ends with it")
	r.publish("1.0.1", st.Form{"hotfix": true}).Want(http.StatusCreated)
	require.Contains(t, r.agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.hints.0"), "1.0.1 is deprecated and stops on 2026-03-20")
	r.now.Set(time.Date(2026, 3, 20, 0, 0, 0, 0, time.UTC))
	r.agent.Invoke("echo", nil).WantError(http.StatusGone, "VERSION_RETIRED")

	t.Log("rolling the new major back lifts it, and its owner can give more days the next time")
	r.Post("/skills/echo/rollback", st.Object{"version": "2.0.0"}).Want(http.StatusOK)
	require.Equal(t, "1.0.1", r.agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.version"))
	r.Post("/skills/echo/versions/2.0.0/promote", st.Object{"percent": 5, "sunset_days": 30}).Want(http.StatusOK)
	require.Equal(t, "[]", r.Get("/skills/echo/rollout").At("sunsets"))
	r.Post("/skills/echo/versions/2.0.0/promote", nil).Want(http.StatusOK)
	require.Equal(t, "2026-04-19", r.Get("/skills/echo/rollout").At("sunsets.0.date"))
}

func TestAShadowIsComparedAndNeitherDelaysNorCounts(t *testing.T) {
	const idempotent, shadow = "runtime_constraints: {idempotent: true}\n", "/skills/echo/versions/1.0.1/shadow"
	r := newTrialRig(t, idempotent)
	answers := make(chan http.HandlerFunc)
	held := st.Upstream(t, func(w http.ResponseWriter, request *http.Request) {
		select {
		case answer := <-answers:
			answer(w, request)
		case <-t.Context().Done():
		}
	})
	r.publish("1.0.1", st.Form{"shadow": true}).WantError(http.StatusConflict, "CONFLICT")
	require.Equal(t, "waiting", r.publish("", st.Form{"spec": echoVersion(held, "1.0.1", 2) + idempotent, "shadow": true}).At("rollout"))

	// The shadow cannot end until its caller has been answered. A call that finds it still busy is not copied.
	var calls int64
	for _, answer := range []http.HandlerFunc{
		st.Echo,
		func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"city":"Bern"}`) },
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
	} {
		before := r.Get(shadow).At("runs")
		for sent := false; !sent; calls++ {
			require.Equal(t, "1.0.0", r.agent.Invoke("echo", st.Object{"city": "Oslo"}).Want(http.StatusOK).At("metadata.version"))
			select {
			case answers <- answer:
				sent = true
			case <-time.After(300 * time.Millisecond):
			}
		}
		require.Eventually(t, func() bool { return r.Get(shadow).At("runs") != before }, time.Minute, 10*time.Millisecond)
	}
	report := r.Get(shadow)
	require.Equal(t, "1 1 1", report.At("same")+" "+report.At("different")+" "+report.At("failed"))
	require.Equal(t, []string{"SKILL_FAILED", "/city"}, report.Each("differences", "detail"))

	require.NoError(t, r.Running.App.Monitoring.Flush(t.Context()))
	var recorded, charged, measured, errors int64
	require.NoError(t, r.Running.App.DB.Read(t.Context()).Raw(`SELECT (SELECT count(*) FROM calls), (SELECT count(DISTINCT call_id) FROM ledger_entries),
		sum(calls), sum(errors) FROM measures WHERE grain = 'day'`).Row().Scan(&recorded, &charged, &measured, &errors))
	require.Equal(t, []int64{calls, calls, calls, 0}, []int64{recorded, charged, measured, errors})

	r.Do(http.MethodDelete, shadow, nil).Want(http.StatusOK)
	require.Equal(t, "false", r.Get(shadow).At("running"))
	r.Do(http.MethodPut, shadow, nil).Want(http.StatusOK)
	r.Post("/skills/echo/versions/1.0.1/promote", st.Object{"percent": 5}).Want(http.StatusOK)
	require.Equal(t, "false", r.Get(shadow).At("running"), "a version that takes calls is no shadow")
}
