package e2e

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/clock"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/foreign/mcptools/mcptest"
	"skillyard/internal/notify"
	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

const (
	// An address can start a formula and hold an entity.
	adminAddress = "=admin&lt'@example.com"
	makerAddress = "+maker&lt'@example.com"
	buyerAddress = "-buyer&lt'@example.com"

	// The month is still to come, so that no cookie has expired.
	trialMonth = "2046-03"
	trialDay   = trialMonth + "-31"
)

func startTextTrial(t *testing.T) *textTrial {
	tr := &textTrial{
		t: t, now: clock.At(time.Date(2046, 3, 31, 22, 0, 0, 0, time.UTC)), box: st.NewMailbox(t),
		shown: map[string]map[string]bool{}, reported: map[string]bool{},
	}
	database := dbtest.MigratedURL(t)
	shared := func(s *st.Setup) { s.DatabaseURL, s.Clock = database, tr.now }
	data := t.TempDir()
	// Only a server with no administrator's token asks for the organisation's name.
	require.True(t, t.Run("set up", func(t *testing.T) {
		tr.server = st.Start(t, shared, func(s *st.Setup) { s.AdminToken, s.Data = "", data })
		tr.stranger().submit(regexp.MustCompile(`/setup/\w+`).FindString(tr.server.Printed), url.Values{
			"organisation": {hostile("organisation")}, "name": {hostile("admin_name")}, "email": {adminAddress},
			"password": {trialPassword}, "currency": {"USD"}, "billing_zone": {"UTC"},
		})
	}))
	tr.server = st.Start(t, shared, tr.box.Serve, func(s *st.Setup) { s.Data = data })
	tr.fields = tr.textFields()
	tr.admin = tr.signedIn(adminAddress)
	return tr
}

// signedIn is the client of a person who asks for every mail.
func (tr *textTrial) signedIn(address string) *st.Client {
	token := tr.send(tr.server.Client, "POST /users/{email}/tokens", st.Object{"name": hostile("token")}, address)
	person := tr.server.As(token.Want(http.StatusCreated).At("token"))
	tr.send(person, "PUT /notifications/mail", st.Object{"topics": notify.Topics})
	return person
}

func (tr *textTrial) fillPeople() {
	receiver := st.Upstream(tr.t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		tr.mu.Lock()
		defer tr.mu.Unlock()
		tr.posts = append(tr.posts, string(body))
	})
	owner := func(team, address, format string) *st.Client {
		tr.send(tr.admin, "POST /teams", st.Object{"slug": team, "name": hostile(team + "_team")})
		tr.send(tr.admin, "POST /users", st.Object{"email": address, "name": hostile(team + "_name")})
		person := tr.signedIn(address)
		tr.send(tr.admin, "PUT /teams/{team}/members/{email}", st.Object{"role": "owner"}, team, address)
		hook := st.Object{"name": hostile("webhook"), "url": receiver + "/?" + url.QueryEscape(hostile("url")), "format": format, "topics": notify.Topics}
		id := tr.send(person, "POST /teams/{team}/webhooks", hook, team).At("id")
		tr.send(person, "POST /teams/{team}/webhooks/{id}/test", nil, team, id)
		if team == "buyer" {
			tr.refuse("/url", person, "PATCH /teams/{team}/webhooks/{id}", st.Object{"url": receiver + "/" + hostile("url")}, team, id)
			tr.send(person, "PATCH /teams/{team}/webhooks/{id}", st.Object{"name": hostile("webhook_edit")}, team, id)
		}
		return person
	}
	tr.maker, tr.buyer = owner("maker", makerAddress, "slack"), owner("buyer", buyerAddress, "json")

	tr.refuse("/email", tr.admin, "POST /users", st.Object{"email": "a@example.com" + linesTail, "name": "a"})
	tr.refuse("/slug", tr.admin, "POST /teams", st.Object{"slug": hostile("slug"), "name": "a"})
	tr.send(tr.admin, "POST /users", st.Object{"email": "leaver@example.com", "name": hostile("person_name")})
	tr.send(tr.admin, "POST /users/{email}/deactivate", st.Object{}, "leaver@example.com")
	file := tr.sheet([]string{"email", "name", "team", hostile("column")}, []string{"new@example.com", hostile("imported_name"), "buyer", "a"})
	id := tr.send(tr.admin, "POST /people-imports", file).At("id")
	tr.send(tr.admin, "POST /people-imports/{id}/apply", st.Object{"mail_links": true}, id)
}

