package e2e

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

// storedPayloads is all that the database holds in the clear of calls, of their words, and in the audit log.
func storedPayloads(t *testing.T, s *st.Server) (all string) {
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw(`SELECT concat((SELECT string_agg(c::text, ' ') FROM calls c),
		(SELECT string_agg(lesson::text, ' ') FROM search_lessons), (SELECT string_agg(a::text, ' ') FROM audit_entries a))`).Scan(&all).Error)
	return all
}

// echoOrRefuse quotes the input in a refusal if it says "refuse".
func echoOrRefuse(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.Contains(string(body), "refuse") {
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = w.Write(body)
}

func callAs(c *st.Client, skill string, body st.Object, headers ...string) *st.Reply {
	return c.Post("/skills/"+skill+"/invoke", body, headers...)
}

func TestEveryEchoOfAPayloadIsStoredMasked(t *testing.T) {
	s := st.Start(t)
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, echoOrRefuse), "input_schema: {type: object, properties: {illness: {type: string, x-sensitive: true}}}"), "", "1")
	for _, mode := range []string{"answer", "refuse"} {
		reply := callAs(agent, "echo", st.Object{
			"input": st.Object{"a": mode, "illness": "psoriasis", "mail": "bob@example.com", "order": 1767225600123}, "task": "psoriasis, call 13800138000", "purpose": "for bob@example.com",
		})
		require.Contains(t, reply.At("data.mail")+reply.At("error_message"), "bob@example.com", "the caller gets it whole")
		require.JSONEq(t, `{"a":"`+mode+`","illness":"[hidden]","mail":"[address]","order":1767225600123}`, agent.Get("/calls/"+reply.At("metadata.call_id")).At("trace.input.preview"))
	}
	learnNow(t, s)
	require.NotRegexp(t, "psoria|bob@|13800138000", storedPayloads(t, s))
}

