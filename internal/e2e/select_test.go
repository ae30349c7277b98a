package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

// shop has buyer subscribed to skills that all echo, given as name, description and more YAML.
func shop(t *testing.T, skills ...[3]string) (admin *st.Server, agent *st.Client) {
	admin, echo := st.Start(t), st.Upstream(t, st.Echo)
	admin.Team("maker")
	admin.Team("buyer")
	admin.Grant("buyer", "1")
	for _, s := range skills {
		spec := fmt.Sprintf("name: %s\nversion: 1.0.0\ndescription: %s\nendpoints: {http: %q}\n%s\n", s[0], s[1], echo, s[2])
		admin.Publish("maker", spec, "").Want(http.StatusCreated)
		admin.Subscribe("buyer", s[0])
	}
	return admin, admin.Agent("buyer")
}

func selected(as *st.Client, body st.Object) []string {
	return as.Post("/tools/select", body).Want(http.StatusOK).Each("tools", "function.name")
}

func TestSelectChoosesAndSaysWhy(t *testing.T) {
	const refunds = "Refunds an order."
	admin, agent := shop(t,
		[3]string{"shop.alpha", refunds, "billing_metrics: {base_cost_cents: 2}"},
		[3]string{"shop.beta", refunds, `input_schema: {type: object, required: [$top], additionalProperties: false, properties: {$top: {type: integer}, id: {type: string}}}`},
		[3]string{"shop.gamma", refunds, "business_priority: high\nbilling_metrics: {base_cost_cents: 5}"},
		[3]string{"tracker", "Tracks the parcel of an order. " + strings.Repeat("Maps. ", 160), "business_priority: critical"})
	task := st.Object{"task": "refund my order"}
	require.Equal(t, []string{"shop_gamma", "shop_beta", "shop_alpha", "tracker"}, selected(agent, task))
	require.Equal(t, selected(agent, task), selected(admin.Member("buyer", "member"), task))
	reply := agent.Post("/tools/select", task)
	require.Equal(t, "83.3", reply.At("reasons.0.score"))
	require.Contains(t, reply.At("reasons.1.why"), "costs less")
	require.JSONEq(t, `{"type": "function", "function": {"name": "shop_gamma", "description": "Refunds an order.\n\nPrice: 0.05 USD per call.",
		"parameters": {"type": "object", "properties": {}}}}`, reply.At("tools.0"))
	require.Equal(t, "shop_alpha", selected(agent, st.Object{"task": "Shop.Alpha"})[0])
	require.Len(t, selected(agent, st.Object{"task": "refund", "limit": 1}), 1)
	require.Equal(t, "[]", agent.Post("/tools/select", st.Object{"task": "zzzqqq"}).At("tools"))

	sample := agent.Post("/tools/select", st.Object{"task": "refund", "input": st.Object{"id": "7"}, "format": "mcp"})
	require.Equal(t, []string{"shop_gamma", "shop_alpha"}, sample.Each("tools", "name"))
	require.Contains(t, sample.At("dropped.0.why"), "$top")
	claude := agent.Post("/tools/select", st.Object{"task": "shop_beta", "format": "anthropic"})
	require.JSONEq(t, `{"type": "object", "properties": {"id": {"type": "string"}}}`, claude.At("tools.0.input_schema"))
	require.Contains(t, claude.At("tools.0.description"), `"$top" (required)`)
	for _, bad := range []st.Object{{"task": " "}, {"task": "a", "format": "x"}, {"task": "a", "limit": -1}, {"task": "a", "input": 1}, {"task": "a", "pack": "none"}} {
		agent.Post("/tools/select", bad).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}

	admin.Do(http.MethodPut, "/settings/selection", st.Object{"match": 50, "health": 40, "priority": 0}).Want(http.StatusBadRequest)
	admin.Do(http.MethodPut, "/settings/selection", st.Object{"match": 60, "health": 40, "priority": 0}).Want(http.StatusOK)
	require.Equal(t, "selection.configure", admin.Get("/audit").At("items.0.action"))
	admin.Post("/skills/tracker/disable", nil).Want(http.StatusOK)
	require.Equal(t, []string{"shop_beta", "shop_alpha", "shop_gamma"}, selected(agent, task))

	agent.Invoke("shop_gamma", st.Object{}).Want(http.StatusOK)
	require.NoError(t, admin.App.Monitoring.Flush(t.Context()))
	require.Equal(t, "100", agent.Post("/tools/select", st.Object{"task": "shop_gamma"}).At("reasons.0.health"))
}

