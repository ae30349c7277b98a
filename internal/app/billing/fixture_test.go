package billing_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/billing"
	"skillyard/internal/app/budgeting"
	"skillyard/internal/app/core"
	"skillyard/internal/app/metering"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// The ids that the seed below gives out.
const (
	buyer, seller, idle  = 1, 2, 3
	firstBot, secondBot  = 1, 2
	oldVersion, newerOne = 1, 2
)

const seed = `
	INSERT INTO users (email, name, role, password_hash, created_at) VALUES
		('finance@example.com', 'Finance', 'finance', '', now()), ('owner@example.com', 'Owner', '', '', now()),
		('member@example.com', 'Member', '', '', now());
	INSERT INTO teams (slug, name, created_at) VALUES ('buyer', '客服', now()), ('seller', 'Seller', now()), ('idle', 'Idle', now());
	INSERT INTO memberships VALUES (1, 2, 'owner', now()), (1, 3, 'member', now());
	INSERT INTO agents (team_id, name, created_at) VALUES (1, '=SUM(A1), "bot"', now()), (2, '助手', now());
	INSERT INTO bundles VALUES ('', '');
	INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at) VALUES ('-words', 'words', 2, 1, 1, now(), now());
	INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion)
		SELECT 1, unnest(ARRAY['1.0.0', '1.1.0']), '{}', '[]', '', '', 1, now(), '', '', 0, 0`

var (
	finance = authz.Actor{UserID: 1, Name: "Finance", Role: authz.Finance}
	owner   = authz.Actor{UserID: 2, Teams: []authz.Seat{{TeamID: buyer, Role: authz.Owner}}}
)

type fixture struct {
	*billing.Service
	t     *testing.T
	clock *clock.Manual
}

func newFixture(t *testing.T) *fixture {
	policy, err := authz.Load()
	require.NoError(t, err)
	f := &fixture{t: t, clock: clock.At(time.Date(2026, 2, 27, 12, 0, 0, 0, time.UTC))}
	f.Service = billing.New(&core.Core{DB: dbtest.Open(t), Clock: f.clock, Policy: policy, Log: slog.New(slog.DiscardHandler)})
	_, err = f.DB.Pool.Exec(t.Context(), seed)
	require.NoError(t, err)
	for _, team := range []int64{buyer, seller, idle} {
		require.NoError(t, ledger.OpenAccounts(f.DB.Read(t.Context()), team))
	}
	return f
}

// withUsage adds charges on the last two days of February and on the first of March, which is then the present.
func (f *fixture) withUsage() *fixture {
	meter := metering.New(f.DB, f.clock, nil, f.Log)
	defer meter.Close()
	charge := func(parties gateway.Parties, units int64, cost money.Amount) {
		now := f.clock.Now()
		hold := &gateway.Hold{CallID: gateway.NewCallID(now), Parties: parties, Amount: cost, StartedAt: now, Deadline: now}
		require.NoError(f.t, meter.Hold(f.t.Context(), hold))
		require.NoError(f.t, meter.Settle(f.t.Context(), &gateway.Settlement{Parties: parties, Hold: hold, Result: &gateway.Result{
			CallID: hold.CallID, Outcome: gateway.Succeeded, Units: units, Cost: cost,
		}}))
	}
	for _, slug := range []string{"buyer", "seller"} {
		_, err := budgeting.New(f.Core).Grant(f.t.Context(), finance, slug, budgeting.GrantForm{Amount: "10", Memo: "February"})
		require.NoError(f.t, err)
	}
	byBot := gateway.Parties{TeamID: buyer, AgentID: firstBot, VersionID: oldVersion, ProviderTeamID: seller}
	charge(byBot, 2, 2*money.Cent)
	charge(byBot, 3, 3*money.Cent+1)
	f.clock.Advance(24 * time.Hour)
	charge(gateway.Parties{TeamID: buyer, UserID: owner.UserID, VersionID: newerOne, ProviderTeamID: seller}, 1, money.Cent)
	charge(gateway.Parties{TeamID: seller, AgentID: secondBot, VersionID: oldVersion, ProviderTeamID: buyer}, 1, money.Unit)
	f.clock.Advance(24 * time.Hour)
	charge(byBot, 1, money.Cent)
	// Bills must not need them.
	require.NoError(f.t, f.DB.Read(f.t.Context()).Exec(`DELETE FROM calls`).Error)
	return f
}

func (f *fixture) count(table string) (n int64) {
	require.NoError(f.t, f.DB.Read(f.t.Context()).Table(table).Count(&n).Error)
	return n
}
