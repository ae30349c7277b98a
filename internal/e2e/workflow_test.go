package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func sealedSteps(t *testing.T, server *st.Server, holding string) (n int) {
	require.NoError(t, server.Running.App.DB.Pool.QueryRow(t.Context(),
		`SELECT count(*) FROM workflow_steps WHERE position(convert_to($1, 'UTF8') IN sealed) > 0`, holding).Scan(&n))
	return n
}

func TestAWorkflowWaitsForDaysAndGoesOnFromAnotherReplicaOnItsVersions(t *testing.T) {
	t.Parallel()
	now, shop := clock.At(time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)), newWorkshop(t)
	first := st.Start(t, func(s *st.Setup) { s.Clock = now })
	agent := shop.open(first.Client, "cut", "pack")
	sellSteps(first.Client, "ship", stepsAround("cut", "owner", "pack"))
	owner, member := first.Member("buyer", "owner"), first.Member("buyer", "member")

	run := beginRun(agent, "ship", "parcel")
	require.Equal(t, []string{"first", "check", "last"}, agent.Get(run).Want(http.StatusOK).Each("steps", "id"), "the run is there at once")
	waiting := awaitRun(t, owner, run, "waiting")
	require.Equal(t, "Send parcel>cut?", waiting.At("question"))
	require.Equal(t, []string{"done", "waiting", "todo"}, waiting.Each("steps", "state"))
	require.Equal(t, run, owner.Get("/notifications").At("items.0.link"))
	require.NotContains(t, member.Get("/notifications").Body, run)
	require.Equal(t, "pending", agent.Get(callOfRun(run)).At("status"))
	require.Equal(t, "0.02", first.Balance("buyer", "held"))
	require.Equal(t, 2, sealedSteps(t, first, ""), "a result and a question")
	require.Zero(t, sealedSteps(t, first, "parcel"))

	for team, spec := range map[string]string{
		"parts": st.Spec("pack", "1.1.0", `endpoints: {http: "`+shop.url+`/newer"}`),
		"maker": st.Spec("ship", "1.1.0", stepsAround("pack", "owner", "pack")),
	} {
		first.Post("/teams/"+team+"/skills", st.Form{"spec": []byte(spec), "promote": "true"}).Want(http.StatusCreated)
	}
	second := first.Replica()
	first.Running.Stop()
	now.Advance(12 * 24 * time.Hour)
	require.NoError(t, second.Running.App.Meter.Sweep(t.Context()))
	agent, owner = agent.On(second.Client), owner.On(second.Client)
	owner.Post(run+"/approve", st.Object{"step": "check", "reason": "Checked."}).Want(http.StatusOK)

	ended := awaitRun(t, second.Client, run, "succeeded")
	require.Equal(t, []string{"1.0.0", "", "1.0.0"}, ended.Each("steps", "version"))
	require.Equal(t, "Checked.", ended.At("steps.1.reason"))
	require.JSONEq(t, `{"text": "parcel>cut>pack", "by": "owner@buyer.example"}`, agent.Get(callOfRun(run)).At("data"))
	require.Equal(t, 1, shop.count("parcel>cut"))
	require.Equal(t, []string{"0.02", "0.00", "0.04"}, []string{second.Balance("buyer", "spent"), second.Balance("buyer", "held"), second.Balance("maker", "spent")})
	require.Zero(t, sealedSteps(t, second, ""), "payloads go with the run's end")
	require.Contains(t, second.Get("/audit?team=buyer").Each("items", "action"), "run.approve")
	require.Equal(t, "Send next>newer?", awaitRun(t, owner, beginRun(agent, "ship", "next"), "waiting").At("question"))

	now.Advance(91 * 24 * time.Hour)
	require.NoError(t, second.Running.App.Workflows.DeleteOld(t.Context()))
	agent.Get(run).Want(http.StatusNotFound)
}

