package auditing_test

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func TestRefusalsAndFailedSignInsAreRecordedOnce(t *testing.T) {
	s := st.Start(t)
	s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	s.Team("idle")
	agent, member := s.Agent("idle"), s.Member("idle", "member")
	for range 20 {
		agent.Invoke("echo", st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	}
	member.Get("/teams/buyer/balance").Want(http.StatusForbidden)
	s.As("not-a-key").Get("/me").Want(http.StatusUnauthorized)

	mcp, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo"}}`))
	require.NoError(t, err)
	mcp.Header = http.Header{"Authorization": {"Bearer " + member.Token}, "Content-Type": {"application/json"}}
	answer, err := http.DefaultClient.Do(mcp)
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())
	answer, err = http.PostForm(s.URL+"/join/a-secret-token", nil)
	require.NoError(t, err)
	require.NoError(t, answer.Body.Close())

	refusals := s.Get("/audit?kind=refusal")
	require.Equal(t, []string{"/join/:token", "echo", "/api/v1/me", "/api/v1/teams/buyer/balance", "echo"}, refusals.Each("items", "target"))
	require.Equal(t, []string{"anonymous", "user:member@idle.example", "anonymous", "user:member@idle.example"}, refusals.Each("items", "actor")[:4])
	require.Equal(t, []string{"127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.1", "127.0.0.1"}, refusals.Each("items", "address"))
	require.NoError(t, s.Running.App.RecordRepeats(t.Context()))
	require.Equal(t, "19", s.Get("/audit?kind=refusal&team=idle").At("items.0.after.times"))

	for _, typed := range []string{"Member@idle.example", "my p@ssword"} {
		_, err := s.Running.App.Accounts.SignIn(t.Context(), typed, "wrong", "192.0.2.1")
		require.Error(t, err)
	}
	require.Equal(t, []string{"unknown account", "member@idle.example"}, s.Get("/audit?kind=sign_in").Each("items", "target"))
	require.Equal(t, "true", s.Get("/audit/verify").At("ok"))
}

func TestTheLogIsFilteredAndPaged(t *testing.T) {
	now := clock.At(time.Now().AddDate(0, 0, 1))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	s.Team("red")
	owner := s.Member("red", "owner")
	now.Advance(24 * time.Hour)
	day := now.Now().Format(time.DateOnly)
	for _, name := range []string{"Night bot", "Night owl", "Nightly"} {
		owner.Post("/teams/red/agents", st.Object{"name": name}).Want(http.StatusCreated)
	}
	now.Advance(24 * time.Hour)
	s.Team("blue")

	agents := []string{"Nightly", "Night owl", "Night bot"}
	for filter, want := range map[string][]string{
		"who=+Owner@red.example": agents, "action=agent.&team=red": agents, "from=" + day + "&to=" + day: agents,
		"target=night": agents[1:], "target=NIGHT+OWL": agents[1:2], "team=blue": {"blue"},
		"who=owner@red.example&kind=export": nil, "team=nobody": nil, "action=%25": nil,
	} {
		require.Equal(t, want, s.Get("/audit?"+filter).Want(http.StatusOK).Each("items", "target"), filter)
	}
	for _, filter := range []string{"who=Ann", "kind=other", "from=1/2/2026", "from=2026-02-02&to=2026-02-01"} {
		s.Get("/audit?"+filter).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
	var paged []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.Get("/audit?limit=2&cursor=" + cursor)
		paged, cursor = append(paged, page.Each("items", "id")...), page.At("next_cursor")
	}
	require.Equal(t, s.Get("/audit").Each("items", "id"), paged)
	require.Equal(t, "blue", s.Get("/audit/entries/"+paged[0]).At("target"))
	s.Get("/audit/entries/999").Want(http.StatusNotFound)
}

