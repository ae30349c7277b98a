package web_test

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
	"skillyard/static"
	"skillyard/views/ui"
)

const uploadedPage = "<!doctype html><script>document.title = 'uploaded'</script>"

func stayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

func TestEveryKindOfReplyIsGuarded(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	var archive bytes.Buffer
	files := zip.NewWriter(&archive)
	require.NoError(t, files.AddFS(fstest.MapFS{
		"SKILL.md":  {Data: []byte("---\nname: guide\ndescription: How to write a release note for customers.\n---\nWrite plainly.\n")},
		"page.html": {Data: []byte(uploadedPage)},
	}))
	require.NoError(t, files.Close())
	s.Post("/teams/maker/skills", servertest.Form{"bundle": archive.Bytes()}).Want(http.StatusCreated)
	feed := strings.TrimPrefix(s.Post("/teams/maker/feed-tokens", servertest.Object{"name": "f"}).Want(http.StatusCreated).At("url"), s.URL)
	version := s.Get("/skills/guide").At("version")
	s.Person("admin@example.com", "admin")
	b := browserOf(t, s, "admin@example.com")
	b.client.CheckRedirect = stayPut
	b.header.Set("Authorization", "Bearer "+servertest.AdminToken)

	const portalPage, data, download, asset = "page", "data", "download", "asset"
	replies := []struct {
		method, path string
		status       int
		kind         string
	}{
		{"GET", "/skills/guide", 200, portalPage},
		{"GET", "/nowhere", 404, portalPage},
		{"POST", "/account", 403, portalPage},
		{"GET", "/api/v1/skills", 200, data},
		{"GET", "/api/v1/nowhere", 404, data},
		{"POST", "/api/v1/skills/guide/invoke", 400, data},
		{"GET", "/mcp", 405, data},
		{"GET", "/openapi.json", 200, data},
		{"GET", "/metrics", 200, data},
		{"GET", "/healthz", 200, data},
		{"GET", feed + "/.well-known/skills/index.json", 200, data},
		{"GET", feed + "/.well-known/skills/guide/page.html", 200, download},
		{"GET", feed + "/.well-known/agent-skills/guide.zip", 200, download},
		{"GET", "/api/v1/skills/guide/versions/" + version + "/bundle", 200, download},
		{"GET", "/skills/guide/files?version=" + version, 200, download},
		{"GET", "/api/v1/billing/export?format=csv", 200, download},
		{"GET", "/billing/export?format=csv", 200, download},
		{"GET", static.Styles.URL, 200, asset},
	}
	for proto, strict := range map[string]string{"http": "", "https": "max-age=31536000"} {
		b.header.Set("X-Forwarded-Proto", proto)
		for _, r := range replies {
			p := b.send(r.method, r.path, nil)
			has := func(name, want string) { require.Equal(t, want, p.Header.Get(name), "%s of %s", name, r.path) }
			require.Equal(t, r.status, p.StatusCode, "%s: %.300s", r.path, p.HTML)
			has("Strict-Transport-Security", strict)
			has("X-Content-Type-Options", "nosniff")
			has("Cross-Origin-Resource-Policy", "same-origin")
			has("Access-Control-Allow-Origin", "")
			require.Equal(t, r.kind == asset, p.Header.Get("Cache-Control") != "no-store", r.path)
			require.Equal(t, r.kind == download, strings.HasPrefix(p.Header.Get("Content-Disposition"), "attachment"), r.path)
			require.Equal(t, r.kind == portalPage, strings.Contains(p.Header.Get("Content-Type"), "html"), r.path)
			if r.kind != portalPage {
				has("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
				has("Cross-Origin-Opener-Policy", "")
				continue
			}
			has("Content-Security-Policy", "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "+
				"form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
			has("X-Frame-Options", "DENY")
			has("Referrer-Policy", "same-origin")
			has("Cross-Origin-Opener-Policy", "same-origin")
			require.Contains(t, p.Header.Get("Permissions-Policy"), "camera=()")
		}
	}

	ask, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`))
	require.NoError(t, err)
	ask.Header = b.header.Clone()
	ask.Header.Set("Content-Type", "application/json")
	listed, err := b.client.Do(ask)
	require.NoError(t, err)
	require.NoError(t, listed.Body.Close())
	require.Equal(t, http.StatusOK, listed.StatusCode)
	require.Contains(t, listed.Header.Get("Content-Security-Policy"), "sandbox")
	require.Contains(t, listed.Header.Get("Cache-Control"), "no-cache")
}

func TestEveryCookieIsSecureBehindTLS(t *testing.T) {
	for name, c := range map[string]struct {
		setup  func(*servertest.Setup)
		header http.Header
	}{
		"by the public address": {func(s *servertest.Setup) { s.PublicURL = "https://skills.example.com" }, http.Header{}},
		"by a trusted proxy, for a client with a public address": {
			func(s *servertest.Setup) { s.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")} },
			http.Header{"X-Forwarded-Proto": {"https"}, "X-Forwarded-For": {"203.0.113.9"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := servertest.Start(t, c.setup)
			s.Person("someone@example.com", "")
			link := s.Post("/users/someone@example.com/password-links", nil)
			b := newBrowser(t, s)
			b.client.CheckRedirect, b.header = stayPut, c.header
			form := b.get("/sign-in")
			require.NotEmpty(t, form.Header.Get("Strict-Transport-Security"))

			b.header.Set("Sec-Fetch-Site", "same-origin")
			_, token, _ := strings.Cut(link.At("url"), "/password/")
			cookies := append(form.Cookies(), b.post("/password/"+token, "password", password).Cookies()...)
			var names []string
			for _, cookie := range cookies {
				require.True(t, cookie.Secure && cookie.HttpOnly, cookie.Name)
				names = append(names, cookie.Name)
			}
			require.Subset(t, names, []string{"skillyard_csrf", "skillyard_session", "skillyard_done"})
		})
	}
}

func TestGoingBackLeadsOnlyWithinTheSite(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Person("admin@example.com", "admin")
	b := browserOf(t, s, "admin@example.com")
	b.client.CheckRedirect = stayPut
	form := []string{"name", "helper", ui.OnceField, "one form, sent again and again"}
	require.Less(t, b.post("/teams/maker/agents", form...).StatusCode, http.StatusBadRequest)
	for from, want := range map[string]string{
		s.URL + "/teams/maker/agents?a=1": "/teams/maker/agents?a=1", "https://example.com/x": "/x",
		"https://example.com//example.org": "/", "javascript:x": "/", `/\example.com`: "/%5Cexample.com",
	} {
		b.header.Set("Referer", from)
		require.Equal(t, want, b.post("/teams/maker/agents", form...).Header.Get("Location"), from)
	}
}
