package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

// private is in the name or text of everything that the team "first" keeps to itself.
const private = "hush"

const privateDocument = `{"openapi": "3.1.0", "info": {"title": "hush service", "version": "1"},
	"paths": {"/hush": {"get": {"operationId": "hush_operation", "summary": "Gets it.", "responses": {"200": {"description": "It."}}}}}}`

// choice is a value for a blank. One that belongs to the first team has a twin that names nothing.
type choice struct{ value, twin string }

func (c choice) foreign() bool { return c.twin != "" }

// neighbours is a server on which the team "first" has one thing of every kind, and "other" has just enough to ask.
type neighbours struct {
	*st.Server
	// rightful are those whom the first team's things do open to, and others the people and agents of "other".
	rightful []*caller
	others   map[string]*caller
	choices  map[string][]choice
}

func startNeighbours(t *testing.T) *neighbours {
	moved := clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC))
	n := &neighbours{Server: st.Start(t, func(setup *st.Setup) { setup.Clock = moved }), choices: map[string][]choice{}}
	// Long ids, and none twice, can be told from any other text in a reply.
	_, err := n.Running.App.DB.Pool.Exec(t.Context(), `SELECT setval(oid, 7000000 + 10000 * row_number() OVER ())
		FROM pg_class WHERE relkind = 'S' AND relname NOT LIKE 'river%'`)
	require.NoError(t, err)
	upstream := st.Upstream(t, st.Echo)
	n.Market(st.HTTPSpec("sold", upstream, ""), "", "1")
	n.Team("first")
	n.Team("other")
	n.Grant("first", "1")
	n.Grant("other", "1")
	owner := n.Member("first", "owner")
	n.closedMonth(t, moved)
	n.rightful = []*caller{
		signedIn(t, n.Server, owner, "owner@first.example"),
		signedIn(t, n.Server, n.Person("admin@example.com", "admin"), "admin@example.com"),
	}
	n.ourOwn(t, upstream)
	n.teamsThings(t, n.rightful[0].Client, upstream)
	n.skillsThings(t, n.rightful[0].Client, upstream)
	n.waitingRun(t, n.rightful[0].Client)
	n.thingsKeptForTheTeam(t)
	for key, value := range map[string]string{
		"{version}": "1.0.0", "{cadence}": "daily", "{decision}": "revoke", "{month}": "2026-03", "{kind}": "timeout", "{folder}": "some_folder",
		"{role}": "designer", "{token=none}": "none", "{email=me}": "owner@other.example",
	} {
		n.own(value, key)
	}
	return n
}

func (n *neighbours) own(value string, keys ...string) { n.add(choice{value: value}, keys) }

func (n *neighbours) theirs(value, twin string, keys ...string) { n.add(choice{value, twin}, keys) }

// theirID adds a number of the first team's.
func (n *neighbours) theirID(t *testing.T, id string, keys ...string) {
	t.Helper()
	require.Regexp(t, `^\d+$`, id, keys)
	n.theirs(id, "6999999", keys...)
}

func (n *neighbours) add(c choice, keys []string) {
	for _, key := range keys {
		n.choices[key] = append(n.choices[key], c)
	}
}

func created(by *st.Client, path string, body any) *st.Reply {
	return by.Post(path, body).Want(http.StatusCreated)
}

func firstListed(by *st.Client, path string) string {
	return by.Get(path).Want(http.StatusOK).At("items.0.id")
}

func (n *neighbours) ourOwn(t *testing.T, upstream string) {
	searching := created(n.Client, "/teams/other/agents", st.Object{"name": "searching"})
	n.Do(http.MethodPatch, "/teams/other/agents/"+searching.At("id"), st.Object{"tool_mode": "search"}).Want(http.StatusOK)
	n.others = map[string]*caller{
		"owner": signedIn(t, n.Server, n.Member("other", "owner"), "owner@other.example"),
		"agent": {Client: n.Agent("other")}, "agent in search mode": {Client: n.As(searching.At("key"))},
	}
	n.Publish("other", st.HTTPSpec("ours", upstream, ""), "").Want(http.StatusCreated)
	n.others["agent"].Post("/usage", st.Object{"batch_id": "1", "uses": []st.Object{{"tool": "our_tool", "duration_ms": 1}}}).Want(http.StatusOK)
	n.own("other", "{team}")
	n.own("ours", "{name}")
	n.own("our_tool", "{tool}")
	n.own("owner@other.example", "{email}")
	n.own(searching.At("id"), "agents/{id}")
	n.own(created(n.Client, "/teams/other/feed-tokens", st.Object{"name": "ours"}).At("token"), "{token}")
}

