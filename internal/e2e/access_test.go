package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/tools"
	"skillyard/internal/paging"
	st "skillyard/internal/servertest"
)

// stall is a maker who publishes, and a buyer with a budget and an agent.
type stall struct {
	admin               *st.Server
	maker, buyer, agent *st.Client
	url                 string
}

const (
	buyerSubscriptions = "/teams/buyer/subscriptions"
	confidential       = "security_policy: {data_classification: confidential}"
)

func newStall(t *testing.T) stall {
	admin := st.Start(t)
	admin.Team("maker")
	admin.Team("buyer")
	admin.Grant("buyer", "1")
	return stall{admin, admin.Member("maker", "owner"), admin.Member("buyer", "owner"), admin.Agent("buyer"), st.Upstream(t, st.Echo)}
}

func (s stall) publish(name, version string, more ...string) {
	spec := fmt.Sprintf("name: %s\nversion: %s\ndescription: For an order.\nendpoints: {http: %q}\n%s\n", name, version, s.url, strings.Join(more, "\n"))
	s.maker.Post("/teams/maker/skills", st.Form{"spec": []byte(spec), "promote": "true"}).Want(http.StatusCreated)
}

func (s stall) setAccess(name string, change st.Object) {
	change["confirm"] = true
	s.maker.Do(http.MethodPatch, "/skills/"+name+"/access", change).Want(http.StatusOK)
}

func (s stall) approve(name string) (subscription string) {
	id := s.maker.Get("/skills/" + name + "/subscribers").At("items.0.id")
	s.maker.Post("/skills/"+name+"/subscribers/"+id+"/approve", nil).Want(http.StatusOK)
	return buyerSubscriptions + "/" + id
}