func TestRestrictedCallsNeedConsentKeepHashesAndAreLogged(t *testing.T) {
	s, upstream := st.Start(t), st.Upstream(t, echoOrRefuse)
	s.Market(st.HTTPSpec("open", upstream, ""), "", "1").Invoke("open", st.Object{}).Want(http.StatusOK)
	s.Publish("maker", st.HTTPSpec("records", upstream, "security_policy: {data_classification: restricted, mark_results: true}"), "").Want(http.StatusCreated)
	agent, auditor := s.Agent("maker"), s.Person("auditor@example.com", "auditor")
	body := st.Object{"input": st.Object{"a": "psoriasis"}, "task": "psoriasis", "user_id": "patient-zero", "purpose": "=care"}
	require.Equal(t, "/consent_id", callAs(agent, "records", body).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("details.0.path"))
	body["consent_id"] = "c-1"
	answer := callAs(agent, "records", body, "Idempotency-Key", "k").Want(http.StatusOK)
	mark := answer.At("metadata.mark")
	require.Equal(t, mark, callAs(agent, "records", body, "Idempotency-Key", "k").At("metadata.mark"))
	callAs(agent, "records", st.Object{"input": body["input"], "user_id": "patient-zero"}, "Idempotency-Key", "k").Want(http.StatusBadRequest)
	body["input"] = st.Object{"refuse": "psoriasis"}
	callAs(agent, "records", body).Want(http.StatusUnprocessableEntity)
	require.NotRegexp(t, "psoria|patient-zero", storedPayloads(t, s))
	require.Contains(t, agent.Post("/tools/select", st.Object{"task": "records", "format": "mcp"}).At("tools.0.description"), "consent_id")

	rows, err := csv.NewReader(strings.NewReader(auditor.Get("/privacy/privacy_audit_log.csv").Want(http.StatusOK).Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	require.Equal(t, []string{answer.At("metadata.call_id"), "records", "'=care", "c-1", "succeeded"}, []string{rows[2][1], rows[2][2], rows[2][8], rows[2][9], rows[2][10]})
	auditor.Get("/privacy/privacy_audit_log.csv?from=yesterday").WantError(http.StatusBadRequest, "INVALID_REQUEST")

	traced := auditor.On(s.Replica().Client).Post("/privacy/marks/trace", st.Object{"mark": ` "` + mark + "\"\n"}).Want(http.StatusOK)
	require.Equal(t, answer.At("metadata.audit.caller_id"), traced.At("caller_id"))
	require.Equal(t, answer.At("metadata.audit.timestamp")[:19], traced.At("timestamp")[:19])
	for _, at := range []int{0, 5, 30, len(mark) - 1} {
		altered := []byte(mark)
		altered[at] ^= 3
		auditor.Post("/privacy/marks/trace", st.Object{"mark": string(altered)}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
	}
}

func TestErasingAnEndUserReachesEveryPlaceAndChargesNothingAgain(t *testing.T) {
	var runs atomic.Int64
	running, release := make(chan bool), make(chan bool)
	s := st.Start(t)
	upstream := st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if runs.Add(1) == 5 {
			running <- true
			<-release
		}
		echoOrRefuse(w, r)
	})
	agent, replica := s.Market(st.HTTPSpec("echo", upstream, "runtime_constraints: {cache_ttl_sec: 600}"), "", "1"), s.Replica()
	kim := func(word string) st.Object {
		return st.Object{"input": st.Object{word: "psoriasis"}, "task": "psoriasis", "user_id": "patient-kim"}
	}
	first := callAs(agent.On(replica.Client), "echo", kim("a"), "Idempotency-Key", "k").Want(http.StatusOK).At("metadata.call_id")
	callAs(agent, "echo", kim("refuse")).Want(http.StatusUnprocessableEntity)
	other := st.Object{"input": st.Object{"a": "eczema"}, "user_id": "lee"}
	callAs(agent, "echo", other).Want(http.StatusOK)
	callAs(s.Agent("maker"), "echo", st.Object{"input": st.Object{"a": "measles"}, "user_id": "patient-kim"}).Want(http.StatusOK)
	learnNow(t, s, replica)
	ended := make(chan error)
	go func() {
		_, err := agent.Try(http.MethodPost, "/skills/echo/invoke", kim("slow"))
		ended <- err
	}()
	<-running
	erased := s.Member("buyer", "owner").Post("/teams/buyer/erasures", st.Object{"user_id": " patient-kim "})
	close(release)
	require.NoError(t, <-ended)
	require.Equal(t, "2", erased.Want(http.StatusOK).At("calls"))
	learnNow(t, s)
	require.NoError(t, s.Running.App.Privacy.FinishErasures(t.Context()))
	require.NotContains(t, storedPayloads(t, s), "psoria")
	require.Contains(t, storedPayloads(t, s), "measles", "another team's user of that name")
	require.Equal(t, "1", s.Post("/privacy/erasures", st.Object{"user_id": "patient-kim"}).At("calls"))
	require.NotRegexp(t, "measles|patient-kim", storedPayloads(t, s))

	past := agent.Get("/calls/" + first).Want(http.StatusOK)
	require.Equal(t, []string{"erased", "", "0.02"}, []string{past.At("trace.payloads_removed"), past.At("data"), past.At("metadata.cost")})
	callAs(agent, "echo", kim("a"), "Idempotency-Key", "k").WantError(http.StatusConflict, "CONFLICT")
	require.Equal(t, "true", callAs(agent, "echo", other).At("metadata.cached"))
	require.EqualValues(t, 5, runs.Load())
	require.Equal(t, "0.06", s.Balance("buyer", "spent"))
	require.NoError(t, replica.Running.App.Privacy.ForgetErased(t.Context()))
	require.Equal(t, "false", callAs(agent.On(replica.Client), "echo", kim("a")).At("metadata.cached"))
	require.Equal(t, "false", callAs(agent, "echo", kim("slow")).At("metadata.cached"))
	require.Equal(t, "true", s.Get("/ledger/verify").At("ok"))
}

func TestPayloadsGoWhenTheirClassificationsTimeIsUp(t *testing.T) {
	const day = 24 * time.Hour
	now := clock.At(time.Now())
	s, upstream := st.Start(t, func(setup *st.Setup) { setup.Clock = now }), st.Upstream(t, st.Echo)
	s.Team("maker")
	agent, classes := s.Agent("maker"), []string{"confidential", "internal", "public"}
	for _, class := range classes {
		s.Publish("maker", st.HTTPSpec(class, upstream, fmt.Sprintf("security_policy: {data_classification: %s}\nruntime_constraints: {cache_ttl_sec: 999999}", class)), "").Want(http.StatusCreated)
		agent.Invoke(class, st.Object{"a": "kept-" + class}).Want(http.StatusOK)
	}
	s.Do(http.MethodPut, "/privacy/retention", st.Object{"public_days": 3, "internal_days": 0, "confidential_days": 1}).Want(http.StatusBadRequest)
	s.Do(http.MethodPut, "/privacy/retention", st.Object{"public_days": 3, "internal_days": 2, "confidential_days": 1}).Want(http.StatusOK)
	now.Advance(time.Hour)
	for i := range classes {
		now.Advance(day)
		require.NoError(t, s.Running.App.Privacy.Expire(t.Context()))
		for j, class := range classes {
			require.Equal(t, j > i, strings.Contains(storedPayloads(t, s), "kept-"+class), "%s on day %d", class, i+1)
		}
	}
	require.NoError(t, s.Running.App.Privacy.ExpireCached(t.Context()))
	require.Equal(t, "false", agent.Invoke("public", st.Object{"a": "kept-public"}).At("metadata.cached"))
}