func (tr *textTrial) sheet(rows ...[]string) st.Form {
	var file strings.Builder
	require.NoError(tr.t, csv.NewWriter(&file).WriteAll(rows))
	return st.Form{"file": []byte(file.String())}
}

func (tr *textTrial) invitation() string {
	made := tr.send(tr.maker, "POST /teams/{team}/invitations", st.Object{"role": "member", "email": "=guest&lt'@example.com"}, "maker")
	return regexp.MustCompile(`/join/\w+`).FindString(made.Body)
}

func (tr *textTrial) fillAdministration() {
	tr.refuse("/name", tr.admin, "POST /roles", st.Object{"name": hostile("a"), "kind": "named"})
	tr.send(tr.admin, "POST /roles", st.Object{"name": "designer", "kind": "named", "description": hostile("role")})
	tr.send(tr.admin, "POST /roles", st.Object{"name": "helper", "kind": "team", "permissions": []string{"team.read"}})
	tr.send(tr.admin, "PUT /roles/{role}", st.Object{"description": hostile("role_edit"), "permissions": []string{"team.read"}}, "helper")

	agent := tr.send(tr.buyer, "POST /teams/{team}/agents", st.Object{"name": hostile("agent")}, "buyer")
	tr.agent = tr.server.As(agent.At("key"))
	tr.send(tr.admin, "POST /roles/{role}/holders", st.Object{"who": makerAddress}, "designer")
	tr.send(tr.admin, "PUT /teams/{team}/classifications", st.Object{"allowed": []string{"public", "internal", "confidential", "restricted"}}, "buyer")

	tr.send(tr.admin, "PUT /sign-on", st.Object{
		"issuer": openidtest.Start(tr.t).Issuer, "name": hostile("provider"), "client_id": hostile("client"), "client_secret": hostile("client_secret"),
		"audience": hostile("audience"), "groups_claim": hostile("claim"), "scopes": hostile("scopes"),
	})
	tr.send(tr.admin, "POST /sign-on/mappings", st.Object{"group": hostile("group"), "team": "maker", "role": "member"})
	tr.send(tr.admin, "POST /sign-on/agents", st.Object{"team": "buyer", "agent": hostile("agent"), "kind": "subject", "value": hostile("subject")})
}

func (tr *textTrial) asJSON(value any) string {
	var written strings.Builder
	encoder := json.NewEncoder(&written)
	encoder.SetEscapeHTML(false)
	require.NoError(tr.t, encoder.Encode(value))
	return written.String()
}

// answerOrComplain echoes the input, or gives the error that it asks for.
func answerOrComplain(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for label, status := range map[string]int{"refusal": http.StatusBadRequest, "failure": http.StatusInternalServerError} {
		if strings.Contains(string(body), label) {
			w.WriteHeader(status)
			body = []byte(hostile(label))
		}
	}
	_, _ = w.Write(body)
}

