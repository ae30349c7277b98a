package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"skillyard/internal/demo"
	"skillyard/internal/servertest"
	"skillyard/static"
	"skillyard/web"
)

func TestEveryFormNeedsItsToken(t *testing.T) {
	s := servertest.Start(t)
	s.Person("admin@example.com", "admin")
	b := browserOf(t, s, "admin@example.com")

	forms := 0
	for _, route := range web.New(s.Running.App, s.Setup.Server).(*echo.Echo).Routes() {
		if route.Method != http.MethodPost || strings.HasPrefix(route.Path, "/api/") || route.Path == "/skills/register" || route.Path == "/mcp" {
			continue
		}
		// A Git host signs its requests, and a session's cookie counts for nothing there.
		if strings.HasPrefix(route.Path, "/hooks/") {
			require.Equal(t, http.StatusUnauthorized, b.send(http.MethodPost, route.Path, nil).StatusCode)
			continue
		}
		forms++
		for _, form := range []url.Values{nil, {"_csrf": {"another token"}}} {
			p := b.send(http.MethodPost, route.Path, form)
			require.Equal(t, http.StatusForbidden, p.StatusCode, route.Path)
			require.Contains(t, p.HTML, "came from another site", route.Path)
		}
	}
	require.Greater(t, forms, 20)

	b.header.Set("Sec-Fetch-Site", "cross-site")
	require.Equal(t, http.StatusForbidden, b.post("/admin/teams", "slug", "a", "name", "A").StatusCode)
	require.Empty(t, s.Get("/teams").Each("items", "slug"))
}

func TestSignInIsThrottled(t *testing.T) {
	s := servertest.Start(t)
	s.Person("someone@example.com", "")
	browserOf(t, s, "someone@example.com")

	b := newBrowser(t, s)
	for range 5 {
		p := b.post("/sign-in", "email", "someone@example.com", "password", "not the password")
		require.Equal(t, http.StatusUnauthorized, p.StatusCode)
		require.Contains(t, p.HTML, `value="someone@example.com"`)
		require.NotContains(t, p.HTML, "not the password")
	}
	p := b.post("/sign-in", "email", "someone@example.com", "password", password)
	require.Equal(t, http.StatusTooManyRequests, p.StatusCode)
	require.Contains(t, p.HTML, "Too many attempts")
	require.NotEmpty(t, p.Header.Get("Retry-After"))
}

func TestSignInLeadsOnlyWithinTheSite(t *testing.T) {
	s := servertest.Start(t)
	s.Person("someone@example.com", "")
	browserOf(t, s, "someone@example.com")

	b := newBrowser(t, s)
	b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	require.Equal(t, "/sign-in?next=%2Fskills%3Fq%3Dwords", b.get("/skills?q=words").Header.Get("Location"))
	for next, want := range map[string]string{
		"/skills?q=words": "/skills?q=words", "": "/", "https://example.com": "/", "//example.com": "/", `/\example.com`: "/", "/\t/example.com": "/",
	} {
		p := b.post("/sign-in", "email", " Someone@Example.com", "password", password, "next", next)
		require.Equal(t, want, p.Header.Get("Location"), next)
	}
}

func TestSessionCookie(t *testing.T) {
	s := servertest.Start(t)
	s.Person("someone@example.com", "")
	browserOf(t, s, "someone@example.com")

	b := newBrowser(t, s)
	b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	b.header.Set("Sec-Fetch-Site", "same-origin")
	signIn := func() *http.Cookie {
		return b.post("/sign-in", "email", "someone@example.com", "password", password).Cookies()[0]
	}
	cookie := signIn()
	require.True(t, cookie.HttpOnly)
	require.False(t, cookie.Secure)
	require.Equal(t, http.SameSiteLaxMode, cookie.SameSite)

	b.post("/sign-out")
	b.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	require.Equal(t, http.StatusSeeOther, b.get("/account").StatusCode, "the session ended on the server too")

	b.header.Set("X-Forwarded-Proto", "https")
	require.True(t, signIn().Secure)
}

func TestBadRequestsGetAPageThatSaysWhy(t *testing.T) {
	s := servertest.Start(t)
	s.Team("other")
	s.Person("someone@example.com", "")
	b := browserOf(t, s, "someone@example.com")

	for path, want := range map[string]int{
		"/no/such/page": 404, "/skills/missing": 404, "/calls/1": 404, "/join/wrong": 404, "/setup/wrong": 404,
		"/teams/other": 403, "/admin/audit": 403, "/billing/export": 403,
		"/skills?q=%00": 400, "/teams/%ff": 400, "/skills?cursor=x": 400, "/calls?day=soon": 400,
	} {
		p := b.get(path)
		require.Equal(t, want, p.StatusCode, path)
		require.Contains(t, p.HTML, "Go to the home page", path)
		require.Contains(t, p.Header.Get("Content-Security-Policy"), "default-src 'none'", path)
	}
	require.Equal(t, http.StatusRequestEntityTooLarge, b.post("/account", "name", strings.Repeat("x", 1<<20)).StatusCode)
	require.Contains(t, b.post("/account", "name", "a\x00b").HTML, "NUL byte")
	require.Contains(t, b.get("/api/v1/nothing").HTML, `"error_code"`)
	require.Contains(t, b.get(static.Styles.URL).Header.Get("Cache-Control"), "immutable")
}

func TestDemoSignInsAreOfferedOnThisMachineOnly(t *testing.T) {
	s := servertest.Start(t)
	handler := web.New(s.Running.App, s.Setup.Server, demo.SignIn{Name: "Demo Finance", Password: "the demo's password"})
	offered := func(host, from string) bool {
		r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+"/sign-in", nil), httptest.NewRecorder()
		r.RemoteAddr = from
		handler.ServeHTTP(w, r)
		return strings.Contains(w.Body.String(), "Demo Finance")
	}
	require.True(t, offered("localhost:8080", "[::1]:5000"))
	require.True(t, offered("127.0.0.1:8080", "127.0.0.1:5000"))
	require.False(t, offered("skills.example.com", "127.0.0.1:5000"))
	require.False(t, offered("localhost:8080", "192.0.2.1:5000"))
}
