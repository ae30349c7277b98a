package e2e

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/authz"
	"skillyard/web"
)

const trialPassword = "a password for tests"

var idPattern = regexp.MustCompile(`[0-9a-f-]{36}|\d+`)

// textVisitor keeps cookies and runs no scripts.
type textVisitor struct {
	trial  *textTrial
	client *http.Client
}

type openedPage struct {
	status int
	header http.Header
	body   string
}

func (tr *textTrial) stranger() *textVisitor {
	jar, err := cookiejar.New(nil)
	require.NoError(tr.t, err)
	return &textVisitor{tr, &http.Client{Jar: jar, Transport: tr.server.HTTP.Transport}}
}

func (tr *textTrial) visitor(address string) *textVisitor {
	token, err := tr.server.Running.App.Accounts.NewPasswordLink(tr.t.Context(), authz.System(), address)
	require.NoError(tr.t, err)
	v := tr.stranger()
	v.submit("/password/"+token, url.Values{"password": {trialPassword + "!"}})
	return v
}

// open gets an address, or posts a form to it.
func (v *textVisitor) open(address string, form url.Values) (page openedPage) {
	t, method := v.trial.t, http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, v.trial.server.URL+address, strings.NewReader(form.Encode()))
	if !assert.NoError(t, err) {
		return page
	}
	request.Header = http.Header{"Accept": {"text/html"}, "Content-Type": {"application/x-www-form-urlencoded"}, "User-Agent": {oneLine("browser")}}
	response, err := v.client.Do(request)
	if !assert.NoError(t, err) {
		return page
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	assert.NoError(t, err)
	v.trial.checkHeader(address, response.Header)
	return openedPage{response.StatusCode, response.Header, string(body)}
}

var csrfField = regexp.MustCompile(`name="_csrf" value="([^"]*)"`)

func (v *textVisitor) submit(address string, form url.Values) {
	form["_csrf"] = csrfField.FindStringSubmatch(v.open(address, nil).body)[1:]
	page := v.open(address, form)
	require.Equal(v.trial.t, http.StatusOK, page.status, page.body)
}

// crawl opens what links lead to, if their address holds some word, and fills in each form that searches or filters.
func (tr *textTrial) crawl(v *textVisitor, word string, addresses ...string) {
	known, alike := map[string]bool{}, map[string]int{}
	for len(addresses) > 0 {
		var group errgroup.Group
		group.SetLimit(4)
		found := make([][]string, len(addresses))
		for i, address := range addresses {
			group.Go(func() error { found[i] = tr.readPage(v, address); return nil })
		}
		require.NoError(tr.t, group.Wait())
		tr.opened, addresses = append(tr.opened, addresses...), nil
		for _, link := range slices.Concat(found...) {
			kind, limit := kindOfLink(link)
			if !known[link] && alike[kind] < limit && strings.Contains(link, word) {
				known[link], addresses = true, append(addresses, link)
				alike[kind]++
			}
		}
	}
}

// kindOfLink groups the addresses that differ in ids or in a query's values, and says how many of them to open.
func kindOfLink(link string) (kind string, limit int) {
	path, query, _ := strings.Cut(link, "?")
	values, _ := url.ParseQuery(query)
	kind = idPattern.ReplaceAllString(path, "") + "?" + strings.Join(slices.Sorted(maps.Keys(values)), "&")
	switch {
	case strings.Contains(query, "typed"):
		return kind + " typed", 1
	case strings.HasPrefix(path, "/admin/audit/entries/"):
		return kind, 200
	case len(values) == 0:
		return kind, 10
	case values.Has("email") || values.Has("cursor") && len(values) == 1:
		return kind, 5
	case len(values) == 1:
		return kind, 2
	case len(values) == 2 || strings.Contains(path, "export"):
		return kind, 1
	}
	return kind, 0
}