func (n *neighbours) closedMonth(t *testing.T, moved *clock.Manual) {
	n.theirID(t, created(n.Client, "/billing/export-schedules", st.Object{"format": "csv", "team": "first"}).At("id"), "export-schedules/{id}", "exports/schedules/{id}")
	moved.Set(time.Date(2026, 4, 10, 12, 0, 0, 0, time.UTC))
	require.NoError(t, n.Running.App.Closing.Advance(t.Context()))
	n.Post("/billing/months/2026-03/close", nil)
	require.Eventually(t, func() bool { return firstListed(n.Client, "/billing/export-files") != "" }, time.Minute, 20*time.Millisecond)
	n.theirID(t, firstListed(n.Client, "/billing/export-files"), "export-files/{id}", "exports/files/{id}")
}

func (n *neighbours) teamsThings(t *testing.T, owner *st.Client, upstream string) {
	const team = "/teams/first"
	n.theirs("first", "first", "{team}")
	n.theirs("owner@first.example", "nobody@first.example", "{email}")
	n.theirID(t, created(owner, "/users/owner@first.example/tokens", st.Object{"name": "hush token"}).At("id"), "tokens/{id}")
	n.theirID(t, firstListed(owner, "/users/owner@first.example/sign-ins"), "sign-ins/{id}")
	n.theirID(t, created(owner, team+"/invitations", st.Object{"role": "member", "email": "hush@example.com"}).At("id"), "invitations/{id}")
	n.theirID(t, created(owner, team+"/feed-tokens", st.Object{"name": "hush feed"}).At("id"), "feed-tokens/{id}", "feed/{id}")
	n.theirID(t, created(owner, team+"/webhooks", st.Object{"name": "hush hook", "url": upstream, "topics": []string{"other"}}).At("id"), "webhooks/{id}")
	n.theirID(t, created(owner, team+"/budget-requests", st.Object{"amount": "1", "reason": "hush need"}).At("id"), "requests/{id}")
	owner.Do(http.MethodPut, team+"/secrets/HUSH_NAME", st.Object{"value": "hush value", "secret": false}).Want(http.StatusOK)
	n.theirs("HUSH_NAME", "NONE_NAME", "secrets/{name}", "{secret}")

	n.theirID(t, created(owner, team+"/imports/preview", st.Object{"base_url": upstream, "openapi": privateDocument}).At("id"), "{team}/imports/{id}")
	source := created(owner, team+"/sources", st.Object{"kind": "git", "url": upstream + "/hush.git", "token_secret": "HUSH_UNSET"}).At("id")
	awaitSource(t, owner, team+"/sources/"+source, "state", "unreadable")
	n.theirID(t, source, "sources/{id}")

	subscription := created(owner, team+"/subscriptions", st.Object{"skill": "sold", "reason": "hush reason"}).At("id")
	n.theirID(t, subscription, "subscriptions/{id}", "subscribers/{id}", "{subscription}")
	n.theirID(t, created(owner, team+"/packs", st.Object{"name": "hush-pack", "skills": []string{"sold"}}).At("id"), "packs/{id}")
	n.theirs("hush-pack", "none-pack", "{pack_name}")
	made := created(owner, team+"/agents", st.Object{"name": "hush-agent"})
	agent, agentPath := n.As(made.At("key")), team+"/agents/"+made.At("id")
	n.theirID(t, made.At("id"), "agents/{id}", "{agent}")
	n.theirs("hush-agent", "none-agent", "{agent_name}")
	n.theirID(t, firstListed(owner, agentPath+"/keys"), "{key}", "{key_id}")
	for _, spender := range []string{agentPath, team + "/subscriptions/" + subscription} {
		owner.Do(http.MethodPut, spender+"/cap", st.Object{"monthly_cap": "5"}).Want(http.StatusOK)
	}

	call := agent.Post("/skills/sold/invoke", st.Object{"input": st.Object{"text": "hush input"}, "task": "hush task"}).Want(http.StatusOK)
	n.theirs(call.At("metadata.call_id"), "01900000-0000-7000-8000-000000000000", "calls/{id}", "{call}")
	n.theirs(call.At("metadata.trace_id"), "0123456789abcdef0123456789abcdef", "{trace_id}")
	agent.Post("/usage", st.Object{"batch_id": "1", "uses": []st.Object{{"tool": "hush_tool", "duration_ms": 1}}}).Want(http.StatusOK)
	n.theirs("hush_tool", "none_tool", "{tool}")
	owner.Post(team+"/report-schedules/daily/send", nil)
	n.theirID(t, firstListed(owner, "/reports?team=first"), "reports/{id}")
}

