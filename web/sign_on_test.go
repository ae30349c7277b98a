package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

type signOnSite struct {
	*st.Server
	t        *testing.T
	provider *openidtest.Provider
	clock    *clock.Manual
}

// startSignOn has a team, maker, and maps the groups admins, leads and staff.
func startSignOn(t *testing.T, changes ...func(*st.Setup)) signOnSite {
	now := clock.At(time.Now())
	server := st.Start(t, append(changes, func(s *st.Setup) { s.Clock = now })...)
	s := signOnSite{server, t, openidtest.Start(t, server.URL+"/sign-in/callback"), now}
	s.setUp(nil).Want(http.StatusOK)
	s.Team("maker")
	for _, m := range [][3]string{{"admins", "", "admin"}, {"leads", "maker", "owner"}, {"staff", "maker", "member"}} {
		s.Post("/sign-on/mappings", st.Object{"group": m[0], "team": m[1], "role": m[2]}).Want(http.StatusCreated)
	}
	return s
}

func (s signOnSite) setUp(changes st.Object) *st.Reply {
	settings := st.Object{"name": "Test ID", "issuer": s.provider.Issuer, "client_id": openidtest.ClientID, "client_secret": openidtest.Secret}
	for name, value := range changes {
		if settings[name] = value; value == nil {
			delete(settings, name)
		}
	}
	return s.Do(http.MethodPut, "/sign-on", settings)
}

func (s signOnSite) setPasswords(on bool) *st.Reply {
	return s.Do(http.MethodPut, "/sign-on/passwords", st.Object{"passwords": on})
}

// toProviderAndBack signs in at the provider, and returns the address that it sends the browser back to.
func (b *browser) toProviderAndBack(subject, next string) string {
	b.t.Helper()
	login := b.get("/sign-in/start?next=" + url.QueryEscape(next))
	require.Contains(b.t, login.Request.URL.Path, "/login/", login.HTML)
	stopping := *b.client
	stopping.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
		if r.URL.Path == "/sign-in/callback" {
			return http.ErrUseLastResponse
		}
		return nil
	}
	there := &browser{t: b.t, origin: "http://" + login.Request.URL.Host, client: &stopping, header: b.header}
	form := url.Values{"id": {login.Request.URL.Query().Get("authRequestID")}, "username": {subject}, "password": {openidtest.Secret}}
	return strings.TrimPrefix(there.send(http.MethodPost, "/login/username", form).Header.Get("Location"), b.origin)
}

func (b *browser) signOn(subject string) page {
	b.t.Helper()
	return b.get(b.toProviderAndBack(subject, "/account"))
}

func (b *browser) isSignedIn() bool { return b.get("/account").Request.URL.Path == "/account" }

// arrive signs in subject@example.com, who is in these groups now, with a new browser.
func (s signOnSite) arrive(subject string, groups ...string) *browser {
	s.t.Helper()
	s.provider.Put(openidtest.Person{Subject: subject, Email: subject + "@example.com", Groups: groups})
	b := newBrowser(s.t, s.Server)
	landed := b.signOn(subject)
	require.Equal(s.t, "/account", landed.Request.URL.Path, landed.find(`(?s)role="alert">(.*?)</div>`))
	return b
}

// roles is "organisation role/role in maker".
func (s signOnSite) roles(subject string) string {
	inTeam, members := "", s.Get("/teams/maker/members").Want(http.StatusOK)
	for i, email := range members.Each("items", "email") {
		if email == subject+"@example.com" {
			inTeam = members.Each("items", "role")[i]
		}
	}
	return s.Get("/users?q="+subject+"@example.com").Want(http.StatusOK).At("items.0.role") + "/" + inTeam
}

