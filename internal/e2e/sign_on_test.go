package e2e_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth/extauth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

func setUpProvider(t testing.TB, s *st.Server, audience string) *openidtest.Provider {
	provider := openidtest.Start(t)
	s.Do(http.MethodPut, "/sign-on", st.Object{"issuer": provider.Issuer, "client_id": openidtest.ClientID, "audience": audience}).Want(http.StatusOK)
	return provider
}

func linkAgent(s *st.Server, team, agent, kind, value string) *st.Reply {
	return s.Post("/sign-on/agents", st.Object{"team": team, "agent": agent, "kind": kind, "value": value})
}

func TestSignOnTokensStandForLinkedAgents(t *testing.T) {
	now := clock.At(time.Now())
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	provider := setUpProvider(t, s, "api://skillyard")
	s.Team("maker")
	s.Publish("maker", st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	s.Agent("maker")
	second := s.Post("/teams/maker/agents", st.Object{"name": "second"}).Want(http.StatusCreated).At("id")
	refused := func(token, why string) {
		t.Helper()
		reply := s.As(token).Get("/me").WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
		require.Contains(t, reply.At("error_message"), why)
		require.Equal(t, `Bearer resource_metadata="`+s.URL+`/.well-known/oauth-protected-resource", error="invalid_token"`, reply.Header.Get("WWW-Authenticate"))
	}

	token := provider.AccessToken("robot", s.URL)
	refused(token, `No agent is linked to the subject "service-robot" or the client id "robot"`)
	linkAgent(s, "maker", "nobody", "client_id", "robot").Want(http.StatusBadRequest)
	linkAgent(s, "maker", second, "client_id", openidtest.ClientID).Want(http.StatusBadRequest)
	link := linkAgent(s, "maker", "Agent of maker", "client_id", "robot").Want(http.StatusCreated).At("id")
	linkAgent(s, "maker", second, "client_id", "robot").Want(http.StatusConflict)
	s.As(token).Invoke("echo", st.Object{}).Want(http.StatusOK)
	s.As(token).Get("/sign-on").Want(http.StatusForbidden)
	s.As(provider.AccessToken("robot", "api://skillyard")).Get("/me").Want(http.StatusOK)

	refused(provider.AccessToken("robot", "api://payroll"), "its audience is not api://skillyard")
	refused(openidtest.Start(t).AccessToken("robot", s.URL), "could not be verified")
	refused(token[:strings.LastIndex(token, ".")+1], "could not be verified")
	now.Advance(10 * time.Minute)
	refused(token, "expired")
	refused(provider.AccessToken("robot", s.URL), "expired")
	now.Set(time.Now())

	bySubject := linkAgent(s, "maker", second, "subject", "service-robot").Want(http.StatusCreated).At("id")
	require.Equal(t, "second", s.As(token).Get("/me").At("name"))
	s.Do(http.MethodDelete, "/teams/maker/agents/"+second, nil).Want(http.StatusNoContent)
	refused(token, "revoked")
	require.Equal(t, []string{link}, s.Get("/sign-on/agents").Each("items", "id"))
	linkAgent(s, "maker", "agent of maker", "subject", "service-robot").Want(http.StatusCreated)

	provider.Stop()
	s.Do(http.MethodDelete, "/sign-on/agents/"+bySubject, nil).Want(http.StatusNoContent)
	require.Equal(t, "agent of maker", s.As(token).Get("/me").Want(http.StatusOK).At("name"), "tokens outlive the provider's outage")
	s.Do(http.MethodDelete, "/sign-on/agents/"+link, nil).Want(http.StatusNoContent)
	refused(token, "No agent is linked")
}

func TestSignOnIsFoundByAnMCPClient(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Publish("maker", st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	s.Agent("maker")

	// The SDK finds the provider by itself. It names no resource for this grant, so the provider is told a default.
	provider := setUpProvider(t, s, "")
	provider.SetDefaultResource(s.URL + "/mcp")
	linkAgent(s, "maker", "agent of maker", "client_id", "robot").Want(http.StatusCreated)
	handler, err := extauth.NewClientCredentialsHandler(&extauth.ClientCredentialsHandlerConfig{
		Credentials: &oauthex.ClientCredentials{ClientID: "robot", ClientSecretAuth: &oauthex.ClientSecretAuth{ClientSecret: openidtest.Secret}},
	})
	require.NoError(t, err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).
		Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: s.URL + "/mcp", OAuthHandler: handler}, nil)
	require.NoError(t, err)
	defer func() { require.NoError(t, session.Close()) }()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "echo", Arguments: st.Object{}})
	require.NoError(t, err)
	require.False(t, result.IsError)
}

func TestSignOnInABrowser(t *testing.T) {
	s := st.Start(t)
	provider := openidtest.Start(t, s.URL+"/sign-in/callback")
	provider.Put(openidtest.Person{Subject: "admin", Email: "admin@example.com"})
	provider.Put(openidtest.Person{Subject: "staff", Email: "staff@example.com", Groups: []string{"Staff"}})
	s.Team("maker")
	s.Person("admin@example.com", "admin")
	browser := startBrowser(t)
	signInAtProvider := func(v *visitor, subject string) {
		v.check(v.page.MustElement("#username").Input(subject), "typing the name")
		v.check(v.page.MustElement("#password").Input(openidtest.Secret), "typing the password")
		v.follow("Login")
	}

	admin := newVisitor(t, browser, s.URL)
	admin.open(s.Post("/users/admin@example.com/password-links", nil).Want(http.StatusCreated).At("url"))
	admin.fill("Password", "a password for tests")
	admin.follow("Save and sign in")
	admin.open("/admin/settings")
	admin.follow("Open single sign-on")
	admin.fill("Issuer", provider.Issuer)
	admin.fill("Client id", openidtest.ClientID)
	admin.fill("Client secret", openidtest.Secret)
	admin.fill("Name on the sign-in page", "Test ID")
	admin.follow("Check and save")
	admin.follow("Try signing in")
	signInAtProvider(admin, "admin")
	admin.press("Turn passwords off")
	admin.follow("Turn passwords off")
	admin.sees("Passwords are off.")
	admin.follow("Groups")
	admin.fill("Group", "Staff")
	admin.fill("Team", "maker")
	admin.follow("Add mapping")

	staff := newVisitor(t, browser, s.URL)
	staff.open("/teams/maker/members")
	staff.follow("Continue with Test ID")
	signInAtProvider(staff, "staff")
	staff.until(`location.pathname === "/teams/maker/members"`)
	staff.sees("staff@example.com")
}

func BenchmarkSignOnToken(b *testing.B) {
	s := st.Start(b)
	provider := setUpProvider(b, s, "")
	s.Team("maker")
	key := s.Agent("maker").Token
	linkAgent(s, "maker", "agent of maker", "client_id", "robot").Want(http.StatusCreated)
	for name, secret := range map[string]string{"key": key, "token": provider.AccessToken("robot", s.URL)} {
		b.Run(name, func(b *testing.B) {
			// The first check fetches the provider's keys.
			s.As(secret).Get("/me").Want(http.StatusOK)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := s.Running.App.AuthenticateBearer(b.Context(), secret); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
