package e2e_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestBrowserDecidesWhoMayDoWhatAndProvesIt(t *testing.T) {
	const password = "a password for tests"
	s := servertest.Start(t)
	agent := s.Market(servertest.HTTPSpec("sketch", servertest.Upstream(t, servertest.Echo), "security_policy: {allowed_roles: [designer]}"), "", "1")
	browser := startBrowser(t)
	arrive := func(email, name, role string) *visitor {
		link := s.Post("/users", servertest.Object{"email": email, "name": name, "role": role}).Want(http.StatusCreated).At("password_url")
		v := newVisitor(t, browser, s.URL)
		v.open(link)
		v.fill("Password", password)
		v.follow("Save and sign in")
		return v
	}
	admin, clerk := arrive("admin@example.com", "Test Admin", "admin"), arrive("clerk@example.com", "Test Clerk", "")

	t.Log("a refused page leads to its reason")
	clerk.open("/admin/jobs")
	clerk.sees("That is not allowed")
	clerk.follow("Why?")
	require.Regexp(t, `(?s)Refused.*Test Clerk may not read how the servers' jobs are doing.*These roles have one: admin, auditor`, clerk.text(".verdict"))

	t.Log("the administrator makes a role in the matrix and gives it, and it holds at once")
	admin.follow("Roles")
	admin.follow("New organisation role")
	admin.fill("Name", "operator")
	admin.page.MustElement(`[name=permissions][value="jobs.read"]`).MustClick()
	admin.follow("Save role")
	admin.sees("The role operator is made.")
	admin.follow("People")
	admin.choose("Role of clerk@example.com", "Operator")
	admin.follow("Save")
	admin.sees("The role of Test Clerk is saved.")
	clerk.follow("Home")
	clerk.follow("Jobs")
	require.Equal(t, "Jobs", clerk.text("h1"))

	ask := func(who, action, skill string) string {
		admin.follow("Roles")
		admin.follow("Why?")
		admin.fill("Who", who)
		admin.choose("Action", action)
		admin.fill("Skill", skill)
		admin.follow("Explain")
		return admin.text(".verdict")
	}
	require.Regexp(t, `(?s)Allowed.*Test Clerk may read.*By the rule .*operator.*jobs\.read`, ask("clerk@example.com", "read how the servers' jobs are doing", ""))

	t.Log("an agent's call is refused, the administrator sees why, and grants what it lacks")
	agent.Invoke("sketch", servertest.Object{}).WantError(http.StatusForbidden, "FORBIDDEN")
	require.Regexp(t, `(?s)Refused.*agent of buyer may not call sketch.*designer`, ask("buyer/agent of buyer", "Call the skill named below", "sketch"))
	admin.follow("Named")
	admin.follow("New named role")
	admin.fill("Name", "designer")
	admin.follow("Save role")
	admin.fill("Person, team or agent", "buyer/agent of buyer")
	admin.follow("Grant")
	admin.sees("agent of buyer now holds designer.")
	call := agent.Invoke("sketch", servertest.Object{}).Want(http.StatusOK).At("metadata.call_id")
	admin.open("/calls/" + call)
	require.Regexp(t, `Allowed because\s+team:agent may skill\.call; subscription \d+`, admin.text("main"))
	require.Regexp(t, `(?s)^Allowed.*The caller holds designer`, ask("buyer/agent of buyer", "Call the skill named below", "sketch"))

	t.Log("the log says who was refused and who changed what, and can be shown to be whole")
	admin.follow("Audit log")
	log := admin.text(`main table`)
	require.Regexp(t, `(?s)Test Admin\s+127\.0\.0\.1\s+role\.grant.*agent of buyer\s+127\.0\.0\.1\s+access\.refuse.*designer.*Test Admin\s+127\.0\.0\.1\s+role\.create\s+operator.*jobs\.read.*Test Clerk\s+127\.0\.0\.1\s+access\.refuse\s+/admin/jobs`, log)
	require.Regexp(t, `admin@example\.com.*user\.set_role.*clerk@example\.com.*operator`, admin.download("CSV"))
	admin.follow("user.set_role")
	require.Regexp(t, `(?s)clerk@example\.com.*role\s+none\s+operator.*Who\s+user:admin@example\.com`, admin.text("main"))
	admin.follow("Audit log")
	admin.follow("Verify")
	admin.follow("Verify now")
	admin.sees("The chain is whole")
}