func (tr *textTrial) fillSkills() {
	upstream := st.Upstream(tr.t, answerOrComplain)
	upload := func(files bundle.Files) {
		tr.t.Helper()
		archive, err := files.Zip()
		require.NoError(tr.t, err)
		tr.send(tr.maker, "POST /teams/{team}/skills", st.Form{"bundle": archive}, "maker")
	}
	// A README is Markdown, so its author's text is shown as typed only in a block of code.
	markdown := func(label string) string {
		return "# " + hostile("heading") + "\n\n<script x-y>1</script><img src=x x-y>\n\n[a](javascript:x-y) ![b](//x-y.example/)\n\n```" + `"x-y` + "\n" + hostile(label) + "\n```\n"
	}
	publish := func(name, version, classification string) {
		tr.t.Helper()
		property := st.Object{"type": "string", "title": hostile("property_title"), "description": hostile("property_note") + version, "default": hostile("default")}
		upload(bundle.Files{"README.md": []byte(markdown("readme")), "skill.json": []byte(tr.asJSON(st.Object{
			"name": name, "version": version, "title": hostile("title"), "description": hostile("description") + version, "category": hostile("category"),
			"author": hostile("author"), "tags": []string{hostile("tag")}, "compatibility": hostile("compatibility"), hostile("unknown_field"): 1,
			"input_schema": st.Object{"type": "object", "properties": st.Object{
				hostile("property"): property, "choice": st.Object{"enum": []string{hostile("choice"), "b"}},
			}},
			"output_schema":   st.Object{"type": "object", "properties": st.Object{"a": st.Object{"description": hostile("output_note")}}},
			"examples":        []st.Object{{"description": hostile("example_note"), "input": st.Object{hostile("property"): hostile("example")}}, {"input": st.Object{}}},
			"endpoints":       st.Object{"http": upstream},
			"billing_metrics": st.Object{"base_cost_cents": 2},
			"security_policy": st.Object{"data_classification": classification},
		}))})
	}
	publish("echo", "1.0.0", "internal")
	publish("echo", "1.0.1", "internal")
	publish("records", "1.0.0", "restricted")
	upload(bundle.Files{"SKILL.md": []byte("---\nname: guide\nversion: 1.0.0\ndescription: " + tr.asJSON(hostile("description")) + "---\n" + markdown("instructions"))})
	tr.send(tr.maker, "POST /teams/{team}/skills", st.Form{
		"spec": []byte(st.Spec("printer", "1.0.0", "")),
		"code": []byte("def execute(input_data):\n    print(input_data['say'])\n    raise ValueError(input_data['say'])\n"),
	}, "maker")

	tr.send(tr.admin, "PUT /settings/catalogue", st.Object{"require_review": true})
	publish("rejected", "1.0.0", "internal")
	publish("waiting", "1.0.0", "internal")
	tr.send(tr.admin, "POST /skills/{name}/curation", st.Object{"decision": "reject", "version": "1.0.0", "note": hostile("rejection")}, "rejected")
	tr.send(tr.admin, "PUT /settings/catalogue", st.Object{"require_review": false})
	tr.send(tr.admin, "POST /curation/waivers", st.Object{"team": "maker", "skill": "printer", "reason": hostile("waiver")})
	tr.send(tr.maker, "PATCH /skills/{name}/overrides", st.Object{"overrides": st.Object{"max_concurrency": "32"}, "reason": hostile("override")}, "echo")

	folder := filepath.Join(tr.t.TempDir(), hostile("folder"))
	require.NoError(tr.t, os.Mkdir(folder, 0o750))
	tr.send(tr.admin, "PUT /skills/{name}/folders/{folder}", st.Object{"path": folder}, "printer", "reports")
}

func (tr *textTrial) fillImports() {
	tools := mcptest.Start(tr.t, mcptest.Tool(hostile("mcp_tool"), "A tool.", ""), mcptest.Tool("lookup", hostile("mcp_note"), ""))
	document := tr.asJSON(st.Object{
		"openapi": "3.1.0", "info": st.Object{"title": hostile("api_title"), "version": "1"}, "servers": []st.Object{{"url": st.Upstream(tr.t, st.Echo)}},
		"paths": st.Object{"/a": st.Object{"get": st.Object{
			"operationId": hostile("operation"), "summary": hostile("api_note"), "tags": []string{hostile("api_tag")},
			"responses": st.Object{"200": st.Object{"description": hostile("api_answer")}},
		}}},
	})
	tr.send(tr.maker, "POST /teams/{team}/imports/preview", st.Object{"openapi": document}, "maker")
	tr.send(tr.maker, "POST /teams/{team}/imports", st.Object{"openapi": document, "category": hostile("import_category")}, "maker")
	id := tr.send(tr.maker, "POST /teams/{team}/imports/preview", st.Object{"mcp_url": tools.URL}, "maker").At("id")
	tr.send(tr.maker, "POST /teams/{team}/imports/{id}/run", st.Object{"category": hostile("import_category")}, "maker", id)
	require.Eventually(tr.t, func() bool { return tr.maker.Get("/teams/maker/imports/"+id).At("running") == "false" }, time.Minute, 50*time.Millisecond)
}

