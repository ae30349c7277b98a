package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/servertest"
)

func makerAndBuyer(t *testing.T, more string) (s *servertest.Server, maker, buyer *browser) {
	s, _ = market(t, more)
	s.Member("maker", "owner")
	s.Member("buyer", "owner")
	return s, browserOf(t, s, "owner@maker.example"), browserOf(t, s, "owner@buyer.example")
}

func TestADraftIsTriedPublishedOrDiscarded(t *testing.T) {
	_, maker, buyer := makerAndBuyer(t, "")
	endpoint := "endpoints: {http: '" + servertest.Upstream(t, servertest.Echo) + "'}\n"
	save := func(name, version string) {
		spec := servertest.Spec(name, version, endpoint+"input_schema: {type: object, required: [city], properties: {city: {type: string}}}")
		require.Contains(t, maker.post("/publish?by=paste", "team", "maker", "do", "draft", "spec", spec).HTML, "Saved 1 draft")
	}
	save("echo", "1.0.1")
	save("unborn", "1.0.0")
	pages := maker.crawl()
	require.Contains(t, pages["/skills"].HTML, ">Draft<")
	require.Contains(t, pages["/skills/unborn"].HTML, "This is a draft")
	require.Contains(t, pages["/skills/echo/versions?version=draft"].HTML, "Breaking")
	require.Contains(t, maker.post("/skills/echo/try?version=draft", "team", "maker", "input", `{"city": "Oslo"}`, "key", "k").HTML, "Succeeded")
	for path, p := range buyer.crawl() {
		require.NotContains(t, p.HTML, "unborn", path)
		require.NotContains(t, p.HTML, "version=draft", path)
	}

	require.Contains(t, maker.post("/skills/echo/draft/publish").HTML, "Nothing was published")
	save("echo", "2.0.0")
	require.Contains(t, maker.post("/skills/echo/draft/publish").HTML, "published as 2.0.0")
	require.Contains(t, buyer.get("/skills/echo/versions?from=1.0.0&to=2.0.0").HTML, "input/city")
	require.Equal(t, "/skills", maker.post("/skills/unborn/draft/discard").Request.URL.Path)
}

func TestAVersionIsDeprecatedArchivedAndRestored(t *testing.T) {
	_, maker, buyer := makerAndBuyer(t, "")
	const status = "/skills/echo/status?version=1.0.0"
	require.Contains(t, maker.get(status).HTML, "This affects 1 subscriber: buyer.")
	require.Equal(t, http.StatusForbidden, buyer.get(status).StatusCode)
	require.Equal(t, []string{"date"}, maker.post(status, "status", "deprecated", "date", "2001-01-01").find(`class="field-error" id="field-(\w+)-note"`))

	date := time.Now().AddDate(1, 0, 0)
	maker.post(status, "status", "deprecated", "date", date.Format(time.DateOnly))
	require.Contains(t, buyer.get("/skills/echo").HTML, "stops answering on "+date.Format("Jan 2, 2006"))
	maker.post(status + "&status=archived")
	require.Contains(t, maker.crawl()["/skills"].HTML, ">Archived<")
	require.Contains(t, buyer.crawl()["/skills/echo/try"].HTML, "answers no calls")
	require.Contains(t, maker.post(status+"&status=active").HTML, ">Live<")
}

func TestASkillIsHandedOver(t *testing.T) {
	s, maker, buyer := makerAndBuyer(t, "")
	require.Equal(t, http.StatusForbidden, buyer.get("/skills/echo/settings").StatusCode)
	require.Contains(t, maker.get("/skills/echo/settings").HTML, `<option value="buyer"`)
	maker.post("/skills/echo/settings", "owner", "owner@maker.example")
	require.Equal(t, "owner@maker.example", s.Get("/skills/echo").At("owner"))

	require.Contains(t, maker.post("/skills/echo/settings", "team", "buyer").HTML, "On offer to buyer")
	require.NotContains(t, buyer.post("/skills/echo/offer/close").HTML, "offers this skill")
	maker.post("/skills/echo/settings", "team", "buyer")
	require.Contains(t, buyer.get("/skills/echo").HTML, "maker offers this skill to buyer")
	require.NotContains(t, buyer.get("/skills/echo/try").HTML, "offers this skill")
	buyer.post("/skills/echo/offer/accept")
	require.Equal(t, "owner@buyer.example", s.Get("/skills/echo").At("owner"))
	require.Equal(t, http.StatusForbidden, maker.get("/skills/echo/settings").StatusCode)
}

func TestOnlyItsTeamGetsASkillsFindingsFilesAndLoadTest(t *testing.T) {
	s, maker, buyer := makerAndBuyer(t, "examples: [{input: {}}]\nruntime_constraints: {idempotent: true}\ncompatibility: 2.1.0")
	files, err := bundle.Unzip([]byte(maker.get("/skills/echo/files").HTML))
	require.NoError(t, err)
	require.True(t, files.Has("skill.yaml"))
	require.Equal(t, http.StatusForbidden, buyer.get("/skills/echo/files").StatusCode)

	own := maker.post("/skills/echo/load-test?version=1.0.0").HTML
	other := buyer.get("/skills/echo").HTML
	for _, private := range []string{"Run a load test", "Download files", "Not run"} {
		require.Contains(t, own, private)
		require.NotContains(t, other, private)
	}
	for _, public := range []string{"Load test: p99 of", "/100", "2.1.0"} {
		require.Contains(t, other, public)
	}

	s.Publish("maker", "---\nname: advice\ndescription: Use when asked.\n---\nBe **brief**.", "").Want(http.StatusCreated)
	instructions := maker.get("/skills/advice").HTML
	require.Contains(t, instructions, "Be <strong>brief</strong>.")
	require.NotContains(t, instructions, "Run a load test")
}
