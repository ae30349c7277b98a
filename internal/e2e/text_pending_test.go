package e2e

import (
	"net/http"
	"net/url"
	"time"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
	"skillyard/internal/webhook"
)

// fillPending leaves one call waiting, and one that its skill refused through the callback.
func (tr *textTrial) fillPending() {
	const invoke = "POST /skills/{name}/invoke"
	tokens := make(chan string, 2)
	upstream := st.Upstream(tr.t, func(w http.ResponseWriter, r *http.Request) {
		tokens <- r.Header.Get("Skill-Callback-Token")
		w.WriteHeader(http.StatusAccepted)
		_, _ = w.Write([]byte(tr.asJSON(st.Object{"task_id": hostile("task_id")})))
	})
	tr.maker.Publish("maker", st.HTTPSpec("later", upstream, "runtime_constraints: {max_pending_sec: 86400}"), "").Want(http.StatusCreated)
	tr.buyer.Subscribe("buyer", "later")

	receiver := st.Upstream(tr.t, st.Echo) + "/?" + url.QueryEscape(hostile("url"))
	call := st.Object{"async": true, "task": hostile("task"), "webhook": st.Object{"url": receiver, "secret": webhook.NewSecret()}}
	id := tr.send(tr.agent, invoke, call, "later").Want(http.StatusAccepted).At("metadata.call_id")
	require.Eventually(tr.t, func() bool { return len(tokens) == 1 }, time.Minute, 10*time.Millisecond)
	tr.send(tr.agent.As(<-tokens), "POST /calls/{id}/callback", st.Object{
		"task_id": hostile("task_id"), "status": "error", "error_code": oneLine("callback_code"), "error_message": hostile("callback_error"),
	}, id)
	tr.send(tr.agent, invoke, call, "later")
}
