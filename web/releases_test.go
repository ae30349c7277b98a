package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestOwnerWorksTheReleasesPage(t *testing.T) {
	const idempotent = "runtime_constraints: {idempotent: true}\n"
	s := servertest.Start(t)
	spec := func(version string) string {
		return servertest.Spec("echo", version, idempotent+"endpoints: {http: '"+servertest.Upstream(t, servertest.Echo)+"'}")
	}
	s.Market(spec("1.0.0"), "", "")
	s.Member("maker", "owner")
	s.Member("buyer", "owner")
	owner, buyer := browserOf(t, s, "owner@maker.example"), browserOf(t, s, "owner@buyer.example")

	owner.post("/publish?by=paste", "team", "maker", "do", "publish", "hotfix", "true", "spec", spec("1.0.1"))
	require.Contains(t, owner.get("/skills/echo/releases").HTML, "Roll back to 1.0.0")
	s.Publish("maker", spec("1.0.2"), "").Want(http.StatusCreated)
	seen := buyer.get("/skills/echo/releases").HTML
	require.Contains(t, seen, "1.0.2 is a canary on 5% of calls")
	require.NotContains(t, seen, "roll-back")
	require.Contains(t, owner.post("/skills/echo/shadow/start", "version", "1.0.2").HTML, "No runs yet")
	require.NotContains(t, owner.post("/skills/echo/shadow/stop?version=1.0.2").HTML, "No runs yet")

	s.Publish("maker", spec("2.0.0"), "").Want(http.StatusCreated)
	require.Contains(t, owner.post("/skills/echo/releases", "version", "2.0.0", "percent", "100", "sunset_days", "30").HTML, "Teams still on 1.x")
	require.NotContains(t, buyer.get("/skills/echo/releases").HTML, "Teams still on")
	require.Contains(t, buyer.get("/").HTML, "echo 1.0.1 stops on")
	require.NotContains(t, buyer.get("/").HTML, "echo 1.0.0 stops on", "one line stands for the major")
	require.Contains(t, owner.post("/skills/echo/sunset?version=1.0.0", "date", "2999-01-01").HTML, "1.x stops on Jan 1, 2999")
	owner.post("/skills/echo/roll-back?version=2.0.0")
	require.Contains(t, owner.post("/skills/echo/roll-back?version=2.0.0").HTML, "nothing was rolled back")
	require.Equal(t, "1.0.1", s.Get("/skills/echo").At("version"))
}