func (tr *textTrial) fillTeams() {
	const subscribe = "POST /teams/{team}/subscriptions"
	tr.send(tr.maker, "PATCH /skills/{name}/access", st.Object{"approve_subscribers": true}, "echo")
	for _, skill := range []string{"echo", "records", "printer", "guide"} {
		made := tr.send(tr.buyer, subscribe, st.Object{"skill": skill, "reason": hostile("subscribing")}, "buyer")
		if skill == "echo" || made.At("status") == "pending" {
			tr.send(tr.maker, "POST /skills/{name}/subscribers/{id}/{decision}", st.Object{"reason": hostile("approving")}, skill, made.At("id"), "approve")
		}
	}
	tr.send(tr.buyer, subscribe, st.Object{"category": hostile("import_category"), "price_ceiling": "1", "reason": hostile("category_why")}, "buyer")
	tr.send(tr.maker, "POST /skills/{name}/disable", st.Object{"reason": hostile("disabling")}, "guide")
	tr.send(tr.maker, "POST /skills/{name}/handover", st.Object{"team": "buyer"}, "printer")

	tr.send(tr.buyer, "POST /teams/{team}/packs", st.Object{"name": hostile("pack"), "description": hostile("pack_note"), "skills": []string{"echo"}}, "buyer")
	pack := tr.send(tr.buyer, "POST /teams/{team}/packs", st.Object{"name": "second"}, "buyer").At("id")
	tr.send(tr.buyer, "PATCH /teams/{team}/packs/{id}", st.Object{"name": hostile("pack_edit"), "description": hostile("pack_edit_note")}, "buyer", pack)
	limited := tr.send(tr.buyer, "POST /teams/{team}/agents", st.Object{"name": hostile("limited_agent")}, "buyer").At("id")
	tr.send(tr.buyer, "PATCH /teams/{team}/agents/{id}", st.Object{"limited": true, "categories": []any{hostile("import_category")}, "packs": []any{hostile("pack")}}, "buyer", limited)
	tr.send(tr.buyer, "PUT /teams/{team}/agents/{id}/cap", st.Object{"monthly_cap": "1"}, "buyer", limited)
	tr.send(tr.maker, "POST /teams/{team}/feed-tokens", st.Object{"name": hostile("feed_token")}, "maker")
	tr.send(tr.maker, "PUT /teams/{team}/secrets/{name}", st.Object{"value": hostile("setting"), "secret": false}, "maker", "SETTING")
	tr.send(tr.maker, "PUT /teams/{team}/secrets/{name}", st.Object{"value": hostile("secret"), "secret": true}, "maker", "SECRET")
}

func (tr *textTrial) fillBudgets() {
	const requests = "POST /teams/{team}/budget-requests"
	tr.send(tr.admin, "POST /teams/{team}/grants", st.Object{"amount": "10", "memo": hostile("grant")}, "buyer")
	tr.send(tr.admin, "PUT /teams/{team}/cost-centre", st.Object{"cost_centre": hostile("cost_centre")}, "buyer")
	for decision, label := range map[string]string{"approve": "granted", "decline": "declined"} {
		id := tr.send(tr.buyer, requests, st.Object{"amount": "1", "reason": hostile("request")}, "buyer").At("id")
		tr.send(tr.admin, requests+"/{id}/"+decision, st.Object{"note": hostile(label)}, "buyer", id)
	}
	tr.send(tr.buyer, requests, st.Object{"amount": "1", "reason": hostile("request_again")}, "buyer")
	file := tr.sheet([]string{"team", "grant", "memo", "cost centre", hostile("column")}, []string{"maker", "5", hostile("imported_memo"), hostile("imported_centre"), "a"})
	tr.send(tr.admin, "POST /budget-imports/{id}/apply", nil, tr.send(tr.admin, "POST /budget-imports", file).At("id"))
	tr.send(tr.admin, "PUT /billing/journal-accounts", st.Object{"expense": hostile("expense"), "revenue": hostile("revenue"), "adjustments": hostile("adjustments")})
	tr.send(tr.admin, "POST /billing/export-schedules", st.Object{"format": "csv", "group": "detail", "recipients": []string{adminAddress}})
	tr.send(tr.admin, "POST /teams/{team}/adjustments", st.Object{"direction": "up", "amount": "0.10", "reason": hostile("adjustment")}, "buyer")
}

