package web_test

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

func (s signOnSite) invitation() string {
	return strings.TrimPrefix(s.Post("/teams/maker/invitations", st.Object{"role": "member"}).Want(http.StatusCreated).At("url"), s.URL)
}

func TestWhoeverJoinedUnderAnothersAddressLosesTheAccountAtItsReset(t *testing.T) {
	s := startSignOn(t)
	stranger, join := newBrowser(t, s.Server), s.invitation()
	stranger.submit(join, "email", "boss@example.com", "name", "Boss", "password", "the stranger's password")
	made := stranger.submit("/account", "name", "kept", "expires_in_days", "90").find(`(syt_\w{20,})`)
	require.NotEmpty(t, made)
	kept := s.As(made[0])
	kept.Get("/me").Want(http.StatusOK)
	given := s.As(s.Post("/users/boss@example.com/tokens", st.Object{"name": "given"}).Want(http.StatusCreated).At("token"))

	s.provider.Put(openidtest.Person{Subject: "boss", Email: "boss@example.com", Groups: []string{"admins"}})
	browserOf(t, s.Server, "boss@example.com").signOn("boss")
	require.Equal(t, "admin", given.Get("/me").At("role"))
	kept.Get("/me").Want(http.StatusUnauthorized)
	require.False(t, stranger.isSignedIn())
	require.Equal(t, []string{"boss@example.com"}, s.Get("/audit?action=token.revoke_own").Each("items", "target"))
}

func TestOnlyAnAdministratorGivesAPasswordToSomeoneWhoSignsOn(t *testing.T) {
	s := startSignOn(t)
	s.Post("/roles", st.Object{"name": "desk", "kind": "org", "permissions": []string{"people.read", "people.manage", "team.read"}}).Want(http.StatusCreated)
	clerk := s.Person("clerk@example.com", "desk")
	clerk.Post("/users", st.Object{"email": "one@example.com", "name": "One"}).Want(http.StatusCreated)
	const links = "/users/one@example.com/password-links"
	early := clerk.Post(links, nil).Want(http.StatusCreated).At("url")

	s.arrive("one")
	require.Equal(t, http.StatusNotFound, newBrowser(t, s.Server).get("/password/"+path.Base(early)).StatusCode)
	require.Contains(t, clerk.Post(links, nil).Want(http.StatusForbidden).At("error_message"), "uses single sign-on")
	s.Post(links, nil).Want(http.StatusCreated)
}

func TestOneInvitationMakesOneAccountThroughTheProvider(t *testing.T) {
	s := startSignOn(t)
	join := s.invitation()
	come := func(subject string) *browser {
		s.provider.Put(openidtest.Person{Subject: subject, Email: subject + "@example.com"})
		b := newBrowser(t, s.Server)
		b.get(b.toProviderAndBack(subject, join))
		return b
	}
	first := come("first")
	require.False(t, come("second").isSignedIn())
	first.submit(join)
	require.Equal(t, "/member", s.roles("first"))
}

func TestTheReplacementOfAMappedRoleGoesWithTheGroup(t *testing.T) {
	s := startSignOn(t)
	for name, kind := range map[string]string{"reader": "org", "guest": "team", "visitor": "team"} {
		s.Post("/roles", st.Object{"name": name, "kind": kind, "permissions": []string{"team.read"}}).Want(http.StatusCreated)
	}
	s.Post("/sign-on/mappings", st.Object{"group": "guests", "role": "reader"}).Want(http.StatusCreated)
	s.Post("/sign-on/mappings", st.Object{"group": "guests", "team": "maker", "role": "guest"}).Want(http.StatusCreated)
	s.arrive("one", "guests")
	s.Person("two@example.com", "")
	s.Do(http.MethodPut, "/teams/maker/members/two@example.com", st.Object{"role": "guest"}).Want(http.StatusOK)
	s.arrive("two", "staff")

	s.Do(http.MethodDelete, "/roles/reader?replacement=auditor", nil).Want(http.StatusNoContent)
	s.Do(http.MethodDelete, "/roles/guest?replacement=visitor", nil).Want(http.StatusNoContent)
	require.Equal(t, "auditor/visitor", s.roles("one"))
	s.arrive("one")
	require.Equal(t, "/", s.roles("one"))
	s.arrive("two")
	require.Equal(t, "/visitor", s.roles("two"), "what was given by hand is replaced too")
}

func TestAnArchivedTeamsGroupsLetNobodyNewIn(t *testing.T) {
	s := startSignOn(t)
	s.arrive("old", "staff")
	s.Post("/teams/maker/archive", nil).Want(http.StatusOK)
	s.Post("/sign-on/mappings", st.Object{"group": "more", "team": "maker", "role": "member"}).Want(http.StatusConflict)
	s.Post("/teams/maker/feed-tokens", st.Object{"name": "laptop"}).Want(http.StatusConflict)
	s.provider.Put(openidtest.Person{Subject: "new", Email: "new@example.com", Groups: []string{"staff"}})
	require.Contains(t, newBrowser(t, s.Server).signOn("new").HTML, "is in no group that gets one")
	s.arrive("old", "staff", "leads")
	require.Equal(t, "/member", s.roles("old"))
	s.arrive("old")
	require.Equal(t, "/", s.roles("old"))

	s.Post("/teams/maker/restore", nil).Want(http.StatusOK)
	s.arrive("new", "staff")
	require.Equal(t, "/member", s.roles("new"))
}

func TestAnArchivedTeamsAgentCannotUseTheProvidersTokens(t *testing.T) {
	s := startSignOn(t)
	s.Agent("maker")
	s.Post("/sign-on/agents", st.Object{"team": "maker", "agent": "agent of maker", "kind": "client_id", "value": "robot"}).Want(http.StatusCreated)
	agent := s.As(s.provider.AccessToken("robot", s.URL))
	agent.Get("/me").Want(http.StatusOK)
	s.Post("/teams/maker/archive", nil).Want(http.StatusOK)
	require.Contains(t, agent.Get("/me").Want(http.StatusForbidden).At("error_message"), "archived")
}

func TestThePasswordTabHasNoFormUntilARecoveryTurnsPasswordsOn(t *testing.T) {
	s := startSignOn(t)
	admin := s.arrive("admin", "admins")
	s.setPasswords(false).Want(http.StatusOK)
	tab := admin.get("/account/password").HTML
	require.Contains(t, tab, "You sign in with Test ID.")
	require.NotContains(t, tab, `type="password"`)

	s.provider.Stop()
	recovery, err := s.Running.App.Accounts.RecoverAdmin(t.Context(), "admin@example.com", false, "a test")
	require.NoError(t, err)
	b := newBrowser(t, s.Server)
	require.Contains(t, b.get("/sign-in").HTML, `type="password"`)
	require.Contains(t, b.post("/password/"+recovery.Token, "password", password).HTML, "Your password is set.")
	require.Equal(t, http.StatusOK, b.get("/admin/sign-on").StatusCode)
	require.Contains(t, b.get("/account/password").HTML, `type="password"`)
}
