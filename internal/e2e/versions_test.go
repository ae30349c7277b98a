package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func echoVersion(url, version string, cents int) string {
	return fmt.Sprintf("name: echo\nversion: %s\ndescription: Echo.\nendpoints: {http: %q}\nbilling_metrics: {base_cost_cents: %d}\n", version, url, cents)
}

func TestAVersionNeverChangesAndANameIsOneTeams(t *testing.T) {
	admin := st.Start(t)
	url := st.Upstream(t, st.Echo)
	admin.Market(echoVersion(url, "1.0.0", 2), "", "")
	admin.Publish("maker", echoVersion(url, "1.0.0", 3), "").WantError(http.StatusConflict, "CONFLICT")
	admin.Publish("buyer", echoVersion(url, "2.0.0", 2), "").WantError(http.StatusConflict, "CONFLICT")
	admin.Publish("maker", strings.Replace(echoVersion(url, "2.0.0", 2), "echo", "E-cho", 1), "").WantError(http.StatusConflict, "CONFLICT")

	database := admin.Running.App.DB.Read(t.Context())
	require.ErrorContains(t, database.Exec("UPDATE skill_versions SET manifest = '{}'").Error, "never change")
	require.ErrorContains(t, database.Exec("UPDATE bundles SET archive = ''").Error, "never change")
}

func TestLaterVersionsWaitTheirTurn(t *testing.T) {
	admin := st.Start(t)
	url := st.Upstream(t, st.Echo)
	agent := admin.Market(echoVersion(url, "1.9.0", 2), "", "10")
	called := func() string { return agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.version") }
	pinned := func(version string) *st.Reply {
		return agent.Post("/skills/echo/invoke", st.Object{"version": version})
	}

	require.Equal(t, "waiting", admin.Publish("maker", echoVersion(url, "1.10.0", 2), "").Want(http.StatusCreated).At("rollout"))
	require.Equal(t, "1.9.0", called())
	require.Equal(t, "1.10.0", pinned("1.10.0").At("metadata.version"))
	admin.Post("/skills/echo/versions/1.10.0/promote", nil).Want(http.StatusOK)
	require.Equal(t, "1.10.0", called())

	require.Equal(t, "5", admin.Publish("maker", echoVersion(url, "1.10.1", 2), "").At("percent"))
	admin.Post("/skills/echo/rollback", nil).Want(http.StatusOK)
	require.Contains(t, pinned("1.10.1").WantError(http.StatusGone, "VERSION_RETIRED").At("error_message"), "1.10.0")

	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "2.0.0", 2), "promote": true}).Want(http.StatusCreated)
	require.Equal(t, "1.10.0", called(), "a subscription stays on its major")
	pinned("2.0.0").WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	pinned("3.0.0").WantError(http.StatusNotFound, "NOT_FOUND")
	skill := agent.Get("/skills/echo")
	require.Equal(t, "2.0.0", skill.At("version"))
	require.Equal(t, []string{"2.0.0", "1.10.1", "1.10.0", "1.9.0"}, skill.Each("versions", "version"))
}

func TestAHigherPriceWaitsThirtyDaysAndALowerOneDoesNot(t *testing.T) {
	now := clock.At(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))
	admin := st.Start(t, func(s *st.Setup) { s.Clock = now })
	url := st.Upstream(t, st.Echo)
	agent := admin.Market(echoVersion(url, "1.0.0", 2), "", "10")
	owner := admin.Member("buyer", "owner")
	cost := func() string { return agent.Invoke("echo", nil).Want(http.StatusOK).At("metadata.cost") }

	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "1.1.0", 5), "promote": true}).Want(http.StatusCreated)
	require.Contains(t, owner.Get("/notifications").At("items.0.title"), "rises to 0.05 USD per call on 2026-03-31")
	now.Advance(30*24*time.Hour - time.Second)
	require.Equal(t, "0.02", cost())
	now.Advance(time.Second)
	require.Equal(t, "0.05", cost())
	require.Equal(t, "0.05", owner.Get("/teams/buyer/subscriptions").At("items.0.price"))
	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "1.1.1", 5), "promote": true}).Want(http.StatusCreated)
	require.Equal(t, "0.05", cost(), "a release at the same price starts no new notice")
	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "1.2.0", 1), "promote": true}).Want(http.StatusCreated)
	require.Equal(t, "0.01", cost())
	admin.Post("/skills/echo/rollback", nil).Want(http.StatusOK)
	require.Equal(t, "0.01", cost(), "going back up is a rise like any other")
	require.Equal(t, "0.05", owner.Get("/teams/buyer/subscriptions").At("items.0.next_price"))
}

func TestALaterSensitiveVersionNeedsApprovalToo(t *testing.T) {
	admin := st.Start(t)
	url := st.Upstream(t, st.Echo)
	agent := admin.Market(echoVersion(url, "1.0.0", 0), "", "")
	admin.Post("/teams/maker/skills", st.Form{"spec": echoVersion(url, "1.1.0", 0) + "security_policy: {data_classification: restricted}", "promote": true}).Want(http.StatusCreated)
	agent.Post("/skills/echo/invoke", st.Object{"version": "1.1.0"}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	require.Equal(t, "1.0.0", agent.Invoke("echo", nil).At("metadata.version"))
	admin.Post("/skills/echo/subscribers/1/approve", nil).Want(http.StatusOK)
	require.Equal(t, "1.1.0", agent.Post("/skills/echo/invoke", st.Object{"purpose": "a test", "consent_id": "c-1"}).At("metadata.version"))
}
