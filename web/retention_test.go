package web_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"skillyard/internal/calls"
	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestOldCallRecordsAreDroppedAndTheBooksStayWhole(t *testing.T) {
	t.Parallel()
	// Far past every partition that exists.
	now := clock.At(time.Date(2101, 1, 31, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	agent, app := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), "security_policy: {mark_results: true}"), "", "1"), s.Running.App
	call := func() *st.Reply { return agent.Invoke("echo", st.Object{}).Want(http.StatusOK) }
	old, second := call(), call().At("metadata.call_id")
	first := old.At("metadata.call_id")
	now.Set(time.Date(2101, 6, 15, 12, 0, 0, 0, time.UTC))
	recent := call().At("metadata.call_id")
	require.NoError(t, app.Auditing.Seal(t.Context()))
	require.NoError(t, app.Closing.Advance(t.Context()))
	s.Post("/billing/months/2101-01/close", nil)
	whole := []string{"/teams/buyer/statements/2101-01", "/teams/buyer/ledger?month=2101-01", "/billing/export?format=csv&month=2101-01"}
	read := func() (bodies []string) {
		for _, path := range whole {
			bodies = append(bodies, s.Get(path).Want(http.StatusOK).Body)
		}
		return bodies
	}
	before, head := read(), s.Get("/audit/head").At("head")

	require.NoError(t, app.Privacy.DropOldRecords(t.Context()))
	s.Get("/calls/" + first).Want(http.StatusOK)
	s.Person("admin@example.com", "admin")
	admin := browserOf(t, s, "admin@example.com")
	keepFor := func(months string) string {
		return admin.post("/admin/privacy/retention", "public_days", "9", "internal_days", "9", "confidential_days", "9", "record_months", months).HTML
	}
	require.Contains(t, keepFor("3"), "for 4 to 120 months")
	require.Contains(t, keepFor("4"), "The retention is saved.")
	require.Equal(t, "4", s.Do(http.MethodPut, "/privacy/retention", st.Object{"public_days": 8, "internal_days": 8, "confidential_days": 8}).At("record_months"))
	require.NoError(t, app.Privacy.DropOldRecords(t.Context()))

	const notice = "begun before 1 February 2101 (UTC) were dropped"
	require.Equal(t, "2101-02-01T00:00:00Z", s.Get("/privacy/retention").At("records_from"))
	require.Equal(t, []string{recent}, s.Get("/calls").Each("items", "metadata.call_id"))
	require.Len(t, s.Get("/audit?action=calls.drop").Each("items", "target"), 1)
	for _, refusal := range []*st.Reply{
		s.Get("/calls/" + first).Want(http.StatusNotFound),
		s.Post("/privacy/marks/trace", st.Object{"mark": old.At("metadata.mark")}).Want(http.StatusNotFound),
		s.Get("/audit/calls?skill=echo&from=2101-01-31&to=2101-06-30&format=csv").Want(http.StatusBadRequest),
		s.Get("/privacy/privacy_audit_log.csv?from=2101-01-31").Want(http.StatusBadRequest),
	} {
		require.Contains(t, refusal.Body, notice)
	}
	require.Contains(t, s.Get("/audit/calls?skill=echo&from=2101-02-01&to=2101-06-30&format=csv").Body, recent)
	for _, path := range []string{"/calls/" + first, "/calls", "/calls?month=2101-01", "/billing/ledger?month=2101-01"} {
		require.Contains(t, admin.get(path).HTML, notice, path)
	}
	for _, path := range []string{"/calls?month=2101-06", "/billing/ledger?month=2101-06"} {
		require.NotContains(t, admin.get(path).HTML, notice, path)
	}
	require.NotContains(t, admin.get("/billing/ledger?month=2101-01").HTML, "/calls/"+first)
	require.Equal(t, before, read())

	s.Post("/calls/"+second+"/refund", st.Object{"reason": "Late, but right"}).Want(http.StatusCreated)
	s.Member("buyer", "member").Do(http.MethodPut, "/skills/echo/review", st.Object{"stars": 5}).Want(http.StatusOK)
	// A record that comes late for a dropped month must not make that month's charges look unmatched.
	require.NoError(t, calls.MakePartitions(app.DB.Read(t.Context()), calls.Began(uuid.MustParse(first))))
	require.NoError(t, app.DB.Read(t.Context()).Exec(`
		INSERT INTO calls (id, started_at, duration_us, team_id, skill_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
		VALUES (lowest_call_id('2101-01-02Z'), '2101-01-02Z', 1, 1, 1, 1, 0, 0, true, 'unknown', '')`).Error)
	require.Equal(t, "[]", s.Get("/ledger/verify").At("problems"))
	report := s.Get("/audit/verify?head=" + head)
	require.Equal(t, []string{"[]", "2"}, []string{report.At("problems"), report.At("dropped_calls")})
}