// recheck runs the script in docs/audit.md on an export.
func recheck(t *testing.T, export string) (string, error) {
	doc, err := os.ReadFile("../../../docs/audit.md")
	require.NoError(t, err)
	script := exec.CommandContext(t.Context(), "python3", "-c", string(regexp.MustCompile("(?s)```python\n(.*?)```").FindSubmatch(doc)[1]))
	script.Stdin = strings.NewReader(export)
	out, err := script.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func TestExportsCanBeRecheckedAndHoldNoFormula(t *testing.T) {
	s := st.Start(t)
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	const formula = `=1+1 "名" "record":{`
	s.Post("/teams/buyer/agents", st.Object{"name": formula}).Want(http.StatusCreated)
	call := agent.Post("/skills/echo/invoke", st.Object{"input": st.Object{}, "user_id": "customer-7", "purpose": "@support"}).Want(http.StatusOK)
	require.NoError(t, s.Running.App.Auditing.Seal(t.Context()))
	auditor := s.Person("auditor@example.com", "auditor")

	head := auditor.Get("/audit/head").At("head")
	lines := auditor.Get("/audit/export?format=jsonl").Want(http.StatusOK).Body
	printed, err := recheck(t, lines)
	require.NoError(t, err, printed)
	require.Equal(t, head, printed)
	printed, err = recheck(t, strings.Replace(lines, "=1+1", "=1+2", 1))
	require.Error(t, err)
	require.Contains(t, printed, "altered")
	require.Equal(t, 1, strings.Count(auditor.Get("/audit/export?format=jsonl&target==1%2B1").Body, "\n"))

	check := auditor.Get("/audit/verify?head=" + url.QueryEscape(head))
	require.Equal(t, []string{"true", "1", "0"}, []string{check.At("ok"), check.At("sealed_calls"), check.At("unsealed_calls")})
	require.Equal(t, "false", auditor.Get("/audit/verify?head=9"+head).At("ok"))
	auditor.Get("/audit/verify?head=abc").Want(http.StatusBadRequest)

	lastRow := func(path string) map[string]string {
		rows, err := csv.NewReader(strings.NewReader(auditor.Get(path).Want(http.StatusOK).Body)).ReadAll()
		require.NoError(t, err)
		row := map[string]string{}
		for i, name := range rows[0] {
			row[name] = rows[len(rows)-1][i]
		}
		return row
	}
	require.Equal(t, "'"+formula, lastRow("/audit/export?action=agent.create")["target"])

	today := call.At("metadata.audit.timestamp")[:len(time.DateOnly)]
	calls := "/audit/calls?skill=Echo&from=" + today + "&to=" + today
	row := lastRow(calls + "&format=csv")
	require.Subset(t, row, map[string]string{
		"call_id": call.At("metadata.call_id"), "caller_id": call.At("metadata.audit.caller_id"), "authorized_by": call.At("metadata.audit.authorized_by"), "purpose": "'@support", "cost": "0.02",
	})
	require.Regexp(t, "^[0-9a-f]{16,}$", row["end_user"])
	require.Equal(t, "@support", auditor.Get(calls+"&format=jsonl").At("purpose"))
	page := st.PDFText(t, auditor.Get(calls).Want(http.StatusOK).Body)
	for _, want := range []string{"Calls to echo", row["call_id"], row["caller_id"], row["end_user"][:16], row["authorized_by"]} {
		require.Contains(t, strings.NewReplacer("|", "", " ", "").Replace(page), strings.ReplaceAll(want, " ", ""))
	}
	auditor.Get("/audit/calls?skill=echo").Want(http.StatusBadRequest)

	s.Get("/skills/echo/versions/1.0.0/bundle").Want(http.StatusOK)
	require.Equal(t, []string{
		"skill.download", "audit.export_calls", "audit.export_calls", "audit.export_calls", "audit.export", "audit.export", "audit.export", "audit.export_head",
	}, auditor.Get("/audit?kind=export").Each("items", "action"))
}