// skillsThings gives the first team a skill that only it sees, and one that all see, with a subscriber, a review and an alert.
func (n *neighbours) skillsThings(t *testing.T, owner *st.Client, upstream string) {
	owner.Publish("first", st.HTTPSpec("hush_skill", upstream, ""), "").Want(http.StatusCreated)
	owner.Do(http.MethodPatch, "/skills/hush_skill/access", st.Object{"visibility": "own"}).Want(http.StatusOK)
	owner.Invoke("hush_skill", st.Object{}).Want(http.StatusOK)
	// A near twin is answered with the same suggestions.
	n.theirs("hush_skill", "hush_skilq", "{name}")
	n.theirs("hush_skill.zip", "hush_skilq.zip", "{archive}")

	owner.Publish("first", st.HTTPSpec(shownSkill, upstream, "output_schema: {type: object, required: [text]}"), "").Want(http.StatusCreated)
	n.theirs(shownSkill, shownSkill, "{name}")
	buyer := n.Member("buyer", "owner")
	n.theirID(t, created(buyer, "/teams/buyer/subscriptions", st.Object{"skill": shownSkill, "reason": "hush plan"}).At("id"), "subscribers/{id}")
	buyer.Invoke(shownSkill, st.Object{"text": "hush input"}).Want(http.StatusOK)
	n.theirID(t, buyer.Do(http.MethodPut, "/skills/"+shownSkill+"/review", st.Object{"stars": 4}).Want(http.StatusOK).At("id"), "reviews/{id}")
	buyer.Invoke(shownSkill, st.Object{"other": "hush input"})
	require.NoError(t, n.Running.App.Monitoring.Flush(t.Context()))
	require.NoError(t, n.Running.App.Alerting.Evaluate(t.Context()))
	n.theirID(t, firstListed(owner, "/alerts"), "alerts/{id}")
	n.theirID(t, firstListed(owner, "/notifications"), "notifications/{id}", "inbox/{id}")
}

// waitingRun asks for a role that the other team's owner holds too, in their own team.
func (n *neighbours) waitingRun(t *testing.T, owner *st.Client) {
	owner.Publish("first", st.Spec("hush_flow", "1.0.0", "steps: [{id: check, approval: {role: owner, message: hush question}}]"), "").Want(http.StatusCreated)
	owner.Do(http.MethodPatch, "/skills/hush_flow/access", st.Object{"visibility": "own"}).Want(http.StatusOK)
	run := awaitRun(t, owner, beginRun(owner, "hush_flow", "hush input"), "waiting")
	n.theirs(run.At("id"), "01900000-0000-7000-8000-000000000000", "runs/{id}")
}

// thingsKeptForTheTeam are about the first team, but made by the organisation.
func (n *neighbours) thingsKeptForTheTeam(t *testing.T) {
	n.theirID(t, created(n.Client, "/curation/waivers", st.Object{"team": "first", "skill": "hush_skill", "reason": "hush"}).At("id"), "waivers/{id}")
	n.theirID(t, created(n.Client, "/budget-imports", st.Form{"file": []byte("team,cost centre\nfirst,hush\n")}).At("id"), "budget-imports/{id}", "budgets/imports/{id}")
	n.theirID(t, created(n.Client, "/people-imports", st.Form{"file": []byte("email,name\nhush@example.com,hush\n")}).At("id"), "people-imports/{id}", "people/imports/{id}")
	n.theirID(t, created(n.Client, "/source-folders", st.Object{"team": "first", "path": t.TempDir()}).At("id"), "folders/{id}")
	created(n.Client, "/roles", st.Object{"name": "designer", "kind": "named"})
	n.theirID(t, created(n.Client, "/roles/designer/holders", st.Object{"who": "first/hush-agent"}).At("id"), "holders/{id}")
	n.theirID(t, firstListed(n.Client, "/audit?team=first"), "entries/{id}")

	issuer := openidtest.Start(t).Issuer
	n.Do(http.MethodPut, "/sign-on", st.Object{"issuer": issuer, "client_id": openidtest.ClientID}).Want(http.StatusOK)
	n.theirID(t, created(n.Client, "/sign-on/mappings", st.Object{"group": "hush", "team": "first", "role": "member"}).At("id"), "mappings/{id}", "groups/{id}")
	n.theirID(t, created(n.Client, "/sign-on/agents", st.Object{"team": "first", "agent": "hush-agent", "kind": "subject", "value": "hush"}).At("id"), "sign-on/agents/{id}")

	// Real work takes hours of retries to be given up.
	_, err := n.Running.App.DB.Pool.Exec(t.Context(), `INSERT INTO river_job (id, kind, args, state, attempt, max_attempts, finalized_at, errors)
		VALUES (6000001, 'hush', '{}', 'discarded', 1, 1, now(), ARRAY['{"error": "hush"}'::jsonb])`)
	require.NoError(t, err)
	n.theirID(t, firstListed(n.Client, "/jobs/failing"), "failing/{id}", "jobs/{id}")
}