func TestALimitedAgentCallsOnlyWhatItIsGiven(t *testing.T) {
	admin, agent := shop(t, [3]string{"refund", "For an order.", ""}, [3]string{"track", "For an order.", "category: Shipping"}, [3]string{"wipe", "For an order.", ""})
	configure := func(body st.Object) *st.Reply { return admin.Do(http.MethodPatch, "/teams/buyer/agents/1", body) }
	mayCall := func(names ...string) {
		t.Helper()
		require.ElementsMatch(t, names, selected(agent, st.Object{"task": "order"}))
		require.ElementsMatch(t, names, toolNames(t, connectMCP(t, agent, "")))
	}
	admin.Post("/teams/buyer/packs", st.Object{"name": "after-sales", "skills": []string{"nope"}}).Want(http.StatusBadRequest)
	pack := "/teams/buyer/packs/" + admin.Post("/teams/buyer/packs", st.Object{"name": "after-sales", "skills": []string{"Refund", "refund"}}).Want(http.StatusCreated).At("id")
	admin.Post("/teams/buyer/packs", st.Object{"name": "After-Sales"}).Want(http.StatusConflict)
	admin.Get(strings.Replace(pack, "buyer", "maker", 1)).Want(http.StatusNotFound)
	require.Equal(t, []string{"refund"}, selected(agent, st.Object{"task": "order", "pack": "After-sales"}))
	admin.Agent("maker").Post("/tools/select", st.Object{"task": "order", "pack": "after-sales"}).Want(http.StatusBadRequest)

	configure(st.Object{"packs": []string{"after-sales"}, "categories": []string{"shipping"}}).Want(http.StatusOK)
	require.Equal(t, "after-sales", admin.Get("/teams/buyer/agents").At("items.0.packs.0"))
	mayCall("refund", "track")
	agent.Invoke("track", st.Object{}).Want(http.StatusOK)
	require.Contains(t, agent.Invoke("wipe", st.Object{}).WantError(http.StatusForbidden, "FORBIDDEN").Body, "owner or maintainer of buyer")
	require.Contains(t, postMCP(t, agent, callMessage("wipe", "{}", "")).Body, "owner or maintainer of buyer")

	configure(st.Object{"categories": []string{}}).Want(http.StatusOK)
	admin.Do(http.MethodPatch, pack, st.Object{"skills": []string{"wipe"}}).Want(http.StatusOK)
	mayCall("wipe")
	admin.Do(http.MethodDelete, pack, nil).Want(http.StatusNoContent)
	require.Equal(t, "pack.delete", admin.Get("/audit").At("items.0.action"))
	mayCall()
	agent.Invoke("refund", st.Object{}).Want(http.StatusForbidden)

	configure(st.Object{"limited": false, "skills": []string{"track"}}).Want(http.StatusBadRequest)
	configure(st.Object{"skills": []string{"track"}, "tool_mode": "search"}).Want(http.StatusOK)
	session := connectMCP(t, agent, "")
	require.Equal(t, []string{"track"}, callTool(t, session, "find_skills", st.Object{"query": "order", "format": "anthropic"}).Each("structuredContent.tools", "name"))
	require.Equal(t, "true", callTool(t, session, "describe_skill", st.Object{"name": "wipe"}).At("isError"))
	configure(st.Object{"limited": false, "tool_mode": "all"}).Want(http.StatusOK)
	mayCall("refund", "track", "wipe")
}