func (tr *textTrial) fillCalls() {
	const invoke = "POST /skills/{name}/invoke"
	call := func(input st.Object) st.Object {
		return st.Object{"input": input, "task": hostile("task"), "user_id": hostile("end_user"), "purpose": hostile("purpose"), "consent_id": hostile("consent")}
	}
	input := st.Object{hostile("property"): hostile("input")}
	refunded := tr.send(tr.agent, invoke, call(input), "echo").At("metadata.call_id")
	tr.send(tr.buyer, invoke, call(input), "echo")
	tr.send(tr.agent, invoke, call(input), "records")
	tr.refuse("INVALID_INPUT", tr.agent, invoke, call(st.Object{hostile("property"): 1, "choice": hostile("wrong_choice")}), "echo")
	tr.refuse("x-y", tr.agent, invoke, call(st.Object{"give": "refusal"}), "echo")
	tr.try(tr.agent, invoke, call(st.Object{"give": "failure"}), "echo").Want(http.StatusBadGateway)
	tr.try(tr.agent, invoke, call(st.Object{"say": hostile("printed")}), "printer").Want(http.StatusBadGateway)
	tr.refuse("NOT_FOUND", tr.agent, invoke, call(input), hostile("no_skill"))
	tr.refuse("", tr.agent, "POST /teams/{team}/grants", st.Object{"amount": "1"}, hostile("no_team"))
	tr.send(tr.agent, "POST /tools/select", st.Object{"task": hostile("demand"), "pack": hostile("pack")})
	tr.agent.Get("/skills?q=" + url.QueryEscape(hostile("zzz"))).Want(http.StatusOK)

	tr.now.Advance(time.Minute)
	tr.send(tr.admin, "POST /calls/{id}/refund", st.Object{"reason": hostile("refund")}, refunded)
	tr.send(tr.admin, "POST /skills/{name}/refunds", st.Object{"since": trialMonth + "-01", "until": "2046-04-01", "reason": hostile("span_refund")}, "records")
	tr.send(tr.admin, "POST /privacy/erasures", st.Object{"user_id": hostile("end_user") + "0"})
	tr.send(tr.buyer, "POST /teams/{team}/erasures", st.Object{"user_id": hostile("end_user") + "0"}, "buyer")

	usage := func(tool string) st.Object {
		return st.Object{"batch_id": hostile("batch"), "uses": []any{st.Object{"tool": tool, "duration_ms": 1}}}
	}
	tr.refuse("one line", tr.agent, "POST /usage", usage(hostile("outside_tool")))
	tr.send(tr.agent, "POST /usage", usage(oneLine("outside_tool")))
}

func (tr *textTrial) fillReviews() {
	const write = "PUT /skills/{name}/review"
	id := tr.send(tr.buyer, write, st.Object{"stars": 4, "text": hostile("review")}, "echo").At("id")
	tr.send(tr.maker, "PUT /skills/{name}/reviews/{id}/answer", st.Object{"answer": hostile("answer")}, "echo", id)
	id = tr.send(tr.buyer, write, st.Object{"stars": 1, "text": hostile("review")}, "records").At("id")
	tr.send(tr.admin, "POST /skills/{name}/reviews/{id}/hide", st.Object{"reason": hostile("hidden_reason")}, "records", id)
}

func (tr *textTrial) sendReports() {
	for _, cadence := range []string{"daily", "weekly", "monthly"} {
		tr.send(tr.admin, "POST /report-schedules/{cadence}/send", nil, cadence)
		tr.send(tr.admin, "POST /teams/{team}/report-schedules/{cadence}/send", nil, "maker", cadence)
	}
}
