package e2e

import (
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func makeRole(as *st.Client, name, kind, permissions string) *st.Reply {
	return as.Post("/roles", st.Object{"name": name, "kind": kind, "permissions": strings.Fields(permissions)})
}

func editRole(as *st.Client, name, permissions string) *st.Reply {
	return as.Do(http.MethodPut, "/roles/"+name, st.Object{"permissions": strings.Fields(permissions)})
}

func giveRole(as *st.Client, to, role string) *st.Reply {
	return as.Do(http.MethodPut, to, st.Object{"role": role})
}

func allowData(as *st.Client, team, allowed string) *st.Reply {
	return as.Do(http.MethodPut, "/teams/"+team+"/classifications", st.Object{"allowed": strings.Fields(allowed)})
}

func TestACustomRoleHoldsAtOnceAndOnOtherReplicas(t *testing.T) {
	admin := st.Start(t)
	replica := admin.Replica()
	admin.Team("ops")
	admin.Team("other")
	makeRole(admin.Client, " Book-Keeper ", "team", "team.read calls.read billing.read budgets.request").Want(http.StatusCreated)
	keeper := admin.Member("ops", "book-keeper")
	far := keeper.On(replica.Client)
	far.Get("/teams/ops/balance").Want(http.StatusOK)
	keeper.Get("/teams/other/balance").WantError(http.StatusForbidden, "FORBIDDEN")
	keeper.Get("/teams/ops/invitations").WantError(http.StatusForbidden, "FORBIDDEN")

	editRole(admin.Client, "book-keeper", "team.read members.manage").Want(http.StatusOK)
	keeper.Get("/teams/ops/balance").WantError(http.StatusForbidden, "FORBIDDEN")
	keeper.Get("/teams/ops/invitations").Want(http.StatusOK)
	require.Eventually(t, func() bool { return far.Get("/teams/ops/balance").Status == http.StatusForbidden }, time.Second, 5*time.Millisecond)

	admin.Post("/teams/ops/invitations", st.Object{"role": "book-keeper"}).Want(http.StatusCreated)
	for replacement, status := range map[string]int{"": http.StatusConflict, "book-keeper": http.StatusConflict, "admin": http.StatusBadRequest, "none": http.StatusBadRequest} {
		admin.Do(http.MethodDelete, "/roles/book-keeper?replacement="+replacement, nil).Want(status)
	}
	admin.Do(http.MethodDelete, "/roles/book-keeper?replacement=member", nil).Want(http.StatusNoContent)
	require.Equal(t, "member", keeper.Get("/me").At("teams.0.role"))
	require.Empty(t, admin.Get("/teams/ops/invitations").Each("items", "role"))
	require.Subset(t, admin.Get("/audit").Each("items", "action"), []string{"role.create", "role.update", "role.delete"})

	makeRole(admin.Client, "approver", "org", "team.read calls.read billing.read billing.grant").Want(http.StatusCreated)
	approver := admin.Person("approver@example.com", "approver")
	admin.Member("other", "owner").Post("/teams/other/budget-requests", st.Object{"amount": "5", "reason": "More calls."}).Want(http.StatusCreated)
	require.Contains(t, approver.Get("/notifications").At("items.0.title"), "other")
	approver.Grant("other", "5")
	admin.Do(http.MethodDelete, "/roles/approver?replacement=none", nil).Want(http.StatusNoContent)
	require.Empty(t, approver.Get("/me").At("role"))

	for want, reply := range map[string]*st.Reply{
		"Skillyard's own":       makeRole(admin.Client, "Owner", "named", ""),
		"no spaces":             makeRole(admin.Client, "a, *", "named", ""),
		"no permission":         makeRole(admin.Client, "a", "org", "*"),
		"No custom role":        makeRole(admin.Client, "a", "org", "account.manage"),
		"team role cannot":      makeRole(admin.Client, "a", "team", "team.read audit.read"),
		"must also have":        makeRole(admin.Client, "a", "team", "team.read agents.manage"),
		"has no permissions":    makeRole(admin.Client, "a", "named", "team.read"),
		"cannot be changed":     editRole(admin.Client, "member", "team.read"),
		"A team role is one of": giveRole(admin.Client, "/teams/ops/members/approver@example.com", "finance"),
	} {
		require.Contains(t, reply.At("error_message"), want)
	}
}

func TestNobodyGivesWhatTheyDoNotHold(t *testing.T) {
	admin := st.Start(t)
	const desk = "people.read people.manage roles.read roles.manage team.read"
	makeRole(admin.Client, "desk", "org", desk).Want(http.StatusCreated)
	makeRole(admin.Client, "checker", "org", "audit.read").Want(http.StatusCreated)
	makeRole(admin.Client, "greeter", "team", "team.read members.manage").Want(http.StatusCreated)
	makeRole(admin.Client, "designer", "named", "").Want(http.StatusCreated)
	admin.Team("ops")
	admin.Member("ops", "owner")
	admin.Person("boss@example.com", "admin")
	admin.Person("plain@example.com", "")
	admin.Person("artist@example.com", "")
	admin.Post("/roles/designer/holders", st.Object{"who": "artist@example.com"}).Want(http.StatusCreated)
	clerk, greeter := admin.Person("clerk@example.com", "desk"), admin.Member("ops", "greeter")

	for what, reply := range map[string]*st.Reply{
		"promote oneself":         giveRole(clerk, "/users/clerk@example.com/role", "admin"),
		"demote a stronger one":   giveRole(clerk, "/users/boss@example.com/role", ""),
		"make a stronger one":     clerk.Post("/users", st.Object{"email": "new@example.com", "name": "New", "role": "finance"}),
		"widen one's role":        editRole(clerk, "desk", desk+" audit.read"),
		"narrow a stronger role":  editRole(clerk, "checker", "team.read"),
		"make a stronger role":    makeRole(clerk, "more", "team", "team.read skill.call"),
		"be replaced upward":      clerk.Do(http.MethodDelete, "/roles/desk?replacement=admin", nil),
		"take a named role":       clerk.Post("/roles/designer/holders", st.Object{"who": "clerk@example.com"}),
		"token of another":        clerk.Post("/users/boss@example.com/tokens", st.Object{"name": "t"}),
		"link of an admin":        clerk.Post("/users/boss@example.com/password-links", nil),
		"link of a team's owner":  clerk.Post("/users/owner@ops.example/password-links", nil),
		"link of a named holder":  clerk.Post("/users/artist@example.com/password-links", nil),
		"invite a stronger one":   greeter.Post("/teams/ops/invitations", st.Object{"role": "member"}),
		"promote oneself in team": giveRole(greeter, "/teams/ops/members/greeter@ops.example", "owner"),
		"remove a stronger one":   greeter.Do(http.MethodDelete, "/teams/ops/members/owner@ops.example", nil),
	} {
		require.Equal(t, http.StatusForbidden, reply.Status, "%s: %s", what, reply.Body)
	}
	makeRole(clerk, "reader", "org", "team.read").Want(http.StatusCreated)
	giveRole(clerk, "/users/plain@example.com/role", "reader").Want(http.StatusOK)

	// Links that were fair when they were made stop working once they would give more.
	accounts := admin.Running.App.Accounts
	link := clerk.Post("/users/plain@example.com/password-links", nil).Want(http.StatusCreated).At("url")
	giveRole(admin.Client, "/users/plain@example.com/role", "finance").Want(http.StatusOK)
	_, err := accounts.ChoosePassword(t.Context(), path.Base(link), "a long enough password", "")
	require.ErrorContains(t, err, "can no longer give")
	invitation := greeter.Post("/teams/ops/invitations", st.Object{"role": "greeter"}).Want(http.StatusCreated).At("url")
	giveRole(admin.Client, "/teams/ops/members/greeter@ops.example", "member").Want(http.StatusOK)
	joiner, err := accounts.AuthenticateBearer(t.Context(), clerk.Token)
	require.NoError(t, err)
	_, err = accounts.Join(t.Context(), joiner, path.Base(invitation))
	require.ErrorContains(t, err, "can no longer give")

	// A request that was authenticated before its sender was demoted gives nothing.
	giveRole(admin.Client, "/users/clerk@example.com/role", "").Want(http.StatusOK)
	_, err = accounts.SetRole(t.Context(), joiner, "clerk@example.com", "desk")
	require.ErrorContains(t, err, "Only someone who holds all")
}

func TestOwnersWhoAllLeaveAtOnceLeaveOne(t *testing.T) {
	admin := st.Start(t)
	admin.Team("ops")
	owners := map[string]*st.Client{}
	for name := range strings.FieldsSeq("a b c d e f") {
		seat := "/teams/ops/members/" + name + "@example.com"
		owners[seat] = admin.Person(name+"@example.com", "")
		giveRole(admin.Client, seat, "owner").Want(http.StatusOK)
	}
	var all sync.WaitGroup
	for seat, owner := range owners {
		all.Go(func() { _, _ = owner.Try(http.MethodDelete, seat, nil) })
	}
	all.Wait()
	require.Equal(t, []string{"owner"}, admin.Get("/teams/ops/members").Each("items", "role"))
}

func TestNamedRolesAndClassificationsDecideCalls(t *testing.T) {
	admin := st.Start(t)
	upstream := st.Upstream(t, st.Echo)
	const forDesigners = "security_policy: {allowed_roles: [Designer]}"
	agent := admin.Market(st.HTTPSpec("echo", upstream, forDesigners), "", "1")
	member := admin.Member("buyer", "member")
	require.Contains(t, admin.Publish("maker", st.HTTPSpec("early", upstream, forDesigners), "").Want(http.StatusCreated).Body, "unknown-role")
	makeRole(admin.Client, "designer", "named", "").Want(http.StatusCreated)
	require.NotContains(t, admin.Publish("maker", st.HTTPSpec("late", upstream, forDesigners), "").Want(http.StatusCreated).Body, "unknown-role")

	// calls checks that the call, the list of tools and the explanation agree.
	calls := func(as *st.Client, allowed bool, because string) {
		t.Helper()
		call, why := as.Invoke("echo", st.Object{}), as.Get("/why?skill=echo").Want(http.StatusOK)
		require.Equal(t, allowed, call.Status == http.StatusOK, call.Body)
		require.Equal(t, allowed, why.At("allowed") == "true", why.Body)
		require.Equal(t, allowed, strings.Contains(postMCP(t, as, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body, `"echo"`))
		require.Contains(t, why.Body, because)
		if allowed {
			require.Contains(t, admin.Get("/calls/"+call.At("metadata.call_id")).Body, why.At("rule"))
		} else {
			require.Equal(t, call.At("error_message"), why.At("reason"))
		}
	}
	grant := func(who string) string {
		return "/roles/designer/holders/" + admin.Post("/roles/designer/holders", st.Object{"who": who}).Want(http.StatusCreated).At("id")
	}
	calls(agent, false, "holds none of these")
	ofAgent := grant("buyer/agent of buyer")
	calls(agent, true, "a named role of their own")
	calls(member, false, "holds none of these")
	grant("Member@buyer.example")
	calls(member, true, "a named role of their own")
	admin.Do(http.MethodDelete, ofAgent, nil).Want(http.StatusNoContent)
	calls(agent, false, "holds none of these")
	grant("buyer")
	calls(agent, true, "a named role of the team")
	admin.Post("/roles/designer/holders", st.Object{"who": "buyer"}).Want(http.StatusConflict)
	require.Equal(t, []string{"buyer", "member@buyer.example"}, admin.Get("/roles/designer/holders").Each("items", "who"))

	allowData(admin.Client, "buyer", "public").Want(http.StatusOK)
	calls(agent, false, "internal data, which your team may not use")
	admin.Post("/teams/buyer/subscriptions", st.Object{"skill": "late"}).WantError(http.StatusForbidden, "FORBIDDEN")
	require.Contains(t, admin.Publish("buyer", st.HTTPSpec("own", upstream, ""), "").At("error_message"), "may not use internal data")
	require.Contains(t, admin.Post("/skills/late/handover", st.Object{"team": "buyer"}).At("error_message"), "late 1.0.0 has internal data")
	admin.Publish("maker", st.HTTPSpec("sorted", upstream, "category: text"), "").Want(http.StatusCreated)
	admin.Post("/teams/buyer/subscriptions", st.Object{"category": "text"}).Want(http.StatusCreated)
	agent.Invoke("sorted", st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	allowData(admin.Client, "buyer", "").Want(http.StatusBadRequest)
	allowData(admin.Client, "buyer", "public secret").Want(http.StatusBadRequest)
	allowData(admin.Client, "buyer", "public internal").Want(http.StatusOK)
	calls(agent, true, "which the team may use")
	agent.Invoke("sorted", st.Object{}).Want(http.StatusOK)

	admin.Do(http.MethodDelete, "/roles/designer", nil).Want(http.StatusNoContent)
	calls(agent, false, "holds none of these")
}

func TestANestedCallNeedsItsTeamsRoleAndTheFirstCallersClearance(t *testing.T) {
	admin := st.Start(t)
	broken := st.Upstream(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	agent := admin.Market(st.HTTPSpec("first", broken, ""), "", "1")
	admin.Team("third")
	admin.Publish("third", st.HTTPSpec("spare", st.Upstream(t, st.Echo), "security_policy: {allowed_roles: [designer]}"), "").Want(http.StatusCreated)
	admin.Subscribe("maker", "spare")
	admin.Grant("maker", "1")
	admin.Publish("maker", st.HTTPSpec("lead", broken, "fallback_skill: spare\nfallback_on: [SKILL_FAILED]\nsecurity_policy: {data_classification: public}"), "").Want(http.StatusCreated)
	admin.Subscribe("buyer", "lead")

	require.NotEqual(t, http.StatusOK, agent.Invoke("lead", st.Object{}).Status)
	makeRole(admin.Client, "designer", "named", "").Want(http.StatusCreated)
	admin.Post("/roles/designer/holders", st.Object{"who": "maker"}).Want(http.StatusCreated)
	agent.Invoke("lead", st.Object{}).Want(http.StatusOK)
	allowData(admin.Client, "buyer", "public").Want(http.StatusOK)
	require.NotEqual(t, http.StatusOK, agent.Invoke("lead", st.Object{}).Status)
	require.Equal(t, "0.02", admin.Balance("maker", "spent"))
}

func TestWhyNamesTheRuleAndKeepsToThoseWhoMayAsk(t *testing.T) {
	admin := st.Start(t)
	admin.Team("ops")
	admin.Team("other")
	makeRole(admin.Client, "publisher", "team", "team.read catalog.read_unlisted skill.publish").Want(http.StatusCreated)
	owner, publisher, agent := admin.Member("ops", "owner"), admin.Member("ops", "publisher"), admin.Agent("ops")
	admin.Agent("other")
	auditor := admin.Person("auditor@example.com", "auditor")

	require.Equal(t, "team:maintainer may skill.publish", owner.Get("/why?action=skill.publish&team=ops").At("rule"))
	require.Equal(t, "team:publisher may skill.publish", auditor.Get("/why?who=publisher@ops.example&action=skill.publish&team=ops").At("rule"))
	require.Equal(t, "team:agent may skill.call", agent.Get("/why?action=skill.call&team=ops").At("rule"))
	refused := publisher.Get("/why?action=skill.publish&team=other")
	require.Equal(t, "false", refused.At("allowed"))
	require.Contains(t, refused.At("reason"), "team publisher. They may do it only in ops.")
	require.Equal(t, "None. They are not in this team.", refused.At("checks.0.detail"))

	about := func(who string) string { return "/why?action=skill.call&team=ops&who=" + url.QueryEscape(who) }
	owner.Get(about("ops/agent of ops")).Want(http.StatusOK)
	for _, who := range []string{"publisher@ops.example", "nobody@example.com", "other/agent of other", "agent:999"} {
		owner.Get(about(who)).WantError(http.StatusForbidden, "FORBIDDEN")
	}
	admin.Agent("ops")
	require.Contains(t, auditor.Get(about("ops/agent of ops")).At("error_message"), "2 agents named")
	for _, query := range []string{"", "action=fly", "action=team.read&team=none", "skill=none", "action=team.read&who=ops"} {
		auditor.Get("/why?" + query).Want(http.StatusBadRequest)
	}
}
