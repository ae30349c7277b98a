package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/foreign/mcptools/mcptest"
	"skillyard/internal/servertest"
)

func TestAServerIsImportedAndUpdatedWithoutAScript(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Member("maker", "owner")
	s.Publish("maker", servertest.HTTPSpec("search", servertest.Upstream(t, servertest.Echo), ""), "").Want(http.StatusCreated)
	b := browserOf(t, s, "owner@maker.example")
	server := mcptest.Start(t, mcptest.Tool("search", "<b>Finds.</b>", ""), mcptest.Tool("a+b c", "Adds.", ""), mcptest.Tool("unwanted", "Left.", ""), `{}`)
	const path = "/teams/maker/imports/1"
	finished := func(p page) page {
		require.Eventually(t, func() bool {
			if p.Header.Get("Refresh") == "" {
				return true
			}
			require.Regexp(t, `\d of \d</strong> done`, p.HTML)
			p = b.get(path + "?show=imported")
			return false
		}, time.Minute, 50*time.Millisecond)
		return p
	}

	require.Contains(t, b.post("/publish/mcp", "team", "maker", "mcp_url", "typed words").HTML, `value="typed words"`)
	require.Contains(t, b.post("/publish/openapi", "team", "maker").HTML, "Choose a document")
	preview := b.post("/publish/mcp", "team", "maker", "mcp_url", server.URL)
	for _, shown := range []string{"maker_search", "The name search is taken", "a_b_c", "Its name is mended", "&lt;b&gt;Finds."} {
		require.Contains(t, preview.HTML, shown)
	}
	require.Contains(t, b.get(path+"?show=skipped").HTML, "It has no name.")
	keys := preview.find(`name="keys" value="([^"]*)" checked`)
	require.Len(t, keys, 3)
	require.Empty(t, b.get(path+"?tick=none").find(`name="keys" value="([^"]*)" checked`))
	require.Contains(t, b.post(path, "price", "1").HTML, "Pick at least one")
	require.Equal(t, keys[1:2], b.post(path, "keys", keys[1], "price", "free").find(`name="keys" value="([^"]*)" checked`))

	finished(b.post(path, "keys", keys[1], "price", "0.02", "category", "sums"))
	require.Contains(t, finished(b.post(path, "keys", keys[0], "prefix", "web")).HTML, `href="/skills/web_search"`)
	require.Contains(t, s.Get("/skills/a_b_c").At("price"), "0.02")
	s.Get("/skills/unwanted").Want(http.StatusNotFound)

	server.List(mcptest.Tool("a+b c", "Adds.", `"c": {"type": "number"}`))
	require.Regexp(t, `Publish\s+1\.1\.0`, b.post(path+"/read").HTML)
	require.Contains(t, b.get(path+"?show=vanished").HTML, "No longer listed")
	require.Contains(t, b.get("/teams/maker/imports").HTML, "1 vanished")
	require.Contains(t, b.get("/alerts").HTML, "no longer lists its tool")
	finished(b.post(path, "all", "changed", "promote", "true"))
	require.Equal(t, "1.1.0", s.Get("/skills/a_b_c").At("version"))
	require.Contains(t, b.post(path+"/unwatch").HTML, "Read hourly")

	b.post("/publish/mcp", "team", "maker", "mcp_url", mcptest.Start(t, mcptest.Numbered(201)...).URL)
	require.Contains(t, b.get("/teams/maker/imports/2").HTML, "Publish all 201")
	require.Contains(t, b.post("/teams/maker/imports/2/discard").HTML, "The preview is discarded.")
	b.crawl()
}
