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

// alikeLimit bounds the pages that one person opens of a route with the same query parameters.
const alikeLimit = 16

var (
	linkPattern   = regexp.MustCompile(`<a [^>]*href="(/[^"#]*)|<form [^>]*action="(/[^"#]*)[^>]*>`)
	markupPattern = regexp.MustCompile(`<[a-z0-9]+(?: (?:class|type|role)="[^"]*")?`)
)

// crawler follows the portal's links, and picks the pages that are worth a browser's time.
type crawler struct {
	t      *testing.T
	origin string
	router *echo.Echo
	// only, if set, picks just the addresses that match.
	only    *regexp.Regexp
	reached map[string]bool
	// seen is the routes and the kinds of element in the pages picked so far.
	seen map[string]bool
}

func newCrawler(t *testing.T, s *servertest.Server, only *regexp.Regexp) *crawler {
	router, ok := web.New(s.Running.App, s.Setup.Server).(*echo.Echo)
	require.True(t, ok)
	return &crawler{t: t, origin: s.URL, router: router, only: only, reached: map[string]bool{}, seen: map[string]bool{}}
}

func (c *crawler) routeOf(address *url.URL) string {
	context := c.router.NewContext(nil, nil)
	c.router.Router().Find(http.MethodGet, address.Path, context)
	return context.Path()
}

// from opens what links lead to, and returns the pages that have a route or a kind of element that no earlier one had.
func (c *crawler) from(cookies []*http.Cookie, queue ...string) (picked []string) {
	opened, alike := map[string]bool{}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		address, err := url.Parse(queue[0])
		require.NoError(c.t, err)
		route, parameters := c.routeOf(address), slices.Sorted(maps.Keys(address.Query()))
		kind := route + "?" + strings.Join(parameters, "&")
		// Filters multiply, and show little that is new.
		if opened[queue[0]] || alike[kind] >= alikeLimit/(1+7*min(len(parameters), 2)) {
			continue
		}
		opened[queue[0]], c.reached[route] = true, true
		alike[kind]++
		page := c.get(cookies, queue[0])
		if page != "" && c.wants(queue[0]) && c.isNew(route, page) {
			picked = append(picked, queue[0])
		}
		for _, link := range linkPattern.FindAllStringSubmatch(page, -1) {
			if !strings.Contains(link[0], `method="post"`) {
				queue = append(queue, html.UnescapeString(link[1]+link[2]))
			}
		}
	}
	return picked
}

func (c *crawler) wants(address string) bool { return c.only == nil || c.only.MatchString(address) }

func (c *crawler) isNew(route, page string) bool {
	before := len(c.seen)
	for _, feature := range append(markupPattern.FindAllString(page, -1), route) {
		c.seen[feature] = true
	}
	return len(c.seen) > before
}

// get is empty for a download.
func (c *crawler) get(cookies []*http.Cookie, address string) string {
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, c.origin+address, nil)
	require.NoError(c.t, err)
	for _, cookie := range cookies {
		request.AddCookie(cookie)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	defer func() { require.NoError(c.t, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		c.t.Errorf("%s is linked to, and answers %s", address, response.Status)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return ""
	}
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return string(body)
}

func (c *crawler) unreached() (routes []string) {
	for _, route := range c.router.Routes() {
		if route.Name == web.PageRoute && !c.reached[route.Path] {
			routes = append(routes, route.Path)
		}
	}
	return routes
}
