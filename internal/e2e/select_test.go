package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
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
	require.NoError(t, admin.Running.App.Monitoring.Flush(t.Context()))
	require.Equal(t, "100", agent.Post("/tools/select", st.Object{"task": "shop_gamma"}).At("reasons.0.health"))
}

func TestALimitedAgentCallsOnlyWhatItIsGiven(t *testing.T) {
	admin, agent := shop(t, [3]string{"refund", "For an order.", ""}, [3]string{"wipe", "For an order.", "category: Shipping"})
	admin.Publish("maker", fmt.Sprintf("name: track\nversion: 1.0.0\ndescription: For an order.\ncategory: Shipping\nendpoints: {http: %q}", st.Upstream(t, st.Echo)), "").Want(http.StatusCreated)
	admin.Post("/teams/buyer/subscriptions", st.Object{"category": "Shipping"}).Want(http.StatusCreated)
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

// BenchmarkSelect chooses among 10,000 callable skills, all of which match. Cold is the first request after a change.
func BenchmarkSelect(b *testing.B) {
	admin := st.Start(b)
	admin.Team("maker")
	admin.Publish("maker", st.HTTPSpec("first", st.Upstream(b, st.Echo), ""), "").Want(http.StatusCreated)
	app, agent := admin.Running.App, admin.Agent("maker")
	change := func(sql string) {
		require.NoError(b, app.DB.Change(b.Context(), func(tx db.Tx) error { return tx.Exec(sql).Error }))
	}
	change(`INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at)
		SELECT 'copy' || n, 'copy' || n, team_id, owner_id, nextval('catalog_revision'), now(), now() FROM skills, generate_series(2, 10000) n`)
	change(`INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion)
		SELECT s.id, version, replace(manifest::text, 'first', s.name)::json, findings, '', bundle_digest, published_by, now(), status, rollout, 0, 1
		FROM skill_versions, skills s WHERE s.name <> 'first'`)
	change(`UPDATE skills s SET current_version_id = v.id, revision = nextval('catalog_revision') FROM skill_versions v WHERE v.skill_id = s.id`)
	change("ANALYZE")
	choose := func() { require.Len(b, selected(agent, st.Object{"task": "a skill for a test"}), 5) }
	choose()
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			choose()
		}
	})
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			change("SELECT 1")
			choose()
		}
	})
}
