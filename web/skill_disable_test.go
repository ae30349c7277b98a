package web_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestAnOwnerDisablesAndEnables(t *testing.T) {
	s, maker, buyer := makerAndBuyer(t, "")
	require.Contains(t, maker.get("/skills/echo/settings").HTML, "This affects 1 subscriber: buyer.")
	for _, action := range []string{"disable", "enable", "end-runs"} {
		require.Equal(t, http.StatusForbidden, buyer.post("/skills/echo/"+action).StatusCode, action)
	}
	maker.post("/skills/echo/disable", "what", "skill", "reason", "Moving house")
	pages := buyer.crawl()
	require.Contains(t, pages["/skills"].HTML, ">Disabled<")
	require.Contains(t, pages["/skills/echo"].HTML, "Moving house")
	require.Contains(t, pages["/skills/echo/try"].HTML, "answers no calls")
	maker.post("/skills/echo/enable")

	settings := maker.post("/skills/echo/disable", "what", "1.0.0")
	require.Contains(t, buyer.get("/skills/echo/releases").HTML, ">Disabled<")
	maker.post(settings.find(`action="([^"]*/enable[^"]*)"`)[0])
	require.Contains(t, buyer.post("/skills/echo/try", "team", "buyer", "input", "{}", "key", "k").HTML, "Succeeded")
	require.Contains(t, maker.post("/skills/echo/end-runs").HTML, "running calls are ended")
	require.Contains(t, s.Get("/audit").Body, "skill.terminate_runs")
}

func TestATrialShowsTheCacheAndTheFallback(t *testing.T) {
	s := servertest.Start(t)
	var broken atomic.Bool
	upstream := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if broken.Load() {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		servertest.Echo(w, r)
	})
	s.Market(servertest.HTTPSpec("echo", upstream, "runtime_constraints: {idempotent: true, cache_ttl_sec: 600}\n"+
		"circuit_breaker: {failure_threshold: 1, reset_timeout_sec: 600, fallback_data: {preset: true}}"), "", "1")
	s.Member("buyer", "member")
	b := browserOf(t, s, "member@buyer.example")
	try := func(input, key string) string {
		return b.post("/skills/echo/try", "team", "buyer", "input", input, "key", key).HTML
	}
	try("{}", "a")
	require.Contains(t, try("{}", "b"), "came from the cache")
	broken.Store(true)
	try(`{"n": 1}`, "c")
	require.Contains(t, try(`{"n": 2}`, "d"), "This is a fallback answer")
	require.Eventually(t, func() bool { return len(b.get("/skills/echo/releases").find(`>(Open)<`)) > 0 }, time.Minute, 50*time.Millisecond)
}
