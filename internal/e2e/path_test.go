package e2e

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	st "skillyard/internal/servertest"
)

func zipOfFolder(t *testing.T, folder string) []byte {
	files, err := bundle.ReadFolder(folder, bundle.LimitsFor(1<<20))
	require.NoError(t, err)
	archive, err := files.Zip()
	require.NoError(t, err)
	return archive
}

func TestPublishFindSubscribeCallAndBill(t *testing.T) {
	admin := st.Start(t)
	admin.Team("language")
	admin.Team("support")
	author, customer, finance := admin.Member("language", "maintainer"), admin.Member("support", "owner"), admin.Person("finance@example.com", "finance")

	published := author.Post("/skills/register", st.Form{"bundle": zipOfFolder(t, "../manifest/testdata/skills/manifest-repo")}).Want(http.StatusCreated)
	require.Equal(t, []string{"word_stats", "1.0.0", "active"}, []string{published.At("name"), published.At("version"), published.At("status")})

	found := customer.Get("/skills?q=counting+frequent+words").Want(http.StatusOK)
	require.Equal(t, []string{"word_stats", "language", "0.02", "null"}, []string{found.At("items.0.name"), found.At("items.0.team"), found.At("items.0.price"), found.At("items.0.rating")})
	require.Equal(t, "3", customer.Get("/skills/word_stats").At("input_schema.properties.top.default"))

	agent, input := customer.Agent("support"), st.Object{"text": "b a c d a b a"}
	agent.Invoke("word_stats", input).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	require.Equal(t, "active", customer.Subscribe("support", "word_stats").At("status"))
	agent.Invoke("word_stats", input).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
	finance.Grant("support", "1")

	result := agent.Invoke("word_stats", input).Want(http.StatusOK)
	require.JSONEq(t, `{"words": 7, "most_frequent": ["a", "b", "c"]}`, result.At("data"))
	require.Equal(t, "0.02", result.At("metadata.cost"))
	require.Equal(t, "team:agent may skill.call; subscription 1", result.At("metadata.audit.authorized_by"))
	agent.Invoke("word_stats", st.Object{"text": "!"}).WantError(http.StatusUnprocessableEntity, "NO_WORDS")
	require.Equal(t, "0.00", author.Invoke("word_stats", input).Want(http.StatusOK).At("metadata.cost"))

	require.Equal(t, "0.98", customer.Balance("support", "available"))
	require.Equal(t, "0.02", author.Balance("language", "earned"))
	export := finance.Get("/billing/export?format=csv&month=" + time.Now().UTC().Format("2006-01")).Want(http.StatusOK)
	rows, err := csv.NewReader(strings.NewReader(export.Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Subset(t, rows[1], []string{"support", "word_stats", "1.0.0", "language", "0.02", "USD"})
}

func TestKeysAndSubscriptionsEndAtOnceAndSoonOnOtherReplicas(t *testing.T) {
	admin := st.Start(t)
	other := admin.Replica()
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	endsWith := func(status int) {
		agent.Invoke("echo", nil).Want(status)
		require.Eventually(t, func() bool { return agent.On(other.Client).Invoke("echo", nil).Status == status }, time.Minute, 10*time.Millisecond)
	}
	endsWith(http.StatusOK)
	admin.Do(http.MethodDelete, "/teams/maker/subscriptions/1", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	admin.Do(http.MethodDelete, "/teams/buyer/subscriptions/1", nil).Want(http.StatusNoContent)
	endsWith(http.StatusForbidden)
	admin.Do(http.MethodDelete, "/teams/maker/agents/1", nil).WantError(http.StatusNotFound, "NOT_FOUND")
	admin.Do(http.MethodDelete, "/teams/buyer/agents/1", nil).Want(http.StatusNoContent)
	endsWith(http.StatusUnauthorized)
}

func TestSensitiveSkillsNeedTheOwnersApproval(t *testing.T) {
	admin := st.Start(t)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), "security_policy: {data_classification: confidential}"), "", "1")
	require.Contains(t, agent.Invoke("echo", nil).WantError(http.StatusForbidden, "NOT_SUBSCRIBED").At("error_message"), "approval")

	admin.Member("buyer", "owner").Post("/skills/echo/subscribers/1/approve", nil).WantError(http.StatusForbidden, "FORBIDDEN")
	owner := admin.Member("maker", "owner")
	owner.Post("/skills/echo/subscribers/1/approve", nil).Want(http.StatusOK)
	agent.Invoke("echo", nil).Want(http.StatusOK)
	owner.Post("/skills/echo/subscribers/1/revoke", nil).Want(http.StatusOK)
	agent.Invoke("echo", nil).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
}

func TestAPersonInTwoSubscribedTeamsNamesWhoPays(t *testing.T) {
	admin := st.Start(t)
	admin.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	person := admin.Member("buyer", "member")
	person.Invoke("echo", nil).Want(http.StatusOK)

	admin.Team("second")
	admin.Subscribe("second", "echo")
	admin.Do(http.MethodPut, "/teams/second/members/member%40buyer.example", st.Object{"role": "member"}).Want(http.StatusOK)
	require.Equal(t, "/team", person.Invoke("echo", nil).WantError(http.StatusBadRequest, "INVALID_REQUEST").At("details.0.path"))
	person.Post("/skills/echo/invoke", st.Object{"team": "buyer"}).Want(http.StatusOK)
	person.Post("/skills/echo/invoke", st.Object{"team": "maker"}).WantError(http.StatusForbidden, "FORBIDDEN")
	require.Equal(t, "0.04", admin.Balance("buyer", "spent"))
}

func TestAnHTTPSkillNeverSeesTheCallersKey(t *testing.T) {
	admin := st.Start(t)
	seen := make(chan http.Header, 1)
	agent := admin.Market(st.HTTPSpec("echo", st.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Header
		st.Echo(w, r)
	}), ""), "", "1")
	result := agent.Invoke("echo", nil, "Cookie", "a=b", "Idempotency-Key", "mine").Want(http.StatusOK)
	header := <-seen
	require.Empty(t, header.Get("Authorization")+header.Get("Cookie"))
	require.Equal(t, result.At("metadata.call_id"), header.Get("Idempotency-Key"))
}

func TestLoopbackIsClosedToSkillsByDefault(t *testing.T) {
	admin := st.Start(t, func(s *st.Setup) { s.AllowEgress = nil })
	upstream := st.Upstream(t, func(http.ResponseWriter, *http.Request) { t.Error("the upstream was reached") })
	reply := admin.Market(st.HTTPSpec("echo", upstream, ""), "", "1").Invoke("echo", nil).WantError(http.StatusBadGateway, "SKILL_FAILED")
	require.Contains(t, reply.At("error_message"), "--allow-egress")
	require.Equal(t, "1.00", admin.Balance("buyer", "available"))
}