func TestAnApprovalIsForTheRangeThatWasAskedFor(t *testing.T) {
	s := newStall(t)
	for _, name := range []string{"direct", "taken"} {
		s.publish(name, "1.0.0", "category: "+name)
		s.setAccess(name, st.Object{"approve_subscribers": true})
	}
	s.buyer.Subscribe("buyer", "direct")
	s.buyer.Post(buyerSubscriptions, st.Object{"category": "taken"}).Want(http.StatusCreated)
	direct := s.approve("direct")
	s.approve("taken")
	s.publish("direct", "2.0.0", "category: direct", confidential)
	s.publish("taken", "2.0.0", "category: taken", confidential)
	change := func(versions string) string {
		return s.buyer.Do(http.MethodPatch, direct, st.Object{"range": versions}).Want(http.StatusOK).At("status")
	}

	require.Equal(t, "active", change("~1.0"))
	require.Equal(t, "pending", change("2.x"))
	s.agent.Invoke("direct", st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	s.approve("direct")
	require.Equal(t, "active", change("*"))
	require.Equal(t, "2.0.0", s.agent.Invoke("direct", st.Object{}).At("metadata.version"))

	require.Equal(t, "pending", s.buyer.Post(buyerSubscriptions, st.Object{"skill": "taken", "range": "2.x"}).Want(http.StatusCreated).At("status"))
}

func TestAnAgentsCategoryIsItsTeamsSubscriptionAndNotALabel(t *testing.T) {
	s := newStall(t)
	s.publish("track", "1.0.0", "category: Shipping")
	s.publish("wipe", "1.0.0", "category: Admin")
	s.buyer.Subscribe("buyer", "wipe")
	s.buyer.Post(buyerSubscriptions, st.Object{"category": "shipping"}).Want(http.StatusCreated)
	s.buyer.Do(http.MethodPatch, "/teams/buyer/agents/1", st.Object{"categories": []string{"admin"}}).Want(http.StatusBadRequest)
	s.buyer.Do(http.MethodPatch, "/teams/buyer/agents/1", st.Object{"categories": []string{"Shipping"}}).Want(http.StatusOK)

	s.publish("wipe", "1.1.0", "category: Shipping")
	s.publish("track", "2.0.0", "category: Maps")
	s.publish("label", "1.0.0", "category: Shipping")
	require.Equal(t, []string{"label", "track"}, toolNames(t, connectMCP(t, s.agent, "")))
	s.agent.Invoke("wipe", st.Object{}).WantError(http.StatusForbidden, "FORBIDDEN")
	require.Equal(t, "1.0.0", s.agent.Invoke("track", st.Object{}).At("metadata.version"))

	s.buyer.Subscribe("buyer", "label")
	s.agent.Invoke("label", st.Object{}).Want(http.StatusOK)
}

func TestAWarmCallIsAdmittedWithoutAQuery(t *testing.T) {
	s := newStall(t)
	s.publish("track", "1.0.0", "category: Shipping")
	s.buyer.Post(buyerSubscriptions, st.Object{"category": "shipping"}).Want(http.StatusCreated)
	s.buyer.Do(http.MethodPatch, "/teams/buyer/agents/1", st.Object{"categories": []string{"shipping"}}).Want(http.StatusOK)
	s.admin.Team("other")
	s.admin.Do(http.MethodPut, "/teams/other/members/owner@buyer.example", st.Object{"role": "member"}).Want(http.StatusOK)

	// Any query fails on a context that is over. A late notice of a change above may empty the caches once more.
	app := s.admin.Running.App
	use := func(ctx context.Context, token string) error {
		actor, err := app.Accounts.AuthenticateBearer(ctx, token)
		if err == nil {
			_, _, err = app.Invoking.Preview(ctx, actor, "", "track", "")
		}
		if err == nil {
			_, err = app.Tools.List(ctx, actor, paging.Request{})
		}
		if err == nil {
			_, err = app.Tools.Select(ctx, actor, tools.Request{Task: "order", Limit: 5})
		}
		return err
	}
	over, cancel := context.WithCancel(t.Context())
	cancel()
	for who, token := range map[string]string{"a limited agent": s.agent.Token, "a person in two teams": s.buyer.Token} {
		require.Eventually(t, func() bool { return use(t.Context(), token) == nil && use(over, token) == nil }, 20*time.Second, 10*time.Millisecond, who)
	}
}

func TestCanariesAndHandoversSkipNoApprovalOrCeiling(t *testing.T) {
	s := newStall(t)
	s.publish("track", "1.0.0", "category: shipping", "billing_metrics: {base_cost_cents: 2}")
	s.buyer.Post(buyerSubscriptions, st.Object{"category": "shipping", "price_ceiling": "0.03"}).Want(http.StatusCreated)
	canary := func(version, more string) *st.Reply {
		spec := fmt.Sprintf("name: track\nversion: %s\ndescription: For an order.\ncategory: shipping\nendpoints: {http: %q}\n%s", version, s.url, more)
		s.maker.Publish("maker", spec, "").Want(http.StatusCreated)
		s.maker.Post("/skills/track/versions/"+version+"/promote", st.Object{"percent": 99}).Want(http.StatusOK)
		return s.agent.Post("/skills/track/invoke", st.Object{"version": version})
	}
	require.Equal(t, "0.02", canary("1.1.0", "billing_metrics: {base_cost_cents: 9}").Want(http.StatusOK).At("metadata.cost"))
	s.maker.Post("/skills/track/rollback", nil).Want(http.StatusOK)
	canary("1.2.0", "billing_metrics: {base_cost_cents: 2}\n"+confidential).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	require.Equal(t, "1.0.0", s.agent.Invoke("track", st.Object{}).Want(http.StatusOK).At("metadata.version"))

	s.maker.Post("/skills/track/subscribers/2/revoke", nil).Want(http.StatusOK)
	s.admin.Team("heir")
	s.admin.Post("/skills/track/handover", st.Object{"team": "heir"}).Want(http.StatusOK)
	s.agent.Invoke("track", st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	require.Equal(t, "pending", s.buyer.Post(buyerSubscriptions, st.Object{"skill": "track", "range": "~1.0"}).Want(http.StatusCreated).At("status"))
}

func TestAHiddenSkillDoesNotExistOverMCPOrInTheGate(t *testing.T) {
	s := newStall(t)
	s.publish("shown", "1.0.0", "category: text")
	s.publish("hidden", "1.0.0", "category: text")
	s.buyer.Post(buyerSubscriptions, st.Object{"category": "text"}).Want(http.StatusCreated)
	require.Equal(t, []string{"hidden", "shown"}, toolNames(t, connectMCP(t, s.agent, "")))
	s.setAccess("hidden", st.Object{"visibility": "own"})

	require.Equal(t, []string{"shown"}, toolNames(t, connectMCP(t, s.agent, "")))
	require.Equal(t, []string{"shown"}, selected(s.agent, st.Object{"task": "hidden order"}))
	asIfAbsent := func(ask func(name string) string) {
		t.Helper()
		require.Equal(t, strings.ReplaceAll(ask("absent"), "absent", "hidden"), ask("hidden"))
	}
	asIfAbsent(func(name string) string { return postMCP(t, s.agent, callMessage(name, "{}", "")).Body })
	for _, use := range []string{"fallback_skill: %s", "dependencies: [{skill_name: %s}]"} {
		asIfAbsent(func(name string) string {
			reply := s.buyer.Publish("buyer", st.HTTPSpec("user", s.url, fmt.Sprintf(use, name)), "").Want(http.StatusUnprocessableEntity)
			require.Contains(t, reply.Body, "There is no skill "+name)
			return reply.Body
		})
	}
}

func TestAHiddenBackupIsNotNamedToTheCaller(t *testing.T) {
	s := newStall(t)
	s.publish("understudy", "1.0.0")
	s.setAccess("understudy", st.Object{"visibility": "own"})
	s.url = st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	s.publish("lead", "1.0.0", "fallback_skill: understudy", "fallback_on: [SKILL_FAILED]")
	s.buyer.Subscribe("buyer", "lead")

	reply := s.agent.Invoke("lead", st.Object{}).Want(http.StatusOK)
	require.Equal(t, "fallback", reply.At("status"))
	call := "/calls/" + reply.At("metadata.call_id")
	for _, seen := range []string{reply.Body, s.buyer.Get("/skills/lead").Body, s.buyer.Get("/calls").Body, s.buyer.Get(call).Want(http.StatusOK).Body} {
		require.NotContains(t, seen, "understudy")
	}
}

func TestSelectionsThatFindNothingAreDemand(t *testing.T) {
	s := newStall(t)
	s.admin.Team("third")
	selected(s.agent, st.Object{"task": "geocode postcodes"})
	selected(s.admin.Agent("third"), st.Object{"task": "geocode postcodes"})
	finder := s.admin.Agent("maker")
	s.maker.Do(http.MethodPatch, "/teams/maker/agents/3", st.Object{"tool_mode": "search"}).Want(http.StatusOK)
	callTool(t, connectMCP(t, finder, ""), "find_skills", st.Object{"query": "geocode postcodes"})
	learnNow(t, s.admin)
	require.Equal(t, []string{"3"}, s.maker.Get("/demand").Each("items", "teams"))
}
