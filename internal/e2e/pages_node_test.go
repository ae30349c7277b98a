//go:build node

package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/servertest"
)

// findFaults lists what breaks WCAG 2.2 AA or is serious by axe-core's own advice, and sideways scrolling.
const findFaults = `async () => {
	const {violations} = await axe.run({preload: false, resultTypes: ["violations"], rules: {"target-size": {enabled: true}}})
	const faults = violations
		.filter(v => ["serious", "critical"].includes(v.impact) || !v.tags.includes("best-practice"))
		.map(v => v.id + " (" + v.nodes.length + "): " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary)
	const root = document.documentElement
	if (root.scrollWidth > root.clientWidth) faults.push("scrolls sideways, to " + root.scrollWidth + " px")
	return faults.join("\n")
}`

func TestNodeEveryPageIsAccessibleAndFitsAPhone(t *testing.T) {
	demo := servertest.Start(t, func(setup *servertest.Setup) { setup.Demo, setup.AdminToken = true, "" })
	var only *regexp.Regexp
	if pattern := os.Getenv("PAGES"); pattern != "" {
		only = regexp.MustCompile(pattern)
	}
	axe, err := os.ReadFile("../../.cache/node/node_modules/axe-core/axe.min.js")
	require.NoError(t, err, "run .ci/test-node")
	v := inspector{newVisitor(t, startBrowser(t), demo.URL), newCrawler(t, demo, only), string(axe)}

	_, password, err := demo.Running.App.Accounts.CreatePerson(t.Context(), authz.System(), "new@example.com", "Demo Newcomer", "")
	require.NoError(t, err)
	_, invitation, err := demo.Running.App.Teams.Invite(t.Context(), v.demoAdmin(demo), "support", "", authz.Member)
	require.NoError(t, err)
	v.tour("stranger", nil, "/sign-in", "/password/"+password, "/join/"+invitation)
	// The owner sees the fullest pages of a team, so the others add only what differs.
	for _, role := range []string{"Owner", "Admin", "Finance", "Curator", "Auditor", "Member"} {
		v.tour(role, v.signInAs("Demo "+role), "/")
	}
	v.inspectStates()
	v.inspectNewInstallation()
	require.Empty(t, v.crawler.unreached(), "No link in the demo leads to these pages, so they are not checked.")
}

// inspector checks pages in the light theme on a desk and in the dark one on a phone.
type inspector struct {
	*visitor
	crawler *crawler
	axe     string
}

func (v inspector) demoAdmin(demo *servertest.Server) authz.Actor {
	admin, err := demo.Running.App.Accounts.AuthenticateSession(v.t.Context(), v.signInAs("Demo Admin")[0].Value)
	require.NoError(v.t, err)
	return admin
}

// signInAs returns the session's cookie.
func (v inspector) signInAs(name string) (session []*http.Cookie) {
	v.open("/sign-in")
	v.follow(name)
	cookies, err := v.page.Cookies(nil)
	v.check(err, "reading cookies")
	for _, cookie := range cookies {
		if cookie.Name == "skillyard_session" {
			session = append(session, &http.Cookie{Name: cookie.Name, Value: cookie.Value})
		}
	}
	return session
}

func (v inspector) tour(who string, session []*http.Cookie, start ...string) {
	if session == nil {
		v.check(v.browser.SetCookies(nil), "signing out")
	}
	for _, address := range v.crawler.from(session, start...) {
		v.open(address)
		v.inspect(who, address)
	}
}

// inspectStates looks at what no link leads to.
func (v inspector) inspectStates() {
	v.signInAs("Demo Admin")
	v.open("/no-such-page")
	v.inspect("missing", "/no-such-page")
	v.open("/account")
	v.fill("Name", " ")
	v.follow("Create token")
	v.inspect("refused", "/account")
	v.fill("Name", "Demo laptop")
	v.follow("Create token")
	v.inspect("secret", "/account")
	v.press("Revoke")
	v.inspect("question", "/account")
}

func (v inspector) inspectNewInstallation() {
	fresh := servertest.Start(v.t, func(setup *servertest.Setup) { setup.AdminToken = "" })
	v.open(regexp.MustCompile(`http\S+/setup/\w+`).FindString(fresh.Printed))
	v.crawler.reached["/setup/:token"] = true
	v.inspect("new", "/setup")
	v.introduce("Test Admin", "admin@example.com")
	v.fill("Organisation", "Test Organisation")
	v.follow("Finish set-up")
	for _, address := range []string{"/", "/skills"} {
		v.open(fresh.URL + address)
		v.inspect("new", address)
	}
}

func (v inspector) inspect(who, address string) {
	if !v.crawler.wants(address) {
		return
	}
	_, err := proto.RuntimeEvaluate{Expression: v.axe}.Call(v.page)
	v.check(err, "loading axe-core")
	for _, look := range []struct {
		theme         string
		width, height int
	}{{"dark", 390, 844}, {"light", 1440, 900}} {
		v.resize(look.width, look.height)
		v.prefer(look.theme)
		faults, err := v.page.Timeout(patience).Eval(findFaults)
		v.check(err, "running axe-core")
		if faults.Value.Str() != "" {
			v.t.Errorf("%s (%s, %s, %d px):\n%s", address, who, look.theme, look.width, faults.Value.Str())
		}
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			v.prefer(cmp.Or(os.Getenv("THEME"), "light"))
			name := regexp.MustCompile(`\W+`).ReplaceAllString(strings.ToLower(who)+address, "-")
			v.photograph(filepath.Join(folder, fmt.Sprintf("%d-%.80s.png", look.width, strings.Trim(name, "-"))))
		}
	}
}

func (v inspector) prefer(theme string) {
	scheme := &proto.EmulationMediaFeature{Name: "prefers-color-scheme", Value: theme}
	v.check(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{scheme}}.Call(v.page), "choosing a theme")
}

func (v inspector) photograph(path string) {
	picture, err := v.page.Timeout(patience).Screenshot(true, nil)
	v.check(err, "taking a screenshot")
	require.NoError(v.t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(v.t, os.WriteFile(path, picture, 0o600))
}
