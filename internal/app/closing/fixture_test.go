package closing_test

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/closing"
	"skillyard/internal/app/core"
	"skillyard/internal/app/metering"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// The seed's teams. Each has an owner whose id is one more, and a skill and version with its own id.
const buyer, seller, third int64 = 1, 2, 3

var slugs = map[int64]string{buyer: "buyer", seller: "seller", third: "third"}

const seed = `
	INSERT INTO teams (slug, name, created_at) SELECT slug, initcap(slug), '2026-01-01' FROM unnest(ARRAY['buyer', 'seller', 'third']) slug;
	INSERT INTO users (email, name, role, password_hash, created_at) VALUES ('finance@example.com', 'Finance', 'finance', '', now());
	INSERT INTO users (email, name, role, password_hash, created_at) SELECT slug || '@example.com', name, '', '', now() FROM teams ORDER BY id;
	INSERT INTO memberships SELECT id, id + 1, 'owner', now() FROM teams;
	INSERT INTO bundles VALUES ('', '');
	INSERT INTO skills (name, name_key, team_id, owner_id, revision, created_at, updated_at)
		SELECT slug || '-skill', slug || 'skill', id, 1, 1, now(), now() FROM teams ORDER BY id;
	INSERT INTO skill_versions (skill_id, version, manifest, findings, readme, bundle_digest, published_by, created_at, status, rollout, canary_percent, promotion)
		SELECT id, '1.0.0', '{}', '[]', '', '', 1, now(), 'published', '', 0, 0 FROM skills ORDER BY id`

var (
	finance = authz.Actor{UserID: 1, Name: "Finance", Role: authz.Finance}
	because = closing.Why{Reason: "Wrong answers"}
	berlin  = func() *time.Location { zone, _ := time.LoadLocation("Europe/Berlin"); return zone }()
)

// fixture is books in Berlin, on 10 March 2026. No job runs unless a test calls it.
type fixture struct {
	*closing.Service
	t     *testing.T
	clock *clock.Manual
	meter *metering.Meter
}

func newFixture(t *testing.T) *fixture {
	policy, err := authz.Load()
	require.NoError(t, err)
	f := &fixture{t: t, clock: clock.At(time.Date(2026, 3, 10, 12, 0, 0, 0, berlin))}
	f.Service = closing.New(&core.Core{DB: dbtest.Open(t), Clock: f.clock, Policy: policy, Log: slog.New(slog.DiscardHandler)})
	f.meter = metering.New(f.DB, f.clock, nil, f.Log)
	t.Cleanup(func() { f.meter.Close() })
	f.exec(seed)
	for _, team := range []int64{buyer, seller, third} {
		require.NoError(t, ledger.OpenAccounts(f.tx(), team))
	}
	_, _, err = ledger.Configure(f.tx(), "EUR", berlin.String())
	require.NoError(t, err)
	return f
}

func (f *fixture) tx() db.Tx { return f.DB.Read(f.t.Context()) }

func (f *fixture) exec(sql string) {
	f.t.Helper()
	_, err := f.DB.Pool.Exec(f.t.Context(), sql)
	require.NoError(f.t, err)
}

func (f *fixture) column(sql string) (values []string) {
	f.t.Helper()
	require.NoError(f.t, f.tx().Raw(sql).Scan(&values).Error)
	return values
}

func (f *fixture) moveTo(month time.Month, day, hour int) {
	f.clock.Set(time.Date(2026, month, day, hour, 0, 0, 0, berlin))
}

func (f *fixture) grant(team int64, amount money.Amount) {
	require.NoError(f.t, f.DB.Tx(f.t.Context(), func(tx db.Tx) error {
		desk, err := ledger.Lock(tx, f.clock, team)
		if err == nil {
			_, err = desk.Fund(&ledger.Grant{TeamID: team, Amount: amount})
		}
		return err
	}))
}

// begin holds money for a call to the provider's skill.
func (f *fixture) begin(team, provider int64, amount money.Amount) (*gateway.Hold, error) {
	now := f.clock.Now()
	hold := &gateway.Hold{
		CallID: gateway.NewCallID(now), Amount: amount, StartedAt: now, Deadline: now.Add(time.Minute),
		Parties: gateway.Parties{TeamID: team, UserID: team + 1, SkillID: provider, VersionID: provider, ProviderTeamID: provider},
	}
	return hold, f.meter.Hold(f.t.Context(), hold)
}

func (f *fixture) settle(hold *gateway.Hold, cost money.Amount) error {
	return f.meter.Settle(f.t.Context(), &gateway.Settlement{Parties: hold.Parties, Hold: hold, Result: &gateway.Result{
		CallID: hold.CallID, Outcome: gateway.Succeeded, Units: 1, Cost: cost, StartedAt: hold.StartedAt,
	}})
}

// call charges a whole call, and returns its id a second later.
func (f *fixture) call(team, provider int64, cost money.Amount) string {
	f.t.Helper()
	hold, err := f.begin(team, provider, cost)
	require.NoError(f.t, err)
	require.NoError(f.t, f.settle(hold, cost))
	f.clock.Advance(time.Second)
	return hold.CallID.String()
}

func (f *fixture) advance() {
	f.t.Helper()
	require.NoError(f.t, f.Advance(f.t.Context()))
}

func (f *fixture) close(month string) error {
	_, err := f.Close(f.t.Context(), finance, month)
	return err
}

func (f *fixture) statement(team int64, month string) ledger.Statement {
	f.t.Helper()
	s, err := f.Statement(f.t.Context(), finance, slugs[team], month)
	require.NoError(f.t, err)
	return s
}

func (f *fixture) balance(team int64) ledger.Balance {
	balance, err := ledger.BalanceOf(f.tx(), team)
	require.NoError(f.t, err)
	return balance
}

func (f *fixture) requireSound() {
	f.t.Helper()
	problems, err := ledger.Verify(f.tx())
	require.NoError(f.t, err)
	require.Empty(f.t, problems)
}

func requireFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	require.True(t, fault.Is(err, code), "want %s, got %v", code, err)
	require.ErrorContains(t, err, words)
}

func linesOf(section ledger.Section) (lines []string) {
	for _, line := range section.Lines {
		lines = append(lines, fmt.Sprint(line.Label(), " ", line.Exact))
	}
	return lines
}

// race runs work n times at once, and returns each run's error.
func race(n int, work func(i int) error) []error {
	errs := make([]error, n)
	var racing sync.WaitGroup
	for i := range n {
		racing.Go(func() { errs[i] = work(i) })
	}
	racing.Wait()
	return errs
}
