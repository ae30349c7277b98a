package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/paging"
	"skillyard/internal/servertest"
)

func TestSubscriptionForms(t *testing.T) {
	s := servertest.Start(t)
	url := servertest.Upstream(t, servertest.Echo)
	browsers := map[string]*browser{}
	for _, team := range []string{"maker", "buyer"} {
		s.Team(team)
		s.Member(team, "owner")
		browsers[team] = browserOf(t, s, "owner@"+team+".example")
	}
	maker, buyer := browsers["maker"], browsers["buyer"]
	publish := func(version string, cents int) {
		spec := fmt.Sprintf("name: echo\nversion: %s\ndescription: A skill for a test.\ncategory: Text\nbilling_metrics: {base_cost_cents: %d}\nendpoints: {http: %q}", version, cents, url)
		s.Post("/teams/maker/skills", servertest.Form{"spec": []byte(spec), "promote": "true"}).Want(http.StatusCreated)
	}
	const all, category, taken = "/teams/buyer/subscriptions", "/teams/buyer/subscriptions/1", "/teams/buyer/subscriptions/2"
	publish("1.0.0", 2)

	refused := buyer.post(all, "category", "Text", "price_ceiling", "a lot")
	require.Equal(t, http.StatusBadRequest, refused.StatusCode)
	require.Contains(t, refused.HTML, `value="a lot"`)
	require.Contains(t, buyer.post(all, "category", "Text", "price_ceiling", "0.05").HTML, "Subscribed to the category text.")

	publish("1.1.0", 3)
	buyer.post(taken+"/accept", "price", "0.025")
	require.Equal(t, "0.02", s.Get(taken).At("price"), "only the price that was shown is accepted")
	buyer.post(taken+"/accept", "price", "0.03")
	require.Equal(t, "0.03", s.Get(taken).At("price"))

	publish("2.0.0", 4)
	require.Equal(t, []string{"0.04"}, buyer.post(taken, "range", "2.x").find(`name="price" value="([^"]*)"`))
	buyer.post(taken, "range", "2.x", "price", "0.04")
	require.Equal(t, "2.x", s.Get(taken).At("range"))

	require.Contains(t, maker.post("/skills/echo/access", "visibility", "all", "approve_subscribers", "true").HTML, "Not saved yet.")
	maker.post("/skills/echo/access", "visibility", "all", "approve_subscribers", "true", "confirm", "true")
	require.Contains(t, maker.get("/").HTML, "buyer asks for echo")
	maker.post("/skills/echo/subscribers/2/approve")

	s.Do(http.MethodPatch, category, object{"price_ceiling": "0.01"}).WantError(http.StatusConflict, "CONFLICT")
	asked := buyer.post(category, "price_ceiling", "0.01")
	require.Contains(t, asked.HTML, "calls to echo.")
	require.Equal(t, []string{"0.01"}, asked.find(`name="confirm" value="([^"]*)"`))
	require.Contains(t, buyer.post(category, "price_ceiling", "0", "confirm", "0.01").HTML, "Not saved yet.")
	require.Equal(t, "active", s.Get(taken).At("status"))
	require.Contains(t, buyer.post(category, "price_ceiling", "0.01", "confirm", "0.01").HTML, "Its price is above the ceiling.")

	buyer.post(category, "price_ceiling", "0.05")
	publish("2.1.0", 9)
	require.Contains(t, buyer.get("/").HTML, "That passes your ceiling of $0.05 a call.")

	buyer.post(category + "/cancel")
	require.Equal(t, "cancelled", s.Get(category).At("status"))
	require.Contains(t, buyer.post("/skills/echo", "team", "buyer", "reason", "For refunds.").HTML, "Your request is sent.")
	maker.post("/skills/echo/subscribers/4/decline", "reason", "Not this year.")
	require.Contains(t, buyer.get("/inbox").HTML, "was declined. Not this year.")
}

func TestReleasesAndMissingSecretsArePaged(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	url := servertest.Upstream(t, servertest.Echo)
	var names []string
	for i := range paging.DefaultLimit + 1 {
		names = append(names, fmt.Sprint("KEY_", i))
		spec := fmt.Sprintf("name: echo\nversion: 1.%d.0\ndescription: A skill for a test.\nendpoints: {http: %q}", i, url)
		s.Publish("maker", spec, "").Want(http.StatusCreated)
	}
	for i, some := range [][]string{names[:25], names[25:]} {
		s.Publish("maker", servertest.HTTPSpec(fmt.Sprint("needy", i), url, "required_env_vars: ["+strings.Join(some, ", ")+"]"), "").Want(http.StatusCreated)
	}
	b := adminBrowser(t, s)
	for path, row := range map[string]string{"/skills/echo/releases": `(Change status)`, "/teams/maker/secrets": `>(Set)</a>`} {
		first := b.get(path)
		require.Len(t, first.find(row), paging.DefaultLimit, path)
		require.Len(t, b.get(first.find(`rel="next" href="([^"]*)"`)[0]).find(row), 1, path)
	}
}
