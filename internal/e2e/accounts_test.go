package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	st "skillyard/internal/servertest"
)

func inboxHolds(c *st.Client, words string) int {
	return strings.Count(strings.Join(c.Get("/notifications").Each("items", "title"), "\n"), words)
}

func TestAKeyWarnsExpiresAndRotatesWithAnOverlap(t *testing.T) {
	const day = 24 * time.Hour
	now := clock.At(time.Now())
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	s.Team("ops")
	owner := s.Member("ops", "owner")
	owner.Post("/teams/ops/agents", st.Object{"name": "bot", "expires_in_days": -1}).Want(http.StatusBadRequest)
	made := owner.Post("/teams/ops/agents", st.Object{"name": "bot", "expires_in_days": 30}).Want(http.StatusCreated)
	first, keys := s.As(made.At("key")), "/teams/ops/agents/"+made.At("id")+"/keys"
	token := s.As(owner.Post("/users/owner@ops.example/tokens", st.Object{"name": "ci", "expires_in_days": 30}).At("token"))

	first.Get("/me").Want(http.StatusOK)
	require.NoError(t, s.Running.App.Accounts.StoreUses(t.Context()))
	used, err := time.Parse(time.RFC3339, owner.Get(keys).At("items.0.last_used_at"))
	require.NoError(t, err)
	require.WithinDuration(t, now.Now(), used, time.Millisecond)

	for _, step := range []struct {
		after    time.Duration
		warnings int
	}{{15 * day, 0}, {day, 1}, {12 * day, 1}, {day, 2}, {time.Hour, 2}} {
		now.Advance(step.after)
		require.NoError(t, s.Running.App.Accounts.WarnOfExpiry(t.Context()))
		require.Equal(t, step.warnings, inboxHolds(owner, "The key of bot expires"))
		require.Equal(t, step.warnings, inboxHolds(owner, "Your token ci expires"))
	}

	// An overlap of a week does not lengthen the 23 hours that are left.
	second := s.As(owner.Post(keys, st.Object{"overlap_hours": 168}).Want(http.StatusCreated).At("key"))
	first.Get("/me").Want(http.StatusOK)
	now.Advance(23 * time.Hour)
	for _, expired := range []*st.Client{first, token} {
		require.Contains(t, expired.Get("/me").Want(http.StatusUnauthorized).At("error_message"), "expired on")
	}
	third := owner.Post(keys, nil).Want(http.StatusCreated)
	expires, err := time.Parse(time.RFC3339, third.At("expires_at"))
	require.NoError(t, err)
	require.WithinDuration(t, now.Now().Add(30*day), expires, time.Millisecond)
	now.Advance(day - time.Second)
	second.Get("/me").Want(http.StatusOK)
	now.Advance(time.Second)
	second.Get("/me").Want(http.StatusUnauthorized)

	fourth := owner.Post(keys, st.Object{"overlap_hours": 0}).Want(http.StatusCreated)
	s.As(third.At("key")).Get("/me").Want(http.StatusUnauthorized)
	require.Equal(t, "agent:"+made.At("id"), s.As(fourth.At("key")).Get("/me").At("id"))
	owner.Do(http.MethodDelete, keys+"/"+fourth.At("id"), nil).Want(http.StatusNoContent)
	s.As(fourth.At("key")).Get("/me").Want(http.StatusUnauthorized)
}

func TestDeactivationEndsAccessOnEveryReplicaAndFlagsSkills(t *testing.T) {
	const user = "/users/owner@maker.example"
	s := st.Start(t)
	replica := s.Replica()
	s.Team("maker")
	owner, maintainer := s.Member("maker", "owner"), s.Member("maker", "maintainer")
	maintainer.Publish("maker", st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "").Want(http.StatusCreated)
	owner.Post("/teams/maker/invitations", st.Object{"role": "owner"}).Want(http.StatusCreated)
	s.Post(user+"/password-links", nil).Want(http.StatusCreated)
	owner.On(replica.Client).Get("/me").Want(http.StatusOK)

	require.Contains(t, s.Post(user+"/deactivate", nil).Want(http.StatusConflict).At("error_message"), "last owner of maker")
	s.Post(user+"/deactivate", st.Object{"successor": "owner@maker.example"}).Want(http.StatusBadRequest)
	s.Post(user+"/deactivate", st.Object{"successor": "maintainer@maker.example"}).Want(http.StatusOK)
	owner.Get("/me").Want(http.StatusUnauthorized)
	require.Eventually(t, func() bool { return owner.On(replica.Client).Get("/me").Status == http.StatusUnauthorized }, time.Minute, 10*time.Millisecond)
	var links int
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Raw("SELECT count(*) FROM links WHERE email <> 'maintainer@maker.example'").Scan(&links).Error)
	require.Zero(t, links)
	s.Post(user+"/tokens", st.Object{"name": "t"}).Want(http.StatusConflict)
	s.Post(user+"/password-links", nil).Want(http.StatusConflict)

	require.Equal(t, "owner", maintainer.Get("/me").At("teams.0.role"))
	s.Do(http.MethodDelete, "/teams/maker/members/maintainer@maker.example", nil).Want(http.StatusConflict)
	require.Equal(t, []string{"echo"}, maintainer.Get("/flagged-skills").Each("items", "skill"))
	require.Equal(t, 1, inboxHolds(maintainer, "echo needs an owner"))
	require.Empty(t, s.Person("outsider@example.com", "").Get("/flagged-skills").Each("items", "skill"))

	s.Post(user+"/reactivate", nil).Want(http.StatusOK)
	owner.Get("/me").Want(http.StatusUnauthorized)
	require.Empty(t, s.Get("/flagged-skills").Each("items", "skill"))
	back := s.As(s.Post(user+"/tokens", st.Object{"name": "t"}).Want(http.StatusCreated).At("token"))
	require.Equal(t, "owner", back.Get("/me").At("teams.0.role"))
	require.Zero(t, inboxHolds(back, "needs an owner"))

	s.Person("admin@example.com", "admin").Post("/users/admin@example.com/deactivate", nil).Want(http.StatusConflict)
}