func (tr *textTrial) readPage(v *textVisitor, address string) (links []string) {
	page := v.open(address, nil)
	if typed := strings.Contains(address, "typed"); page.status != http.StatusOK && (!typed || page.status/100 != 4) {
		tr.fault(address, "answers "+http.StatusText(page.status), "")
	}
	if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
		tr.readFile("download", address, page.header.Get("Content-Type"), page.body)
		return nil
	}
	place := "page"
	if strings.HasPrefix(address, "/admin/audit") {
		place = "audit page"
	}
	here, _ := url.Parse(address)
	for _, link := range tr.readHTML(place, address, page.body) {
		to, err := here.Parse(link)
		if err != nil {
			tr.fault(address, "has a broken link", link)
		} else if to.Host == "" && to.Scheme == "" && !leavesThePortal.MatchString(to.Path) {
			links = append(links, to.RequestURI())
		}
	}
	return links
}

var leavesThePortal = regexp.MustCompile(`^/(static|api|sign-on|sign-in/)`)

// readHTML looks for what the text made besides text, and returns the addresses of links and of filled forms.
func (tr *textTrial) readHTML(place, where, source string) (links []string) {
	root, err := html.Parse(strings.NewReader(source))
	if !assert.NoError(tr.t, err) {
		return nil
	}
	var text, values strings.Builder
	for node := range root.Descendants() {
		switch {
		case node.Type == html.TextNode && node.Parent.Data != "script" && node.Parent.Data != "style":
			text.WriteString(node.Data)
		case strings.Contains(node.Data, "x-y"):
			tr.fault(where, "has an element, comment or script made of text", node.Data)
		}
		for _, a := range node.Attr {
			isAddress := slices.Contains([]string{"href", "src", "action", "formaction", "data-refresh"}, a.Key)
			switch {
			case strings.ContainsAny(a.Key, `"'<&`) || strings.Contains(a.Key, "x-y") || strings.HasPrefix(a.Key, "on"):
				tr.fault(where, "has an attribute made of text", a.Key)
			case isAddress && (strings.ContainsAny(a.Val, "\"<>\r\n") || strings.HasPrefix(a.Val, "javascript:") || a.Key == "src" && strings.Contains(a.Val, "x-y")):
				tr.fault(where, "has an address made of text", a.Val)
			case a.Key == "href" && node.Data == "a" || a.Key == "data-refresh":
				links = append(links, a.Val)
			case slices.Contains([]string{"title", "aria-label", "placeholder"}, a.Key) || a.Key == "value" && attributeOf(node, "type") != "hidden":
				values.WriteString(a.Val + "\n")
			}
		}
		if node.Type == html.ElementNode && node.Data == "form" {
			links = append(links, tr.fillForm(where, node)...)
		}
	}
	tr.read(place, where, text.String()+"\n"+values.String())
	return links
}

// unlinkedPages are reached from a one-time link, or repeat a page that is read.
var unlinkedPages = strings.Fields(`/setup/:token /password/:token /skills/:name/suggestions/:kind`)

func (tr *textTrial) checkEveryPageWasRead() {
	router, ok := web.New(tr.server.Running.App, tr.server.Setup.Server).(*echo.Echo)
	require.True(tr.t, ok)
	reached := slices.Clone(unlinkedPages)
	for _, address := range tr.opened {
		path, _, _ := strings.Cut(address, "?")
		context := router.NewContext(nil, nil)
		router.Router().Find(http.MethodGet, path, context)
		reached = append(reached, context.Path())
	}
	var missed []string
	for _, route := range router.Routes() {
		if route.Name == web.PageRoute && !slices.Contains(reached, route.Path) {
			missed = append(missed, route.Path)
		}
	}
	assert.Empty(tr.t, missed, "fill in what makes a link to these pages")
}

func attributeOf(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

var plainDisposition = regexp.MustCompile(`^(attachment; filename="?\w[\w.-]*"?)?$`)

func (tr *textTrial) checkHeader(where string, header http.Header) {
	if made := header.Get("X-Y"); made != "" {
		tr.fault(where, "has a header made of text", made)
	}
	if disposition := header.Get("Content-Disposition"); !plainDisposition.MatchString(disposition) {
		tr.fault(where, "names its file with text", disposition)
	}
}
