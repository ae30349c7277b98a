package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"skillyard/internal/paging"
	st "skillyard/internal/servertest"
)

func TestMCPServesEveryRevision(t *testing.T) {
	admin, agent, _ := echoMarket(t)
	for _, revision := range sdk.SupportedProtocolVersions() {
		session := connectMCP(t, agent, revision)
		require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
		list, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err)
		require.Equal(t, "private", list.CacheScope)
		require.Len(t, list.Tools, 1)
		require.Contains(t, list.Tools[0].Description, "Price: 0.02 USD per call.")

		_, err = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "text_ecko"})
		var refusal *jsonrpc.Error
		require.ErrorAs(t, err, &refusal)
		require.EqualValues(t, jsonrpc.CodeInvalidParams, refusal.Code)
		require.Contains(t, refusal.Message, `Did you mean "text_echo"?`)

		bad := callTool(t, session, "text_echo", st.Object{"text": 1})
		require.Equal(t, "true", bad.At("isError"))
		require.Regexp(t, `^INVALID_INPUT: .*/text.*\nCorrect the arguments`, bad.At("content.0.text"))
		require.Empty(t, bad.At("structuredContent"))

		good := callTool(t, session, list.Tools[0].Name, st.Object{"text": "a<b"})
		require.Equal(t, "a<b", good.At("structuredContent.text"))
		require.Equal(t, `{"text":"a<b"}`, good.At("content.0.text"))
		require.Equal(t, "0.02", good.At("_meta.skillyard/cost"))
		require.Equal(t, "success", good.At("_meta.skillyard/status"))
		agent.Get("/calls/" + good.At("_meta.skillyard/call_id")).Want(http.StatusOK)
	}
	require.Equal(t, "0.10", admin.Balance("buyer", "spent"))
}

func TestMCPShowsJustWhatAKeyMayCall(t *testing.T) {
	admin, agent, echo := echoMarket(t)
	for name, more := range map[string]string{
		"unsubscribed": "", "pending": "security_policy: {data_classification: confidential}", "barred": "security_policy: {allowed_roles: [owner]}",
	} {
		admin.Publish("maker", st.HTTPSpec(name, echo, more), "").Want(http.StatusCreated)
	}
	admin.Subscribe("buyer", "pending")
	admin.Subscribe("buyer", "barred")
	admin.Publish("buyer", st.HTTPSpec("own", echo, ""), "").Want(http.StatusCreated)

	session := connectMCP(t, agent, "")
	require.Equal(t, []string{"own", "text_echo"}, toolNames(t, session))
	require.Equal(t, []string{"barred", "own", "text_echo"}, toolNames(t, connectMCP(t, admin.Member("buyer", "owner"), "")))
	require.Len(t, toolNames(t, connectMCP(t, admin.Client, "")), 5)
	require.Empty(t, toolNames(t, connectMCP(t, admin.Person("finance@example.com", "finance"), "")))
	for name, code := range map[string]string{"unsubscribed": "NOT_SUBSCRIBED", "pending": "NOT_SUBSCRIBED", "barred": "FORBIDDEN", "unsubscribe": "NOT_FOUND"} {
		refused := postMCP(t, agent, callMessage(name, "{}", ""))
		require.Equal(t, code, refused.At("error.data.error_code"), refused.Body)
		require.NotContains(t, refused.Body, `mean \"unsubscribed`)
	}

	sub := admin.Subscribe("buyer", "unsubscribed")
	require.Contains(t, toolNames(t, session), "unsubscribed")
	admin.Do(http.MethodDelete, "/teams/buyer/subscriptions/"+sub.At("id"), nil)
	require.NotContains(t, toolNames(t, session), "unsubscribed")

	admin.Post("/skills/own/disable", st.Object{}).Want(http.StatusOK)
	require.Equal(t, []string{"text_echo"}, toolNames(t, session))
	require.Equal(t, "SKILL_DISABLED", postMCP(t, agent, callMessage("own", "{}", "")).At("error.data.error_code"))
}

func TestMCPTellsAModelWhatWasCutAndWhenToRetry(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("rare", st.Upstream(t, st.Echo), "rate_limit: {requests_per_minute: 1}"), "", "1")
	admin.Do(http.MethodPatch, "/teams/buyer/agents/1", st.Object{"max_result_items": 1}).Want(http.StatusOK)
	session := connectMCP(t, agent, "")
	cut := callTool(t, session, "rare", st.Object{"items": []int{1, 2, 3}})
	require.NotContains(t, cut.At("structuredContent.items"), "3]")
	require.NotEmpty(t, cut.At("content.1.text"))
	require.Equal(t, cut.At("_meta.skillyard/hints.0"), cut.At("content.1.text"))
	require.Regexp(t, `(?s)^RATE_LIMITED: .*Retry after \d+ s`, callTool(t, session, "rare", nil).At("content.0.text"))
}

func TestMCPListsInPagesWithoutAQuery(t *testing.T) {
	admin, agent, echo := echoMarket(t)
	for i := range paging.MaxLimit {
		admin.Publish("buyer", st.HTTPSpec(fmt.Sprint("s", i), echo, ""), "").Want(http.StatusCreated)
	}
	require.Len(t, toolNames(t, connectMCP(t, agent, "")), paging.MaxLimit+1)
	pool := admin.Running.App.DB.Pool
	before := pool.Stat().AcquireCount()
	require.NotEmpty(t, postMCP(t, agent, listMessage).At("result.nextCursor"))
	require.Less(t, pool.Stat().AcquireCount()-before, int64(20), "the jobs may make a few")
	require.Equal(t, "-32602", postMCP(t, agent, `{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"cursor": "x"}}`).At("error.code"))
}

