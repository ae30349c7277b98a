package web_test

import (
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/servertest"
)

type object = servertest.Object

// market has maker's skill "echo", which buyer's agent has called once.
func market(t *testing.T, more string) (*servertest.Server, *servertest.Client) {
	s := servertest.Start(t)
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), more), "", "1")
	agent.Invoke("echo", object{}).Want(http.StatusOK)
	return s, agent
}

func TestNobodyIsShownALinkThatTheyMayNotOpen(t *testing.T) {
	s, _ := market(t, "")
	sees := map[string]string{
		"admin": "/admin/people", "finance": "/billing", "auditor": "/admin/audit", "curator": "/admin/teams", "": "/skills/echo",
	}
	for role, path := range sees {
		email := "person." + role + "x@example.com"
		s.Person(email, role)
		require.Contains(t, browserOf(t, s, email).crawl(), path, role)
	}
	for _, seat := range [][2]string{{"maker", "owner"}, {"buyer", "maintainer"}, {"buyer", "member"}} {
		s.Member(seat[0], seat[1])
		pages := browserOf(t, s, seat[1]+"@"+seat[0]+".example").crawl()
		require.Contains(t, pages, "/teams/"+seat[0]+"/billing")
		require.NotContains(t, pages, "/billing")
		require.Equal(t, seat[1] != "member", strings.Contains(pages["/teams/"+seat[0]+"/agents"].HTML, "New agent"))
	}
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `"><marquee>字</marquee>`
	s := servertest.Start(t)
	s.Post("/teams", object{"slug": "maker", "name": markup}).Want(http.StatusCreated)
	s.Post("/users", object{"email": "admin@example.com", "name": markup, "role": "admin"}).Want(http.StatusCreated)
	s.Post("/teams/maker/grants", object{"amount": "1", "memo": markup}).Want(http.StatusCreated)
	archive, err := bundle.Files{
		"skill.yaml": []byte("name: echo\nversion: 1.0.0\ndescription: '" + markup + "'\ncategory: '" + markup + "'\ntags: ['" + markup + "']\n" +
			"endpoints: {http: '" + servertest.Upstream(t, servertest.Echo) + "'}\n" +
			"input_schema: {type: object, properties: {'" + markup + "': {type: string, description: '" + markup + "'}}}\n"),
		"README.md": []byte("## Use\n\n" + markup + " <script>1</script> [link](javascript:1) **bold**"),
	}.Zip()
	require.NoError(t, err)
	s.Post("/teams/maker/skills", servertest.Form{"bundle": archive}).Want(http.StatusCreated)
	key := s.Post("/teams/maker/agents", object{"name": markup}).Want(http.StatusCreated).At("key")
	s.As(key).Post("/skills/echo/invoke", object{"input": object{"a": markup}, "task": markup}, "Idempotency-Key", "k").Want(http.StatusOK)

	pages := browserOf(t, s, "admin@example.com").crawl()
	for path, p := range pages {
		if strings.HasPrefix(p.Header.Get("Content-Type"), "text/html") {
			require.Contains(t, p.HTML, html.EscapeString(markup), path)
			for _, unwanted := range []string{"<marquee", "<script>", "javascript:", " style="} {
				require.NotContains(t, p.HTML, unwanted, path)
			}
		}
	}
	require.Contains(t, pages["/skills/echo"].HTML, "<strong>bold</strong>")
}

func TestRefusedFormsKeepWhatWasTyped(t *testing.T) {
	s, _ := market(t, "")
	s.Person("admin@example.com", "admin")
	b := browserOf(t, s, "admin@example.com")

	for _, c := range []struct {
		path, wrong string
		fields      []string
	}{
		{"/admin/teams", "slug", []string{"name", "数据平台", "slug", "no spaces"}},
		{"/admin/people", "email", []string{"name", "Typed name", "email", "admin@example.com"}},
		{"/teams/buyer/members", "email", []string{"email", "not an address", "role", "owner"}},
		{"/billing", "amount", []string{"team", "buyer", "amount", "1,50", "memo", "Typed memo"}},
		{"/skills/echo/try", "input", []string{"input", `{"text": `}},
		{"/publish?by=paste", "", []string{"team", "maker", "do", "publish", "spec", "name: [unclosed", "code", "def typed(): pass"}},
	} {
		p := b.post(c.path, c.fields...)
		require.GreaterOrEqual(t, p.StatusCode, 400, c.path)
		for i := 1; i < len(c.fields); i += 2 {
			require.Contains(t, p.HTML, html.EscapeString(c.fields[i]), c.path)
		}
		if c.wrong == "" {
			require.Contains(t, p.HTML, "Nothing was published")
		} else {
			require.Equal(t, []string{c.wrong}, p.find(`aria-invalid="true"[^>]* name="(\w+)"`), c.path)
			require.Len(t, p.find(`class="(field-error)"`), 1, c.path)
		}
	}
}

