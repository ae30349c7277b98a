package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAdministratorShapesRolesAndARefusalExplainsItself(t *testing.T) {
	s, _ := market(t, "")
	s.Person("admin@example.com", "admin")
	admin := browserOf(t, s, "admin@example.com")

	refused := admin.post("/admin/roles/new?kind=team", "name", "访客", "description", "<b>Looks</b>", "permissions", "skill.call")
	require.Equal(t, http.StatusBadRequest, refused.StatusCode)
	require.Equal(t, []string{"skill.call"}, refused.find(`value="([a-z._]+)" checked`))
	require.Contains(t, admin.post("/admin/roles/new?kind=team", "name", "访客", "description", "<b>Looks</b>", "permissions", "team.read").HTML, "The role 访客 is made.")
	role := "/admin/roles/" + url.PathEscape("访客")
	require.Contains(t, admin.get(role).HTML, "&lt;b&gt;Looks")
	require.NotContains(t, admin.get("/admin/roles/owner").HTML, `type="checkbox" name="permissions"`)

	s.Person("guest@example.com", "")
	require.Contains(t, admin.get("/teams/maker/members").HTML, `<option value="访客"`)
	admin.post("/teams/maker/members/role", "email", "guest@example.com", "role", "访客")
	guest := browserOf(t, s, "guest@example.com")
	require.Contains(t, guest.crawl(), "/teams/maker/members")
	links := guest.get("/teams/maker/secrets").find(`href="(/why[^"]*)"`)
	require.Equal(t, []string{"/why?action=secrets.manage&team=maker"}, links)
	require.Contains(t, guest.get(links[0]).HTML, "No rule gives secrets.manage to 访客.")
	require.Contains(t, admin.post(role+"/delete?kind=team", "replacement", "maintainer").HTML, "is deleted")
	require.Contains(t, guest.get(links[0]).HTML, "team:maintainer may secrets.manage")

	admin.post("/admin/roles/new?kind=named", "name", "designer")
	require.Contains(t, admin.post("/admin/roles/designer/holders", "who", "nobody").HTML, `value="nobody"`)
	revoke := admin.post("/admin/roles/designer/holders", "who", "buyer").find(`action="([^"]*/revoke)"`)
	require.Contains(t, admin.post(revoke[0]).HTML, "Nobody holds this role")

	admin.post("/admin/roles/classifications?q=buyer", "team", "buyer", "allowed", "public")
	require.Equal(t, []string{"public"}, admin.get("/admin/roles/classifications?q=buyer").find(`name="allowed" value="(\w+)" checked`))
	require.Contains(t, admin.get("/why?who=buyer/agent+of+buyer&skill=echo").HTML, "internal data, which your team may not use")
}
