package e2e_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
	"skillyard/internal/servertest"
)

func TestTracesShowEachReaderJustTheirPart(t *testing.T) {
	m := newTracedMarket(t)
	m.Team("other")
	plain := m.record(func(*gateway.Settlement) {})
	secret := m.record(func(s *gateway.Settlement) { s.Trace.Sensitive = true })
	unclassified := m.record(func(s *gateway.Settlement) { s.VersionID = 0 })
	relayed := m.record(func(s *gateway.Settlement) { byTheMaker(s); s.Trace.Sensitive, s.Trace.ParentCall = true, secret })

	const previews, context, errors, log, host = "input output ", "task user purpose ", "error path attempt ", "log ", "host "
	const all, callers = previews + context + errors + log + host, previews + context + errors
	const notFound = "-"
	for name, reader := range map[string]struct {
		*servertest.Client
		plain, secret, relayed string
	}{
		"the agent":         {m.agent, callers, callers, notFound},
		"its team":          {m.Member("buyer", "member"), callers, callers, notFound},
		"the skill's team":  {m.Member("maker", "member"), all, host, host},
		"finance":           {m.Person("finance@example.com", "finance"), context + errors, context, context},
		"an auditor":        {m.Person("auditor@example.com", "auditor"), context + errors, context, context},
		"an administrator":  {m.Client, all, all, all},
		"a curator":         {m.Person("curator@example.com", "curator"), notFound, notFound, notFound},
		"another agent":     {m.Agent("buyer"), notFound, notFound, notFound},
		"the maker's agent": {m.Agent("maker"), notFound, notFound, notFound},
		"another team":      {m.Member("other", "owner"), notFound, notFound, notFound},
	} {
		for id, want := range map[string]string{plain: reader.plain, secret: reader.secret, unclassified: reader.secret, relayed: reader.relayed} {
			traceID := strings.ReplaceAll(id, "-", "")
			for _, path := range []string{"/calls/" + id, "/calls/" + traceID, "/calls?trace_id=" + traceID} {
				reply := reader.Get(path)
				require.Equal(t, want != notFound, strings.Contains(reply.Body, "1111aaaa2222bbbb"), "%s: %s", name, reply.Body)
				if want == notFound && !strings.Contains(path, "?") {
					reply.WantError(http.StatusNotFound, "NOT_FOUND")
				}
				for part := range strings.FieldsSeq(all) {
					require.Equal(t, slices.Contains(strings.Fields(want), part), strings.Contains(reply.Body, "the-"+part), "%s, %s: %s", name, part, reply.Body)
				}
			}
		}
	}
}

func TestTracesAreFoundByEitherID(t *testing.T) {
	m := newTracedMarket(t)
	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	older := m.record(func(s *gateway.Settlement) {
		s.Result.TraceID, s.Result.Outcome, s.Result.Err = traceID, gateway.Cached, nil
	})
	var backup string
	newer := m.record(func(s *gateway.Settlement) {
		backup = m.record(func(s *gateway.Settlement) { byTheMaker(s); s.Result.TraceID = traceID })
		fellBackTo(backup)(s)
		s.Result.TraceID = traceID
	})

	for _, pasted := range []string{traceID, "%20" + strings.ToUpper(traceID), "00-" + traceID + "-00f067aa0ba902b7-01", newer} {
		call := m.agent.Get("/calls/" + pasted).Want(http.StatusOK)
		require.Equal(t, newer, call.At("metadata.call_id"))
		require.Equal(t, []string{older}, call.Each("trace.other_calls", "call_id"))
		require.NotContains(t, call.Body, backup)
	}
	require.Equal(t, backup, m.Get("/calls/"+traceID).At("metadata.call_id"))
	require.Equal(t, []string{backup, newer, older}, m.Get("/calls?trace_id="+traceID).Each("items", "metadata.call_id"))
	m.Get("/calls?trace_id=abc").WantError(http.StatusBadRequest, "INVALID_REQUEST")
	m.Get("/calls/00000000-0000-0000-0000-000000000000").WantError(http.StatusNotFound, "NOT_FOUND")

	call := m.Get("/calls/" + newer)
	require.Equal(t, []string{"fallback", backup, gateway.UsualVersion, "mcp"},
		[]string{call.At("status"), call.At("trace.decisions.2.call_id"), call.At("trace.version_reason"), call.At("trace.transport")})
	require.JSONEq(t, `{"start_ms": 21, "duration_ms": 150, "dns_ms": 12, "connect_ms": 18, "tls_ms": 40.5, "run_ms": 79.5, "outcome": "failed",
		"error_code": "SKILL_FAILED", "error_message": "the-attempt", "blocked_connections": ["Add the-host to egress."]}`, call.At("trace.attempts.0"))
	require.Equal(t, []string{"true"}, m.Get("/calls?outcome=cached").Each("items", "metadata.cached"))
	require.Equal(t, []string{newer}, m.Get("/calls?outcome=fallback").Each("items", "metadata.call_id"))

	command := servertest.Command(t, "trace", newer)
	command.Env = append(command.Environ(), "SKILLYARD_URL="+m.URL, "SKILLYARD_TOKEN="+m.Token)
	printed, err := command.CombinedOutput()
	require.NoError(t, err, string(printed))
	t.Log(string(printed))
	require.Regexp(t, `(?s)outcome +fallback.*the-input.*hold.*queue.*attempt 1 +failed: SKILL_FAILED.*TLS 40.5 ms.*the-host.*retry.*attempt 2.*See call `+
		backup+`.*the-log.*`+older, string(printed))
}

func TestTracesAreWaterfallsInTheBrowser(t *testing.T) {
	m := newTracedMarket(t)
	backup := m.record(byTheMaker)
	id := m.record(fellBackTo(backup))
	v := m.visitAs("maker")

	v.open("/calls")
	v.fill("Call id or trace id", "nonsense")
	v.follow("Open")
	v.sees("No call that you may read")
	v.fill("Call id or trace id", " "+strings.ReplaceAll(id, "-", "")+" ")
	v.follow("Open")
	v.sees(id, "Fallback", "<b>the-input</b> 你好", "Add the-host to egress.", "the-log", "the-user", "MCP")
	require.Regexp(t, `(?s)echo.*412 ms.*Version 1.0.0.*hold.*Queue.*Attempt 1.*the-attempt.*DNS.*Connect.*TLS.*Run.*Retry.*Attempt 2.*Fallback.*No charge`,
		v.text(".waterfall"))
	v.resize(390, 800)
	v.until("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
	v.follow("Open the backup's call")
	v.sees(backup)
}