func TestMCPCarriesContextAndExactNumbers(t *testing.T) {
	admin, agent, _ := echoMarket(t)
	message := callMessage("text_echo", `{"text": "x", "n": 9007199254740993}`, `"skillyard/idempotency_key": "once", "skillyard/task": "Say x"`)
	first := postMCP(t, agent, message, "Skillyard-User-Id", "user-7", "Skillyard-Task", "overridden")
	require.Equal(t, "9007199254740993", first.At("result.structuredContent.n"))
	record := agent.Get("/calls/" + first.At("result._meta.skillyard/call_id")).Want(http.StatusOK)
	require.Contains(t, record.Body, "Say x")
	require.Contains(t, record.Body, "user-7")

	require.Equal(t, "true", postMCP(t, agent, message, "Skillyard-User-Id", "user-7").At("result._meta.skillyard/replayed"))
	require.Equal(t, "0.02", admin.Balance("buyer", "spent"))
	require.Contains(t, postMCP(t, agent, callMessage("text_echo", "{}", `"skillyard/user_id": 7`)).At("result.content.0.text"), "must be a string")
	require.Equal(t, "true", postMCP(t, agent, callMessage("text_echo", `{"text": "x"}`, `"skillyard/version": "9"`)).At("result.isError"))

	admin.Team("poor")
	admin.Subscribe("poor", "text.echo")
	require.Regexp(t, `^BUDGET_EXCEEDED: .*\nDo not try again`, postMCP(t, admin.Agent("poor"), callMessage("text_echo", `{"text": "x"}`, "")).At("result.content.0.text"))
}

func TestMCPRefusesStrangersAndOversizedRequests(t *testing.T) {
	_, agent, _ := echoMarket(t, func(s *st.Setup) { s.MaxCallSize = 4096 })
	stranger := postMCP(t, agent.As("wrong"), listMessage)
	require.Equal(t, http.StatusUnauthorized, stranger.Status)
	require.Equal(t, "Bearer", stranger.Header.Get("WWW-Authenticate"))
	for origin, status := range map[string]int{agent.URL: http.StatusOK, "https://other.example": http.StatusForbidden, "null": http.StatusForbidden} {
		require.Equal(t, status, postMCP(t, agent, listMessage, "Origin", origin).Status, origin)
	}
	require.Equal(t, http.StatusRequestEntityTooLarge, postMCP(t, agent, callMessage("text_echo", `{"text": "`+strings.Repeat("x", 5000)+`"}`, "")).Status)
	for _, body := range []string{"", "{", "[]", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call"}`} {
		require.Equal(t, http.StatusBadRequest, postMCP(t, agent, body).Status, body)
	}
}

func TestMCPSearchModeFindsDescribesAndCalls(t *testing.T) {
	admin, agent, echo := echoMarket(t)
	admin.Publish("maker", st.HTTPSpec("other_echo", echo, ""), "").Want(http.StatusCreated)
	configure := func(settings st.Object) *st.Reply {
		return admin.Do(http.MethodPatch, "/teams/buyer/agents/1", settings)
	}
	require.NotEmpty(t, postMCP(t, agent, listMessage).At("result.tools.0.outputSchema"))
	configure(st.Object{"max_result_items": 20}).Want(http.StatusOK)
	require.Empty(t, postMCP(t, agent, listMessage).At("result.tools.0.outputSchema"), "a result that is cut may not fit")
	configure(st.Object{"tool_mode": "some"}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	configure(st.Object{"max_result_chars": -1}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	require.Equal(t, "20", configure(st.Object{"tool_mode": "search"}).Want(http.StatusOK).At("max_result_items"))
	require.Equal(t, "search", admin.Get("/teams/buyer/agents").At("items.0.tool_mode"))
	require.Equal(t, "agent.configure", admin.Get("/audit").At("items.0.action"))

	session := connectMCP(t, agent, "")
	require.Equal(t, []string{"find_skills", "describe_skill", "call_skill"}, toolNames(t, session))
	for _, arguments := range []any{st.Object{"query": "echo some words"}, nil} {
		require.Equal(t, []string{"text_echo"}, callTool(t, session, "find_skills", arguments).Each("structuredContent.skills", "name"))
	}
	require.Equal(t, "text", callTool(t, session, "describe_skill", st.Object{"name": "text.echo"}).At("structuredContent.input_schema.required.0"))
	require.Equal(t, "hi", callTool(t, session, "call_skill", st.Object{"name": "text_echo", "arguments": st.Object{"text": "hi"}}).At("structuredContent.text"))
	require.Equal(t, "0.02", admin.Balance("buyer", "spent"))
	for _, tool := range []string{"describe_skill", "call_skill"} {
		require.Contains(t, callTool(t, session, tool, st.Object{"name": "text_ecko"}).At("content.0.text"), `Did you mean "text_echo"?`)
		require.Equal(t, "true", callTool(t, session, tool, st.Object{"name": "other_echo"}).At("isError"))
		require.Contains(t, callTool(t, session, tool, st.Object{"name": "text_echo", "text": "misplaced"}).At("content.0.text"), "INVALID_INPUT")
	}
}