func TestSignOnGivesAndTakesMappedRolesButNotThoseGivenByHand(t *testing.T) {
	s := startSignOn(t)
	byHand := func(role string) {
		s.Do(http.MethodPut, "/teams/maker/members/one@example.com", st.Object{"role": role}).Want(http.StatusOK)
	}
	s.arrive("lead", "leads")
	step := func(want string, groups ...string) {
		t.Helper()
		s.arrive("one", groups...)
		require.Equal(t, want, s.roles("one"), "in %v", groups)
	}
	step("admin/owner", "staff", "admins", "leads", "unmapped")
	step("/member", "staff")
	step("/")
	byHand("maintainer")
	step("/maintainer", "staff")
	step("/owner", "leads")
	step("/maintainer")
	step("/owner", "leads")
	byHand("member")
	step("/member")

	s.Do(http.MethodPut, "/users/one@example.com/role", st.Object{"role": "auditor"}).Want(http.StatusOK)
	earlier := s.arrive("one", "admins")
	require.Equal(t, http.StatusOK, earlier.get("/admin/sign-on").StatusCode)
	s.Do(http.MethodDelete, "/sign-on/mappings/"+s.Get("/sign-on/mappings").At("items.0.id"), nil).Want(http.StatusNoContent)
	step("auditor/member", "admins")
	require.Equal(t, http.StatusForbidden, earlier.get("/admin/sign-on").StatusCode, "other browsers lose the role too")
}

func TestSignOnLeavesTheLastAdministratorAndOwner(t *testing.T) {
	s := startSignOn(t)
	s.arrive("one", "admins", "leads")
	s.Client = s.As(s.Post("/users/one@example.com/tokens", st.Object{"name": "t"}).Want(http.StatusCreated).At("token"))
	s.Do(http.MethodPut, "/users/operator@skillyard.invalid/role", st.Object{"role": ""}).Want(http.StatusOK)
	s.arrive("one")
	require.Equal(t, "admin/owner", s.roles("one"))

	s.arrive("two", "admins", "leads")
	s.Client = s.As(s.Post("/users/two@example.com/tokens", st.Object{"name": "t"}).Want(http.StatusCreated).At("token"))
	s.arrive("one")
	require.Equal(t, "/", s.roles("one"))
}

func TestSignOnTiesVerifiedPeopleToTheirSubject(t *testing.T) {
	s := startSignOn(t)
	refused := func(person openidtest.Person, why string) {
		t.Helper()
		s.provider.Put(person)
		b := newBrowser(t, s.Server)
		require.Contains(t, b.signOn(person.Subject).HTML, why)
		require.False(t, b.isSignedIn())
	}
	refused(openidtest.Person{Subject: "u", Email: "u@example.com", Unverified: true, Groups: []string{"admins"}}, "has not verified your mail address")
	refused(openidtest.Person{Subject: "o", Email: "operator@skillyard.invalid"}, "belongs to someone else")
	refused(openidtest.Person{Subject: "guest", Email: "guest@example.com"}, "is in no group that gets one")
	s.setUp(st.Object{"open_to_all": true, "client_secret": nil}).Want(http.StatusOK)
	s.arrive("guest")

	s.provider.Put(openidtest.Person{Subject: "guest", Email: "renamed@example.com"})
	b := newBrowser(t, s.Server)
	require.Contains(t, b.signOn("guest").HTML, "guest@example.com")
	s.clock.Advance(12 * time.Hour)
	require.False(t, b.isSignedIn())
	s.clock.Set(time.Now())

	refused(openidtest.Person{Subject: "heir", Email: "Guest@example.com"}, "belongs to someone else")
	s.Do(http.MethodDelete, "/sign-on/people/guest@example.com", nil).Want(http.StatusNoContent)
	require.Contains(t, newBrowser(t, s.Server).signOn("heir").HTML, "guest@example.com")

	require.NoError(t, s.Running.App.DB.Read(t.Context()).Exec("UPDATE users SET deactivated_at = now() WHERE email = 'guest@example.com'").Error)
	refused(openidtest.Person{Subject: "heir", Email: "guest@example.com"}, "deactivated")
}

