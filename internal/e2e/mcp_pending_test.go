package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestOverMCPALongCallGivesAHandleAndAToolFetchesItsResult(t *testing.T) {
	const fetch = "skillyard_get_result"
	admin, agent, echo := echoMarket(t)
	session := connectMCP(t, agent, "")
	require.Equal(t, []string{"text_echo"}, toolNames(t, session))

	tokens := make(chan string, 2)
	later := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		tokens <- r.Header.Get("Skill-Callback-Token")
		w.WriteHeader(http.StatusAccepted)
		_, _ = w.Write([]byte(`{"task_id": "1"}`))
	})
	admin.Publish("maker", st.HTTPSpec("later", later, textSchemas+"\nruntime_constraints: {max_pending_sec: 60}"), "").Want(http.StatusCreated)
	admin.Publish("maker", st.HTTPSpec("long", echo, "runtime_constraints: {timeout_ms: 60000}"), "").Want(http.StatusCreated)
	admin.Subscribe("buyer", "later")
	admin.Subscribe("buyer", "long")
	require.Equal(t, []string{"later", "long", "text_echo", fetch}, toolNames(t, session))
	require.Empty(t, postMCP(t, agent, listMessage).At("result.tools.0.outputSchema"), "a handle would not fit it")
	require.Equal(t, "soon", callTool(t, session, "long", st.Object{"text": "soon"}).At("structuredContent.text"))

	handle := callTool(t, session, "later", st.Object{"text": "a"})
	id := handle.At("structuredContent.call_id")
	require.Contains(t, handle.At("content.1.text"), fetch+` with {"call_id": "`+id+`"}`)
	require.Equal(t, "pending", callTool(t, session, fetch, st.Object{"call_id": id, "wait_seconds": 0}).At("structuredContent.status"))
	for _, other := range []*st.Client{admin.Agent("buyer"), admin.Agent("maker")} {
		require.Contains(t, callTool(t, connectMCP(t, other, ""), fetch, st.Object{"call_id": id, "cancel": true}).Body, "NOT_FOUND")
	}
	go func() {
		_, _ = admin.As(<-tokens).Try(http.MethodPost, "/calls/"+id+"/callback", `{"status": "success", "data": {"text": "done"}}`)
	}()
	for range 2 {
		require.Equal(t, "done", callTool(t, session, fetch, st.Object{"call_id": id}).At("structuredContent.text"))
	}

	id = callTool(t, session, "later", st.Object{"text": "b"}).At("structuredContent.call_id")
	cancelled := callTool(t, session, fetch, st.Object{"call_id": id, "cancel": true})
	require.Equal(t, "true", cancelled.At("isError"))
	require.Contains(t, cancelled.At("content.0.text"), "CANCELLED")

	made := admin.Post("/teams/buyer/agents", st.Object{"name": "searching"})
	admin.Do(http.MethodPatch, "/teams/buyer/agents/"+made.At("id"), st.Object{"tool_mode": "search"}).Want(http.StatusOK)
	searching := admin.As(made.At("key"))
	handle = postMCP(t, searching, callMessage("call_skill", `{"name": "text.echo", "arguments": {"text": "c"}}`, `"skillyard/async": true`))
	require.Contains(t, handle.At("result.content.1.text"), "call_skill with")
	arguments := st.Object{"name": fetch, "arguments": st.Object{"call_id": handle.At("result.structuredContent.call_id")}}
	require.Equal(t, "c", callTool(t, connectMCP(t, searching, ""), "call_skill", arguments).At("structuredContent.text"))

	require.Equal(t, []string{"0.06", "0.00"}, []string{admin.Balance("buyer", "spent"), admin.Balance("buyer", "held")})
}
