package web_test

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/servertest"
)

const password = "a password for tests"

// browser keeps cookies and runs no scripts.
type browser struct {
	t      *testing.T
	origin string
	client *http.Client
	// header is sent with each request.
	header http.Header
}

type page struct {
	*http.Response
	// HTML is the body as it was sent.
	HTML string
}

func newBrowser(t *testing.T, s *servertest.Server) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &browser{t: t, origin: s.URL, client: &http.Client{Jar: jar}, header: http.Header{"Accept": {"text/html"}}}
}

// browserOf signs in someone who has an account, by having them choose a password.
func browserOf(t *testing.T, s *servertest.Server, email string) *browser {
	t.Helper()
	token, err := s.Running.App.Accounts.NewPasswordLink(t.Context(), authz.System(), email)
	require.NoError(t, err)
	b := newBrowser(t, s)
	require.Contains(t, b.post("/password/"+token, "password", password).HTML, "Your password is set.")
	return b
}

func (b *browser) send(method, path string, form url.Values) page {
	b.t.Helper()
	r, err := http.NewRequestWithContext(b.t.Context(), method, b.origin+path, strings.NewReader(form.Encode()))
	require.NoError(b.t, err)
	r.Header = b.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := b.client.Do(r)
	require.NoError(b.t, err)
	defer func() { require.NoError(b.t, response.Body.Close()) }()
	body, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return page{response, string(body)}
}

func (b *browser) get(path string) page {
	b.t.Helper()
	return b.send(http.MethodGet, path, nil)
}

// post sends names and values in turn, with the token that this browser's forms carry.
func (b *browser) post(path string, fields ...string) page {
	b.t.Helper()
	form := url.Values{"_csrf": b.get("/sign-in").find(`name="_csrf" value="([^"]*)"`)[:1]}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.send(http.MethodPost, path, form)
}

// find returns the first group of each match, unescaped.
func (p page) find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.HTML, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// crawl opens every page that links lead to, and fails on a link that leads nowhere.
func (b *browser) crawl() map[string]page {
	b.t.Helper()
	pages := map[string]page{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		path, _, _ := strings.Cut(queue[0], "#")
		if _, seen := pages[path]; seen {
			continue
		}
		p := b.get(path)
		require.Equal(b.t, http.StatusOK, p.StatusCode, "%s is linked to", path)
		pages[path] = p
		// Months go back for ever, so a page that names one is a leaf.
		if !strings.Contains(path, "month=") {
			queue = append(queue, p.find(`<a [^>]*href="(/[^"]*)"`)...)
		}
	}
	return pages
}