func TestSignOnAsksOnceForThePasswordOfAnAccountThatHasOne(t *testing.T) {
	s := startSignOn(t)
	token := s.Person("one@example.com", "")
	browserOf(t, s.Server, "one@example.com")
	s.provider.Put(openidtest.Person{Subject: "one", Email: "one@example.com", Groups: []string{"admins"}})
	b := newBrowser(t, s.Server)
	require.Contains(t, b.signOn("one").HTML, "Sign in with its password this once")
	require.Equal(t, "/", s.roles("one"))

	require.Contains(t, b.post("/sign-in", "email", "one@example.com", "password", password, "proving", "true").HTML, "Continue with Test ID")
	b.signOn("one")
	require.Equal(t, "admin/", s.roles("one"))
	s.arrive("one", "admins")
	token.Get("/me").Want(http.StatusOK)
}

func TestSignOnEndsOnlyInTheBrowserThatBeganItOnAnyReplica(t *testing.T) {
	s := startSignOn(t, func(setup *st.Setup) { setup.SecretKey = []string{strings.Repeat("A", 43) + "="} })
	s.provider.Put(openidtest.Person{Subject: "one", Email: "one@example.com", Groups: []string{"staff"}})
	const stale = "began in another browser"
	b, other := newBrowser(t, s.Server), newBrowser(t, s.Server)
	back := b.toProviderAndBack("one", "//elsewhere.invalid")
	require.Contains(t, other.get(back).HTML, stale)
	own := other.toProviderAndBack("one", "/")
	require.Contains(t, other.get(back).HTML, stale)

	// Another sign-in's code does not fit this one's PKCE verifier.
	code := func(address string) string {
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		return url.QueryEscape(parsed.Query().Get("code"))
	}
	require.Contains(t, other.get(strings.Replace(own, code(own), code(back), 1)).HTML, "it refused the code")
	require.Contains(t, other.get(own+"&error=access_denied").HTML, "did not sign you in (access_denied)")
	s.clock.Advance(15 * time.Minute)
	require.Contains(t, other.get(own).HTML, stale)
	require.False(t, other.isSignedIn())
	s.clock.Set(time.Now())

	b.origin = s.Replica().URL
	require.Equal(t, b.origin+"/", b.get(back).Request.URL.String())
	require.True(t, b.isSignedIn())
	require.Contains(t, b.get(back).HTML, stale)
}

func TestSignOnChecksTheIssuerAndKeepsItsSecret(t *testing.T) {
	s := startSignOn(t)
	for issuer, why := range map[string]string{
		"login.example.com":                "is not an address",
		"ftp://localhost":                  "must start with https://",
		s.provider.Issuer + "/":            "calls itself " + s.provider.Issuer + ",",
		st.Upstream(t, http.NotFound):      "404 Not Found",
		openidtest.Start(t).Issuer + "/.a": "404 Not Found",
	} {
		require.Contains(t, s.setUp(st.Object{"issuer": issuer}).Want(http.StatusBadRequest).At("error_message"), why)
	}
	require.Contains(t, s.setUp(st.Object{"issuer": openidtest.Start(t).Issuer, "client_secret": nil}).Want(http.StatusBadRequest).Body, "never sent to another issuer")
	s.setUp(st.Object{"audience": openidtest.ClientID}).Want(http.StatusBadRequest)
	s.setUp(st.Object{"issuer": " " + s.provider.Issuer + "/.well-known/openid-configuration\n"}).Want(http.StatusOK)
	for _, mapping := range []st.Object{{"role": "owner"}, {"role": "admin", "team": "maker"}, {"role": "wizard"}, {"role": "owner", "team": "none"}} {
		mapping["group"] = "g"
		s.Post("/sign-on/mappings", mapping).Want(http.StatusBadRequest)
	}
	s.Post("/sign-on/mappings", st.Object{"group": "admins", "role": "auditor"}).Want(http.StatusConflict)

	admin := s.arrive("one", "admins")
	for _, shown := range []string{s.Get("/sign-on").Body, admin.get("/admin/sign-on").HTML, admin.get("/admin/audit").HTML} {
		require.Contains(t, shown, s.provider.Issuer)
		require.NotContains(t, shown, openidtest.Secret)
	}
	s.setUp(st.Object{"client_secret": "mistyped"}).Want(http.StatusOK)
	require.Contains(t, newBrowser(t, s.Server).signOn("one").HTML, "client id or secret")

	guarded := st.Start(t, func(setup *st.Setup) { setup.AllowEgress = nil })
	settings := st.Object{"issuer": strings.Replace(s.provider.Issuer, "localhost", "127.0.0.1", 1), "client_id": "c"}
	require.Contains(t, guarded.Do(http.MethodPut, "/sign-on", settings).Want(http.StatusBadRequest).Body, "--allow-egress")
}