func TestAFormSentTwiceMovesMoneyOnce(t *testing.T) {
	s, _ := market(t, "")
	s.Person("finance@example.com", "finance")
	s.Member("buyer", "member")
	finance, member := browserOf(t, s, "finance@example.com"), browserOf(t, s, "member@buyer.example")

	const key = `name="key" value="(\w+)"`
	grantKey, try := finance.get("/billing").find(key)[0], member.get("/skills/echo/try")
	require.Contains(t, try.HTML, "buyer · $0.02 per call")
	for range 2 {
		require.Contains(t, finance.post("/billing", "team", "buyer", "amount", "5", "key", grantKey).HTML, "Granted $5.00 to buyer.")
		require.Contains(t, member.post("/skills/echo/try", "team", "buyer", "input", "{}", "key", try.find(key)[0]).HTML, "Succeeded")
	}
	require.Equal(t, "5.96", s.Balance("buyer", "available"))
}

func TestHomeShowsWhatNeedsAPerson(t *testing.T) {
	s := servertest.Start(t)
	upstream := servertest.Upstream(t, servertest.Echo)
	agent := s.Market(servertest.HTTPSpec("echo", upstream, ""), "", "0.02")
	s.Member("maker", "owner")
	s.Member("buyer", "owner")
	maker, buyer := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "owner@buyer.example")

	require.NotContains(t, buyer.get("/").HTML, "Low budget")
	agent.Invoke("echo", object{}).Want(http.StatusOK)
	require.Contains(t, buyer.get("/").HTML, "Low budget")
	require.NotContains(t, maker.get("/").HTML, "Low budget")

	s.Publish("maker", servertest.HTTPSpec("payroll", upstream, "security_policy: {data_classification: confidential}"), "").Want(http.StatusCreated)
	require.Contains(t, buyer.post("/skills/payroll", "team", "buyer", "reason", "Year-end close").HTML, "waiting for approval")
	require.Contains(t, maker.get("/").HTML, "Year-end close")
	approve := maker.get("/skills/payroll/subscribers").find(`action="([^"]*/approve)"`)[0]
	require.Equal(t, http.StatusForbidden, buyer.post(approve).StatusCode)
	require.Contains(t, maker.post(approve).HTML, "is approved")

	home := buyer.get("/inbox")
	require.Contains(t, home.HTML, "payroll was approved")
	require.NotContains(t, buyer.post(home.find(`action="(/inbox/read[^"]*)"`)[0]).HTML, "Unread:")
}

func TestOwnerPromotesAndRollsBack(t *testing.T) {
	s, _ := market(t, "")
	s.Member("maker", "owner")
	b := browserOf(t, s, "owner@maker.example")
	spec := servertest.Spec("echo", "1.1.0", "endpoints: {http: '"+servertest.Upstream(t, servertest.Echo)+"'}")

	require.Contains(t, b.post("/publish?by=paste", "team", "maker", "do", "publish", "spec", strings.ReplaceAll(spec, "\n", "\r\n")).HTML, "Waiting")
	b.post("/skills/echo/releases", "version", "1.1.0", "percent", "100")
	require.Equal(t, "1.1.0", s.Get("/skills/echo").At("version"))
	require.Contains(t, b.post("/skills/echo/roll-back").HTML, "Withdrawn")
	require.Equal(t, "1.0.0", s.Get("/skills/echo").At("version"))
	require.Contains(t, b.post("/skills/echo/roll-back").HTML, "no earlier version")
}

func TestSomeoneSignedInJoinsAndLeaves(t *testing.T) {
	s, _ := market(t, "")
	s.Member("maker", "owner")
	s.Member("buyer", "member")
	owner, guest := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "member@buyer.example")

	link := owner.post("/teams/maker/members", "role", "member").find(`id="secret">http://[^/]*([^<]*)`)[0]
	require.Contains(t, guest.post(link).HTML, "You have joined maker.")
	require.Equal(t, http.StatusNotFound, guest.get(link).StatusCode)
	require.Contains(t, owner.post("/teams/maker/members/role", "email", "owner@maker.example", "role", "member").HTML, "last owner")
	owner.post("/teams/maker/members/remove?email=member%40buyer.example")
	require.Equal(t, http.StatusForbidden, guest.get("/teams/maker").StatusCode)
}

func TestSandboxOffIsShown(t *testing.T) {
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.Sandbox = "off" })
	s.Person("someone@example.com", "")
	require.Contains(t, browserOf(t, s, "someone@example.com").get("/").HTML, "The sandbox is off")
}
