//go:build node

package e2e_test

import (
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
	"skillyard/web"
)

// Pages of one route with the same query parameters are alike. These bound how many of them are opened:
// by the first person to get there, by each later one, and in all if there are parameters, since filters multiply.
const firstLimit, laterLimit, filteredLimit = 16, 5, 2

var (
	linkPattern   = regexp.MustCompile(`<(?:a [^>]*href|form [^>]*action|[^>]* data-refresh)="(/[^"#]*)`)
	markupPattern = regexp.MustCompile(`<[a-z0-9]+(?: (?:class|type|role)="[^"]*")?`)
)

// crawler follows the portal's links, and picks the pages that are worth a browser's time.
type crawler struct {
	t      *testing.T
	origin string
	router *echo.Echo
	// only, if set, picks just the addresses that match.
	only *regexp.Regexp
	// reached has each of the portal's pages, by route.
	reached map[string]bool
	// opened counts the pages of each kind that earlier people opened.
	opened map[string]int
	// seen is the routes and the kinds of element in the pages picked so far.
	seen map[string]bool
}

func newCrawler(t *testing.T, s *servertest.Server, only *regexp.Regexp) *crawler {
	router, ok := web.New(s.Running.App, s.Setup.Server).(*echo.Echo)
	require.True(t, ok)
	c := &crawler{t: t, origin: s.URL, router: router, only: only, reached: map[string]bool{}, opened: map[string]int{}, seen: map[string]bool{}}
	for _, route := range router.Routes() {
		if route.Name == web.PageRoute {
			c.reached[route.Path] = false
		}
	}
	return c
}

func (c *crawler) routeOf(address *url.URL) string {
	context := c.router.NewContext(nil, nil)
	c.router.Router().Find(http.MethodGet, address.Path, context)
	return context.Path()
}

// from opens what links lead to, and returns the pages that have a route or a kind of element that no earlier one had.
func (c *crawler) from(cookies []*http.Cookie, queue ...string) (picked []string) {
	linkedFrom, alike := map[string]string{}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		here := queue[0]
		address, err := url.Parse(here)
		require.NoError(c.t, err)
		route := c.routeOf(address)
		kind := route + "?" + strings.Join(slices.Sorted(maps.Keys(address.Query())), "&")
		if _, ours := c.reached[route]; !ours || !c.hasRoom(kind, alike[kind]) {
			continue
		}
		c.reached[route] = true
		alike[kind]++
		page, isPage := c.get(cookies, here, linkedFrom[here])
		if !isPage {
			// A download, or a part that is checked within its page. One of a kind is enough for each person.
			alike[kind] = firstLimit
			continue
		}
		if c.wants(here) && c.isNew(route, page) {
			picked = append(picked, here)
		}
		for _, link := range linkPattern.FindAllStringSubmatch(page, -1) {
			if to := html.UnescapeString(link[1]); linkedFrom[to] == "" && to != "/" {
				linkedFrom[to], queue = here, append(queue, to)
			}
		}
	}
	for kind, count := range alike {
		c.opened[kind] += count
	}
	return picked
}

func (c *crawler) hasRoom(kind string, opened int) bool {
	switch {
	case !strings.HasSuffix(kind, "?"):
		return c.opened[kind]+opened < filteredLimit
	case c.opened[kind] > 0:
		return opened < laterLimit
	default:
		return opened < firstLimit
	}
}

func (c *crawler) wants(address string) bool { return c.only == nil || c.only.MatchString(address) }

func (c *crawler) isNew(route, page string) bool {
	before := len(c.seen)
	for _, feature := range append(markupPattern.FindAllString(page, -1), route) {
		c.seen[feature] = true
	}
	return len(c.seen) > before
}

func (c *crawler) get(cookies []*http.Cookie, address, linkedFrom string) (body string, isPage bool) {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.origin+address, nil)
	require.NoError(c.t, err)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer func() { require.NoError(c.t, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		c.t.Errorf("%s links to %s, which answers %s", linkedFrom, address, response.Status)
	}
	content, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return string(content), strings.HasPrefix(string(content), "<!doctype html>")
}

func (c *crawler) unreached() (routes []string) {
	for route, reached := range c.reached {
		if !reached {
			routes = append(routes, route)
		}
	}
	return routes
}