// submit is post for a site whose sign-in page has no form to take a token from.
func (b *browser) submit(path string, fields ...string) page {
	b.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	b.header.Set("Sec-Fetch-Site", "same-origin")
	defer b.header.Del("Sec-Fetch-Site")
	return b.send(http.MethodPost, path, form)
}

func TestPasswordsOffCoversEveryWayInAndLocksNobodyOut(t *testing.T) {
	s := startSignOn(t)
	token := s.Person("old@example.com", "")
	old := browserOf(t, s.Server, "old@example.com")
	link := s.Post("/users/old@example.com/password-links", nil).Want(http.StatusCreated).At("url")
	s.arrive("plain", "staff")
	s.setPasswords(false).Want(http.StatusConflict)
	s.arrive("admin", "admins")
	s.setUp(st.Object{"scopes": "groups"}).Want(http.StatusOK)
	s.setPasswords(false).Want(http.StatusConflict)
	admin := s.arrive("admin", "admins")
	s.setPasswords(false).Want(http.StatusOK)
	s.setUp(st.Object{"scopes": "groups", "client_secret": "mistyped"}).Want(http.StatusConflict)
	s.setUp(st.Object{"scopes": "groups", "name": "Test ID 2"}).Want(http.StatusOK)

	const off = "Passwords are turned off"
	b := newBrowser(t, s.Server)
	require.NotContains(t, b.get("/sign-in").HTML, `type="password"`)
	require.Contains(t, b.submit("/sign-in", "email", "old@example.com", "password", password).HTML, off)
	require.Contains(t, b.submit(strings.TrimPrefix(link, s.URL), "password", password).HTML, off)
	require.Contains(t, old.submit("/account/password", "current_password", password, "password", password+"2").HTML, off)
	require.Contains(t, b.submit("/forgot-password", "email", "old@example.com").HTML, off)
	s.Post("/users/old@example.com/password-links", nil).Want(http.StatusForbidden)
	require.NotContains(t, s.Post("/users", st.Object{"email": "made@example.com", "name": "Made"}).Want(http.StatusCreated).Body, "/password/")
	require.NotContains(t, admin.submit("/admin/people", "email", "made2@example.com", "name", "Made").HTML, s.URL+"/password/")
	s.arrive("made")

	join := strings.TrimPrefix(s.Post("/teams/maker/invitations", st.Object{"role": "maintainer"}).Want(http.StatusCreated).At("url"), s.URL)
	require.NotContains(t, b.submit(join, "email", "new@example.com", "name", "New", "password", password).HTML, `type="password"`)
	require.False(t, b.isSignedIn())
	s.provider.Put(openidtest.Person{Subject: "new", Email: "new@example.com"})
	require.Equal(t, join, b.get(b.toProviderAndBack("new", join)).Request.URL.Path)
	b.submit(join)
	require.Equal(t, "/maintainer", s.roles("new"))

	s.arrive("old")
	require.False(t, old.isSignedIn(), "whoever held the password was never shown to be this person")
	token.Get("/me").Want(http.StatusUnauthorized)

	s.Do(http.MethodDelete, "/sign-on", nil).Want(http.StatusNoContent)
	require.True(t, browserOf(t, s.Server, "old@example.com").isSignedIn())
}
