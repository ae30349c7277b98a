package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestTheGraphAndTheWarningFollowCallsUpward(t *testing.T) {
	s, maker, _ := makerAndBuyer(t, "")
	upstream := servertest.Upstream(t, servertest.Echo)
	publish := func(team, name, version, more string) {
		spec := servertest.Spec(name, version, "endpoints: {http: '"+upstream+"'}\n"+more)
		s.Post("/teams/"+team+"/skills", servertest.Form{"spec": spec, "promote": true}).Want(http.StatusCreated)
	}
	publish("maker", "base", "1.0.0", "")
	publish("maker", "base", "1.1.0", "")
	s.Subscribe("buyer", "base")
	publish("buyer", "pinned", "1.0.0", "dependencies: [{skill_name: base, min_version: 1.1.0}]")
	publish("buyer", "loose", "1.0.0", "dependencies: [base]")
	publish("buyer", "spare", "1.0.0", "fallback_skill: base")
	publish("buyer", "top", "1.0.0", "dependencies: [pinned]")
	publish("buyer", "lenient", "1.0.0", "dependencies: [top]\nignore_failure_for: [top]")
	publish("buyer", "secret", "1.0.0", "dependencies: [pinned]")
	s.Do(http.MethodPatch, "/skills/secret/access", object{"visibility": "own"}).Want(http.StatusOK)
	asMaker := s.Member("maker", "maintainer")

	graph := asMaker.Get("/skills/base/dependencies").Want(http.StatusOK)
	require.Equal(t, []string{"base", "loose", "pinned", "spare", "top", "lenient"}, graph.Each("nodes", "name"))
	require.Equal(t, []string{"base", "base", "base", "pinned", "top"}, graph.Each("edges", "to"))
	require.Contains(t, maker.get("/skills/lenient").HTML, "pinned calls base &gt;=1.1.0")

	impact := asMaker.Get("/skills/base/impact?version=1.1.0").Want(http.StatusOK)
	require.Equal(t, []string{"pinned", "top", "lenient", "loose", "spare"}, impact.Each("skills", "name"))
	require.Equal(t, []string{"breaks", "breaks", "goes_without", "moves", "moves"}, impact.Each("skills", "effect"))
	require.Equal(t, []string{`["buyer"]`, "1", "1.0.0"}, []string{impact.At("subscribers"), impact.At("hidden_skills"), impact.At("skills.3.moves_to")})
	require.Equal(t, "[]", asMaker.Get("/skills/base/impact?version=1.0.0").At("skills"), "nothing gets that version")
	require.Equal(t, []string{"breaks", "breaks", "breaks", "goes_without", "loses_backup"}, asMaker.Get("/skills/base/impact").Each("skills", "effect"))
	asMaker.Get("/skills/base/impact?version=9.0.0").WantError(http.StatusNotFound, "NOT_FOUND")

	status, settings := maker.get("/skills/base/status?version=1.1.0").HTML, maker.get("/skills/base/settings").HTML
	require.Contains(t, status, "breaks 2 other skills: pinned, top.")
	require.Contains(t, settings, "breaks 3 other skills: loose, pinned, top.")
	require.NotRegexp(t, `\bsecret\b`, status+settings+maker.get("/skills/base").HTML)

	s.Post("/skills/base/disable", object{"version": "1.1.0"}).Want(http.StatusOK)
	require.Contains(t, maker.get("/skills/top").HTML, "No version answers")
}