func TestAnArchivedTeamDoesNothingAndKeepsItsLedger(t *testing.T) {
	now := clock.At(time.Date(2031, 3, 10, 12, 0, 0, 0, time.UTC))
	s := st.Start(t, func(setup *st.Setup) { setup.Clock = now })
	url := st.Upstream(t, st.Echo)
	agent := s.Market(st.HTTPSpec("echo", url, ""), "", "1")
	buyer := s.Member("buyer", "owner")
	s.Do(http.MethodPatch, "/teams/buyer/budget", st.Object{"allowance": "5"}).Want(http.StatusOK)
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	export := func() string { return s.Get("/billing/export?month=2031-03&format=csv").Want(http.StatusOK).Body }
	before, available := export(), s.Balance("buyer", "available")
	require.Contains(t, before, "echo")

	require.Equal(t, "buyer", s.Get("/teams/maker/archive").At("skills.0.subscribers.0"))
	s.Post("/teams/maker/archive", nil).Want(http.StatusOK)
	require.Contains(t, agent.Invoke("echo", st.Object{}).At("error_message"), "Its team is archived")
	require.Equal(t, 1, inboxHolds(buyer, "echo was disabled"))
	s.Publish("maker", st.HTTPSpec("other", url, ""), "").Want(http.StatusConflict)
	s.Post("/skills/echo/enable", st.Object{}).Want(http.StatusConflict)
	s.Post("/teams/maker/restore", nil).Want(http.StatusOK)

	s.Post("/teams/buyer/archive", nil).Want(http.StatusOK)
	agent.Invoke("echo", st.Object{}).WantError(http.StatusForbidden, "FORBIDDEN")
	buyer.Invoke("echo", st.Object{}).WantError(http.StatusForbidden, "NOT_SUBSCRIBED")
	for path, body := range map[string]st.Object{"subscriptions": {"skill": "echo"}, "grants": {"amount": "1", "memo": "m"}, "agents": {"name": "a"}, "invitations": {"role": "member"}} {
		require.Contains(t, s.Post("/teams/buyer/"+path, body).Want(http.StatusConflict).At("error_message"), "archived")
	}
	s.Do(http.MethodPatch, "/teams/buyer/budget", st.Object{"allowance": "9"}).Want(http.StatusConflict)
	require.Equal(t, before, export())

	now.Advance(31 * 24 * time.Hour)
	require.NoError(t, s.Running.App.Budgeting.TurnMonth(t.Context()))
	require.NoError(t, s.Running.App.Closing.Advance(t.Context()))
	require.Equal(t, available, buyer.Balance("buyer", "available"))
	buyer.Get("/teams/buyer/statements/2031-03").Want(http.StatusOK)
	require.Equal(t, "true", s.Get("/ledger/verify").Want(http.StatusOK).At("ok"))

	s.Post("/teams/buyer/restore", nil).Want(http.StatusOK)
	s.Subscribe("buyer", "echo")
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
}

func TestAnArchivedTeamsDebtCanBePaidAndNoMore(t *testing.T) {
	s := st.Start(t)
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "")
	s.Do(http.MethodPatch, "/teams/buyer/budget", st.Object{"credit_limit": "1"}).Want(http.StatusOK)
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	s.Post("/teams/buyer/archive", nil).Want(http.StatusOK)
	s.Post("/teams/buyer/grants", st.Object{"amount": "0.03", "memo": "paid"}).Want(http.StatusConflict)
	s.Grant("buyer", "0.02")
}
