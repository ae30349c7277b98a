package e2e

import (
	"net/http"
	"strings"

	st "skillyard/internal/servertest"
)

// fillRuns leaves one run waiting, and gives a reason for each kind of answer to others.
func (tr *textTrial) fillRuns() {
	hangsUp := st.Upstream(tr.t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	tr.maker.Publish("maker", st.HTTPSpec("unsure", hangsUp, ""), "").Want(http.StatusCreated)
	tr.maker.Publish("maker", st.Spec("asks", "1.0.0",
		`steps: [{id: check, approval: {role: owner, message: "${input.text}"}}, {id: send, skill: unsure}]`), "").Want(http.StatusCreated)
	waiting := func() string {
		run := beginRun(tr.maker, "asks", hostile("question"))
		awaitRun(tr.t, tr.maker, run, "waiting")
		return run
	}
	answer := func(run, verb string, body st.Object, state string) {
		tr.refuse("no step", tr.maker, "POST /runs/{id}/"+verb, atStep(hostile("no_step")), strings.TrimPrefix(run, "/runs/"))
		tr.send(tr.maker, "POST /runs/{id}/"+verb, body, strings.TrimPrefix(run, "/runs/"))
		awaitRun(tr.t, tr.maker, run, state)
	}
	answer(waiting(), "reject", st.Object{"step": "check", "reason": hostile("run_rejected")}, "rejected")
	run := waiting()
	answer(run, "approve", st.Object{"step": "check", "reason": hostile("run_approved")}, "paused")
	answer(run, "resume", st.Object{"step": "send", "skip": true, "reason": hostile("run_resumed")}, "succeeded")
	waiting()
}