func TestWhoReadsAndAnswersARun(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut", "pack")
	created(server.Client, "/roles", st.Object{"name": "legal", "kind": "named"})
	people := map[string]*st.Client{
		"agent": agent, "other agent": server.Agent("buyer"), "admin": server.Client, "maker": server.Member("maker", "owner"), "parts": server.Member("parts", "owner"),
		"finance": server.Person("finance@example.com", "finance"), "legal": server.Person("legal@example.com", ""),
	}
	for _, role := range rolesIn("team") {
		people[role] = server.Member("buyer", role)
	}
	created(server.Client, "/roles/legal/holders", st.Object{"who": "legal@example.com"})

	for role, approvers := range map[string][]string{"Maintainer": {"owner", "maintainer"}, "finance": {"finance"}, "legal": {"legal"}, "curator": nil} {
		sellSteps(server.Client, "for_"+role, stepsAround("cut", role, "pack"))
		run := beginRun(agent, "for_"+role, "parcel")
		awaitRun(t, agent, run, "waiting")
		for name, person := range people {
			approves := slices.Contains(approvers, name)
			read := person.Get(run)
			if name == "other agent" || name == "parts" || name == "legal" && !approves {
				read.Want(http.StatusNotFound)
				person.Post(run+"/approve", atStep("check")).Want(http.StatusNotFound)
				require.NotContains(t, person.Get("/runs").Want(http.StatusOK).Each("items", "id"), run[len("/runs/"):])
				continue
			}
			require.Equal(t, name != "maker" && (name != "finance" || approves), read.Want(http.StatusOK).At("question") != "", "%s, %s", role, name)
			require.Equal(t, name == "maker" || name == "admin" || name == "finance", read.At("steps.0.skill") == "cut", "%s, %s", role, name)
			require.Equal(t, approves, person.Get("/runs?for_me=true&skill=for_"+role).Want(http.StatusOK).At("items.0") != "", "%s, %s", role, name)
			if name != "agent" {
				told := slices.Contains(person.Get("/notifications").Each("items", "link"), run)
				require.Equal(t, approves || approvers == nil && name == "admin", told, "%s, %s", role, name)
			}
			if !approves && name != "admin" {
				person.Post(run+"/approve", atStep("check")).WantError(http.StatusForbidden, "FORBIDDEN")
				person.Post(run+"/reject", atStep("check")).WantError(http.StatusForbidden, "FORBIDDEN")
			}
		}
		approver := people[append(approvers, "admin")[0]]
		approver.Post(run+"/approve", atStep("chekc")).WantError(http.StatusBadRequest, "INVALID_REQUEST")
		approver.Post(run+"/approve", atStep("last")).WantError(http.StatusBadRequest, "INVALID_REQUEST")
		server.Post(run+"/resume", atStep("check")).WantError(http.StatusConflict, "CONFLICT")

		statuses := make([]int, 4)
		var racing sync.WaitGroup
		for i := range statuses {
			racing.Go(func() { statuses[i] = approver.Post(run+"/approve", atStep("check")).Status })
		}
		racing.Wait()
		require.ElementsMatch(t, []int{200, 409, 409, 409}, statuses)
		awaitRun(t, approver, run, "succeeded")
	}
	require.Equal(t, 4, shop.count("parcel>cut>pack"))
	agent.Get("/runs?state=asleep").WantError(http.StatusBadRequest, "INVALID_REQUEST")
}

