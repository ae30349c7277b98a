package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/servertest"
)

func startInMarch(t *testing.T) (*servertest.Server, *clock.Manual) {
	now := clock.At(time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC))
	return servertest.Start(t, func(setup *servertest.Setup) { setup.Clock = now }), now
}

func TestACallPaysForItsUnitsInFractionsOfACentUpToItsHold(t *testing.T) {
	s, _ := startInMarch(t)
	upstream := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Skill-Units", r.URL.Query().Get("units"))
		servertest.Echo(w, r)
	})
	priced := func(name, units, price string) string {
		return strings.Replace(servertest.HTTPSpec(name, upstream+"?units="+units, ""), "base_cost_cents: 2", price, 1)
	}
	const perRow = "unit: per_row, base_cost_cents: 0.0025, max_units: 100"
	agent := s.Market(priced("by-call", "7", "base_cost_cents: 0.5"), "", "1")
	for name, spec := range map[string]string{
		"few": priced("few", "7", perRow), "many": priced("many", "5000", perRow), "none": priced("none", "0", perRow),
		"timed": priced("timed", "7", "unit: per_second, base_cost_cents: 0.1, max_units: 1"),
		"dear":  priced("dear", "1", "unit: per_row, base_cost_cents: 1, max_units: 101"),
	} {
		s.Publish("maker", spec, "").Want(http.StatusCreated)
		s.Subscribe("buyer", name)
	}
	for _, call := range [][2]string{{"by-call", "0.005"}, {"few", "0.005175"}, {"many", "0.007675"}, {"none", "0.007675"}, {"timed", "0.008675"}} {
		agent.Invoke(call[0], nil).Want(http.StatusOK)
		require.Equal(t, call[1], s.Balance("buyer", "spent"), call[0])
	}
	require.Equal(t, "0.991325", s.Balance("buyer", "available"))
	require.Contains(t, agent.Invoke("dear", nil).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED").At("error_message"), "This call needs 1.01 USD")
}

func TestAnImportedAllowanceAndASubscriptionsCapStartAfreshWithNoCall(t *testing.T) {
	s, now := startInMarch(t)
	agent := s.Market(servertest.HTTPSpec("echo", servertest.Upstream(t, servertest.Echo), ""), "", "")
	finance := s.Person("finance@example.com", "finance")

	upload := func(file string) *servertest.Reply {
		return finance.Post("/budget-imports", servertest.Form{"file": []byte(file)})
	}
	require.Contains(t, upload("team;allowance\nbuyer;1,000").WantError(http.StatusBadRequest, "INVALID_REQUEST").At("error_message"), "Row 2")
	preview := upload("team;allowance;cost centre\nbuyer;1,50;R&D").Want(http.StatusCreated)
	require.Equal(t, "1.50", preview.At("added"))
	finance.Post("/budget-imports/"+preview.At("id")+"/apply", nil).Want(http.StatusOK)
	require.Equal(t, "R&D", finance.Get("/cost-centres").At("items.0.cost_centre"))

	capPath := "/teams/buyer/subscriptions/" + s.Get("/teams/buyer/subscriptions").At("items.0.id") + "/cap"
	s.Do(http.MethodPut, capPath, servertest.Object{"monthly_cap": "0.03"}).Want(http.StatusOK)
	agent.Invoke("echo", nil).Want(http.StatusOK)
	refusal := agent.Invoke("echo", nil).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
	require.Contains(t, refusal.At("error_message"), "the subscription's monthly cap of 0.03 USD has 0.01 USD available")
	require.Equal(t, "true", s.Get("/teams/buyer/caps").At("items.0.used_up"))

	now.Advance(12 * time.Hour)
	require.Eventually(t, func() bool { return s.Get("/teams/buyer/budget").At("budget") == "2.98" }, time.Minute, 20*time.Millisecond)
	require.Equal(t, "0.00", s.Get("/teams/buyer/caps").At("items.0.spent"))
	agent.Invoke("echo", nil).Want(http.StatusOK)
}

func TestTheSkillsOfACategoryShareItsCap(t *testing.T) {
	s, _ := startInMarch(t)
	upstream := servertest.Upstream(t, servertest.Echo)
	agent := s.Market(servertest.HTTPSpec("direct", upstream, ""), "", "1")
	for _, name := range []string{"first", "second"} {
		s.Publish("maker", servertest.HTTPSpec(name, upstream, "category: text"), "").Want(http.StatusCreated)
	}
	category := s.Post("/teams/buyer/subscriptions", servertest.Object{"category": "text"}).Want(http.StatusCreated).At("id")
	setCap := func(id string) *servertest.Reply {
		return s.Do(http.MethodPut, "/teams/buyer/subscriptions/"+id+"/cap", servertest.Object{"monthly_cap": "0.03"})
	}
	agent.Invoke("first", nil).Want(http.StatusOK)
	set := setCap(category).Want(http.StatusOK)
	require.Equal(t, []string{"text (category)", "0.02", "true"}, []string{set.At("name"), set.At("spent"), set.At("used_up")})
	agent.Invoke("second", nil).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")
	agent.Invoke("direct", nil).Want(http.StatusOK)

	var takenIn string
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw(`SELECT min(id)::text FROM subscriptions WHERE parent_id IS NOT NULL`).Scan(&takenIn).Error)
	require.Contains(t, setCap(takenIn).WantError(http.StatusNotFound, "NOT_FOUND").At("error_message"), "cap the category's subscription")
}
