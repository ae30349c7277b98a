package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestAMaintainerLinksAnOutsideToolOnItsPage(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Member("maker", "maintainer")
	b := browserOf(t, s, "maintainer@maker.example")
	require.Contains(t, b.get("/adoption").HTML, "No skills yet")
	require.Contains(t, b.get("/adoption/tools").HTML, "No outside tools reported")

	s.Publish("maker", st.HTTPSpec("geo_code", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	s.Agent("maker").Post("/usage", st.Object{"batch_id": "1", "uses": []st.Object{{"tool": "<Geo> Code", "duration_ms": 420}}}).Want(http.StatusOK)
	require.Contains(t, b.get("/adoption").HTML, "At once")
	path := b.get("/adoption/tools").find(`href="(/adoption/tools/[^"]+)"`)[0]
	tool := b.get(path)
	require.Contains(t, tool.HTML, "<h1>&lt;Geo&gt; Code</h1>")
	require.NotContains(t, tool.HTML, "<Geo>")
	require.Equal(t, []string{"geo_code"}, tool.find(`name="skill" value="([^"]+)"`))
	require.Contains(t, b.get(path+"?q=zebra").HTML, "No skill matches")

	require.Contains(t, b.post(path, "skill", "gone").HTML, `role="alert"`)
	require.Contains(t, b.post(path, "skill", "geo_code").HTML, "Skill, over all its callers")
	s.Person("auditor@example.com", "auditor")
	auditor := browserOf(t, s, "auditor@example.com")
	require.NotContains(t, auditor.get(path).HTML, "Forget")
	require.Equal(t, http.StatusForbidden, auditor.post(path+"/forget").StatusCode)

	require.NotContains(t, b.post(path+"/unlink").HTML, "Skill, over all its callers")
	require.Contains(t, b.post(path+"/forget").HTML, "No outside tools reported")
}