func TestARunThatDoesNotFinishChargesItsCallerNothing(t *testing.T) {
	t.Parallel()
	now, shop := clock.At(time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)), newWorkshop(t)
	server := st.Start(t, func(s *st.Setup) { s.Clock = now })
	agent := shop.open(server.Client, "cut", "pack")
	sellSteps(server.Client, "ship", stepsAround("cut", "owner", "pack")+"\nruntime_constraints: {max_concurrency: 1}")
	owner, member := server.Member("buyer", "owner"), server.Member("buyer", "member")
	waiting := func(run string) string {
		awaitRun(t, owner, run, "waiting")
		return run
	}
	ends := func(run, state, code string, steps ...string) *st.Reply {
		t.Helper()
		require.Equal(t, steps, awaitRun(t, owner, run, state).Each("steps", "state"))
		call := owner.Get(callOfRun(run))
		require.Equal(t, code, call.At("error_code"))
		owner.Post(run+"/approve", atStep("check")).WantError(http.StatusConflict, "CONFLICT")
		owner.Post(run+"/cancel", nil).WantError(http.StatusConflict, "CONFLICT")
		return call
	}

	rejected := waiting(beginRun(member, "ship", "rejected"))
	owner.Post(rejected+"/reject", st.Object{"step": "check", "reason": "Too heavy."}).Want(http.StatusOK)
	said := ends(rejected, "rejected", "APPROVAL_REJECTED", "done", "rejected", "todo").At("error_message")
	require.Equal(t, `Stopped at the step "check". The approval was rejected. Too heavy.`, said)
	require.Equal(t, "Your run of ship has ended: rejected.", member.Get("/notifications").At("items.0.title"))

	failed := waiting(beginRun(agent, "ship", "failed"))
	shop.on("failed>cut>pack", answerWithStatus(http.StatusInternalServerError))
	owner.Post(failed+"/approve", atStep("check")).Want(http.StatusOK)
	require.Equal(t, "/steps/last", ends(failed, "failed", "SKILL_FAILED", "done", "approved", "failed").At("details.0.path"))

	cancelled := waiting(beginRun(agent, "ship", "cancelled"))
	member.Post(cancelled+"/cancel", nil).WantError(http.StatusForbidden, "FORBIDDEN")
	require.Equal(t, "cancelled", agent.Post(cancelled+"/cancel", nil).Want(http.StatusOK).At("state"))
	ends(cancelled, "cancelled", "CANCELLED", "done", "stopped", "todo")

	erased := waiting("/runs/" + agent.Post("/skills/ship/invoke", st.Object{"input": st.Object{"text": "erased"}, "user_id": "u7"}).At("metadata.call_id"))
	owner.Post("/teams/buyer/erasures", st.Object{"user_id": "u7"}).Want(http.StatusOK)
	ends(erased, "cancelled", "CANCELLED", "done", "stopped", "todo")
	require.Zero(t, sealedSteps(t, server, ""))

	expired := waiting(beginRun(agent, "ship", "expired"))
	now.Advance(31 * 24 * time.Hour)
	ends(expired, "expired", "TIMEOUT", "done", "stopped", "todo")

	asking := waiting(beginRun(agent, "ship", "asking"))
	shop.on("busy>cut", hangUntilCutOff)
	busy := beginRun(agent, "ship", "busy")
	require.Eventually(t, func() bool { return shop.count("busy>cut") == 1 }, time.Minute, 10*time.Millisecond)
	queued := beginRun(agent, "ship", "queued")
	server.Post("/skills/ship/terminate-active-runs", nil).Want(http.StatusOK)
	ends(asking, "terminated", "SKILL_DISABLED", "done", "stopped", "todo")
	ends(busy, "terminated", "SKILL_DISABLED", "stopped", "todo", "todo")
	ends(queued, "terminated", "SKILL_DISABLED", "todo", "todo", "todo")
	require.Zero(t, shop.count("queued>cut"))

	require.Equal(t, []string{"0.00", "0.00"}, []string{server.Balance("buyer", "spent"), server.Balance("buyer", "held")})
	require.Subset(t, server.Get("/audit?team=buyer").Each("items", "action"), []string{"run.reject", "call.cancel"})
}

