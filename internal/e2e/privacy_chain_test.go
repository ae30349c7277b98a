package e2e

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

// tablesHolding names every table with a row that matches.
func tablesHolding(t *testing.T, s *st.Server, pattern string) (holding []string) {
	tx := s.Running.App.DB.Read(t.Context())
	var tables []string
	require.NoError(t, tx.Raw("SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1").Scan(&tables).Error)
	for _, table := range tables {
		var holds bool
		require.NoError(t, tx.Raw(`SELECT EXISTS (SELECT FROM "`+table+`" AS whole_row WHERE whole_row::text ~* ?)`, pattern).Scan(&holds).Error)
		if holds {
			holding = append(holding, table)
		}
	}
	return holding
}

func TestErasureAndRetentionLeaveNothingInAnyTableAndBreakNeitherChainNorLedger(t *testing.T) {
	now := clock.At(time.Now())
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	agent, app := s.Market(st.HTTPSpec("echo", st.Upstream(t, echoOrRefuse), "input_schema: {type: object, properties: {n: {type: integer}}}"), "", "1"), s.Running.App
	for user, illness := range map[string]string{"patient-kim": "psoriasis", "patient-lee": "eczema"} {
		for field, status := range map[string]int{"a": http.StatusOK, "refuse": http.StatusUnprocessableEntity, "n": http.StatusBadRequest} {
			callAs(agent, "echo", st.Object{"input": st.Object{field: illness}, "user_id": user}, "Idempotency-Key", field+user[8:]).Want(status)
		}
	}
	agent.Post("/tools/select", st.Object{"task": "psoriasis ointment"}).Want(http.StatusOK)
	learnNow(t, s)
	require.Equal(t, []string{"calls", "search_misses"}, tablesHolding(t, s, "psoria"))
	require.NoError(t, app.Auditing.Seal(t.Context()))
	head := s.Get("/audit/head").At("head")
	requireWhole := func() {
		t.Helper()
		report := s.Get("/audit/verify?head=" + head).Want(http.StatusOK)
		require.Equal(t, []string{"true", "6"}, []string{report.At("ok"), report.At("sealed_calls")}, report.Body)
		require.Equal(t, "true", s.Get("/ledger/verify").At("ok"))
		require.Equal(t, "0.04", s.Balance("buyer", "spent"))
	}

	require.Equal(t, "3", s.Post("/privacy/erasures", st.Object{"user_id": "patient-kim"}).At("calls"))
	require.Empty(t, tablesHolding(t, s, "psoria|patient-kim"))
	requireWhole()

	agent.Post("/tools/select", st.Object{"task": "measles ointment"}).Want(http.StatusOK)
	learnNow(t, s)
	require.NotEmpty(t, tablesHolding(t, s, "measle"))
	require.Equal(t, "0", s.Post("/teams/buyer/erasures", st.Object{"user_id": "never-called"}).At("calls"))
	require.Empty(t, tablesHolding(t, s, "measle"))

	require.NotEmpty(t, tablesHolding(t, s, "eczema"))
	now.Advance(91 * 24 * time.Hour)
	require.NoError(t, app.Privacy.Expire(t.Context()))
	require.Empty(t, tablesHolding(t, s, "eczema|patient-lee"))
	require.Equal(t, "true", s.Get("/ledger/verify").At("ok"))
	require.Equal(t, "true", s.Get("/audit/verify?head="+head).At("ok"))
}

func TestConsentAndMarksOverMCP(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Publish("maker", st.HTTPSpec("records", st.Upstream(t, st.Echo), "security_policy: {data_classification: restricted, mark_results: true}"), "").Want(http.StatusCreated)
	agent := s.Agent("maker")
	const input = `{"a": "psoriasis"}`
	refused := postMCP(t, agent, callMessage("records", input, `"skillyard/purpose": "care"`))
	require.Equal(t, "true", refused.At("result.isError"), refused.Body)
	require.Contains(t, refused.At("result.content.0.text"), "consent_id")
	require.Empty(t, refused.At("result._meta.skillyard/mark"))

	answers := map[string]*st.Reply{
		"by-meta":   postMCP(t, agent, callMessage("records", input, `"skillyard/purpose": "care", "skillyard/consent_id": "by-meta"`)),
		"by-header": postMCP(t, agent, callMessage("records", input, ""), "Skillyard-Purpose", "care", "Skillyard-Consent-Id", "by-header"),
	}
	s.Do(http.MethodPatch, "/teams/maker/agents/1", st.Object{"tool_mode": "search"}).Want(http.StatusOK)
	byModel := callMessage("call_skill", `{"name": "records", "arguments": `+input+`, "purpose": "care", "consent_id": "by-model"}`, "")
	answers["by-model"], answers["by-host"] = postMCP(t, agent, byModel), postMCP(t, agent, byModel, "Skillyard-Consent-Id", "by-host")

	log := s.Get("/privacy/privacy_audit_log.csv").Want(http.StatusOK).Body
	for consent, answer := range answers {
		callID := answer.At("result._meta.skillyard/call_id")
		require.Regexp(t, callID+`,.*,care,`+consent+`,succeeded`, log, answer.Body)
		traced := s.Post("/privacy/marks/trace", st.Object{"mark": answer.At("result._meta.skillyard/mark")}).Want(http.StatusOK)
		require.Equal(t, []string{callID, "agent:1"}, []string{traced.At("call_id"), traced.At("caller_id")})
	}
	require.Empty(t, tablesHolding(t, s, "psoria"))
}