func TestARunThatNeedsNoApprovalIsAnsweredInItsRequest(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut")
	sellSteps(server.Client, "measure", `steps:
  - id: cut
    skill: cut
    input: {text: "${input.text}"}
  - id: check
    if: "${size(steps.cut.text) > 10}"
    approval: {role: owner, message: Is it too long? Say so?}
output: {count: "${size(steps.cut.text)}"}`)

	short := agent.Invoke("measure", st.Object{"text": "a"}).Want(http.StatusOK)
	require.Equal(t, []string{"5", "0.02"}, []string{short.At("data.count"), short.At("metadata.cost")})
	require.Equal(t, []string{"done", "skipped"}, awaitRun(t, agent, "/runs/"+short.At("metadata.call_id"), "succeeded").Each("steps", "state"))
	agent.Invoke("measure", st.Object{}).WantError(http.StatusUnprocessableEntity, "EXPRESSION_ERROR")
	agent.Post("/skills/measure/invoke", st.Object{"input": st.Object{"text": "b"}, "async": true}).Want(http.StatusAccepted)

	long := beginRun(agent, "measure", "a long text")
	require.Equal(t, "Is it too long? Say so?", agent.Get(long).At("question"), "the caller waits until the run does")
	server.Post(long+"/approve", atStep("check")).Want(http.StatusOK)
	awaitRun(t, agent, long, "succeeded")
	require.Equal(t, 1, shop.count("a long text>cut"))
}

func TestARunWaitsOutAShortRateLimitOfAStepsOwnSkill(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "pay", "brisk runtime_constraints: {rate_limit: 1/second}", "rare runtime_constraints: {rate_limit: 1/hour}")
	sellSteps(server.Client, "wrapped", `steps:
  - {id: pay, skill: pay, input: {text: once}}
  - {id: a, skill: brisk}
  - {id: b, skill: brisk}
  - {id: c, skill: brisk}`)
	finish := func(skill, state string) *st.Reply {
		sellSteps(server.Client, "twice_"+skill, fmt.Sprintf("steps: [{id: check, approval: {role: owner}}, {id: a, skill: %[1]s}, {id: b, skill: %[1]s}]", skill))
		run := beginRun(agent, "twice_"+skill, "")
		awaitRun(t, agent, run, "waiting")
		server.Post(run+"/approve", atStep("check")).Want(http.StatusOK)
		return awaitRun(t, agent, run, state)
	}
	finish("brisk", "succeeded")
	require.Equal(t, "0.04", server.Balance("maker", "spent"))
	require.Equal(t, "RATE_LIMITED", finish("rare", "failed").At("error_code"))
	require.Equal(t, "RATE_LIMITED", finish("wrapped", "failed").At("error_code"))
	require.Equal(t, 1, shop.count("once>pay"), "a skill that has begun its work is not run again")
}

func TestAStepWhoseOutcomeIsUnknownPausesUnlessItIsIdempotent(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "pay", "read runtime_constraints: {idempotent: true}")
	sellSteps(server.Client, "settle", `steps:
  - {id: check, if: "${false}", approval: {role: owner}}
  - {id: read, skill: read, input: {text: "${input.text}"}}
  - {id: pay, skill: pay, input: {text: "${input.text}"}}
output: {paid: "${steps.pay != null}"}`)
	maintainer, member, maker := server.Member("buyer", "maintainer"), server.Member("buyer", "member"), server.Member("maker", "maintainer")
	hangUp := func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

	for text, resumer := range map[string]*st.Client{"again": maintainer, "skip": maker} {
		shop.on(text+">read", hangUp)
		shop.on(text+">pay", hangUp)
		run := beginRun(agent, "settle", text)
		require.Equal(t, []string{"skipped", "done", "unknown"}, awaitRun(t, agent, run, "paused").Each("steps", "state"))
		require.Equal(t, []int{2, 1}, []int{shop.count(text + ">read"), shop.count(text + ">pay")})
		require.Equal(t, run, resumer.Get("/notifications").At("items.0.link"))
		member.Post(run+"/resume", atStep("pay")).WantError(http.StatusForbidden, "FORBIDDEN")
		agent.Post(run+"/resume", atStep("pay")).WantError(http.StatusForbidden, "FORBIDDEN")
		resumer.Post(run+"/resume", atStep("read")).WantError(http.StatusConflict, "CONFLICT")
		resumer.Post(run+"/resume", st.Object{"step": "pay", "skip": text == "skip"}).Want(http.StatusOK)
		awaitRun(t, agent, run, "succeeded")
		require.Equal(t, text == "again", agent.Get(callOfRun(run)).At("data.paid") == "true")
	}
	require.Equal(t, []int{2, 1}, []int{shop.count("again>pay"), shop.count("skip>pay")})
	require.Equal(t, "0.06", server.Balance("maker", "spent"), "a try that was cut off is not charged")
	require.Contains(t, server.Get("/audit?team=buyer").Each("items", "action"), "run.resume")
}

func TestAWorkflowsTimeoutBoundsEachStepAndNotTheRun(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut")
	sellSteps(server.Client, "slow", `runtime_constraints: {timeout_ms: 2000}
steps:
  - {id: a, skill: cut, input: {text: a}}
  - {id: b, skill: cut, input: {text: b}}
  - {id: c, skill: cut, input: {text: c}}
  - {id: d, skill: cut, input: {text: d}}
  - {id: check, approval: {role: owner}}`)
	for _, text := range []string{"a>cut", "b>cut", "c>cut"} {
		shop.on(text, func(http.ResponseWriter, *http.Request) bool { time.Sleep(700 * time.Millisecond); return true })
	}
	shop.on("d>cut", hangUntilCutOff)
	paused := awaitRun(t, agent, beginRun(agent, "slow", ""), "paused")
	require.Equal(t, []string{"done", "done", "done", "unknown", "todo"}, paused.Each("steps", "state"))
	require.Equal(t, "TIMEOUT", paused.At("steps.3.error_code"))
}

func TestARunIsAnsweredFromItsPage(t *testing.T) {
	t.Parallel()
	server, shop := st.Start(t), newWorkshop(t)
	agent := shop.open(server.Client, "cut", "pack")
	sellSteps(server.Client, "ship", stepsAround("cut", "owner", "pack"))
	owner := signedIn(t, server, server.Member("buyer", "owner"), "owner@buyer.example")
	member := signedIn(t, server, server.Member("buyer", "member"), "member@buyer.example")
	page := func(c *caller, path string) string { return c.take(t, way{method: http.MethodGet, address: path}).Body }
	press := func(path, body string) {
		require.Equal(t, http.StatusSeeOther, owner.take(t, way{method: http.MethodPost, address: path, body: body}).Status)
	}

	shop.on("parcel>cut>pack", func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	run := beginRun(agent, "ship", "parcel")
	awaitRun(t, agent, run, "waiting")
	for _, path := range []string{"/", "/runs", "/runs?for=me"} {
		require.Contains(t, page(owner, path), `href="`+run+`"`, path)
	}
	require.Contains(t, page(owner, callOfRun(run)), `href="`+run+`"`)
	require.Contains(t, page(owner, "/skills/ship"), "May wait for")
	require.Contains(t, page(owner, run), "the role owner. With no answer")
	require.Contains(t, page(owner, run), "Send parcel&gt;cut?")
	require.Contains(t, page(owner, run), `value="approve"`)
	require.NotContains(t, page(member, run), `value="approve"`)
	press(run, "step=check&answer=approve")
	awaitRun(t, agent, run, "paused")
	require.Contains(t, page(owner, "/"), `href="`+run+`"`)
	require.Contains(t, page(owner, run), `value="again"`)
	require.NotContains(t, page(member, run), `value="again"`)
	press(run, "step=last&answer=again")
	child := awaitRun(t, server.Client, run, "succeeded").At("steps.0.call_id")
	maker := signedIn(t, server, server.Member("maker", "owner"), "owner@maker.example")
	require.Contains(t, page(maker, callOfRun(run)), `href="`+run+`"`)
	require.Contains(t, page(maker, callOfRun(run)), "Open its call")
	require.Contains(t, page(maker, "/calls/"+child), "From a skill of maker")

	for state, send := range map[string][2]string{"rejected": {"", "step=check&answer=reject"}, "cancelled": {"/cancel", ""}} {
		run := beginRun(agent, "ship", state)
		awaitRun(t, agent, run, "waiting")
		press(run+send[0], send[1])
		awaitRun(t, agent, run, state)
	}
}
