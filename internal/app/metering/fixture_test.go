package metering

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/vault"
)

const callTimeout = 30 * time.Second

// fixture is a meter on its own database, with a buyer who has one unit of money and a seller.
type fixture struct {
	*Meter
	t             testing.TB
	clock         *clock.Manual
	buyer, seller int64
}

func newFixture(t testing.TB) *fixture {
	keys, err := vault.New(make([]byte, vault.KeySize))
	require.NoError(t, err)
	f := &fixture{t: t, clock: clock.At(time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC))}
	f.Meter = New(dbtest.Open(t), f.clock, keys, slog.New(slog.DiscardHandler))
	t.Cleanup(f.Close)
	f.buyer, f.seller = f.team("buyer"), f.team("seller")
	f.grant(f.buyer, money.Unit)
	return f
}

func (f *fixture) replica() *Meter {
	m := New(f.db, f.clock, f.keys, f.log)
	f.t.Cleanup(m.Close)
	return m
}

func (f *fixture) tx() db.Tx { return f.db.Read(context.Background()) }

func (f *fixture) team(slug string) int64 {
	team := identity.Team{Slug: slug, Name: slug}
	require.NoError(f.t, identity.CreateTeam(f.tx(), &team))
	require.NoError(f.t, ledger.OpenAccounts(f.tx(), team.ID))
	return team.ID
}

func (f *fixture) grant(teamID int64, amount money.Amount) {
	require.NoError(f.t, f.db.Tx(context.Background(), func(tx db.Tx) error {
		desk, err := ledger.Lock(tx, f.clock, teamID)
		if err == nil {
			_, err = desk.Fund(&ledger.Grant{TeamID: teamID, Amount: amount})
		}
		return err
	}))
}

// call describes a call by the buyer; key may be empty.
func (f *fixture) call(amount money.Amount, key string) *gateway.Hold {
	now := f.clock.Now()
	h := &gateway.Hold{
		CallID: gateway.NewCallID(now), Amount: amount, StartedAt: now, Deadline: now.Add(callTimeout),
		Parties: gateway.Parties{TeamID: f.buyer, AgentID: 1, SkillID: 1, VersionID: 1, ProviderTeamID: f.seller},
	}
	if key != "" {
		h.Key = &gateway.Key{Value: key, Fingerprint: sha256.Sum256([]byte("request"))}
	}
	return h
}

func (f *fixture) held(amount money.Amount, key string) *gateway.Hold {
	h := f.call(amount, key)
	require.NoError(f.t, f.Hold(f.t.Context(), h))
	return h
}

func ending(h *gateway.Hold, outcome gateway.Outcome, cost money.Amount) *gateway.Settlement {
	return &gateway.Settlement{Parties: h.Parties, Hold: h, Result: &gateway.Result{
		CallID: h.CallID, Outcome: outcome, Cost: cost, Units: 1, StartedAt: h.StartedAt, Data: json.RawMessage(`{"secret":"<b>"}`),
	}}
}

func (f *fixture) settle(h *gateway.Hold, outcome gateway.Outcome, cost money.Amount) (charged money.Amount) {
	s := ending(h, outcome, cost)
	require.NoError(f.t, f.Settle(f.t.Context(), s))
	return s.Result.Cost
}

func (f *fixture) replay(h *gateway.Hold) *gateway.Result {
	result, err := f.Replay(f.t.Context(), h.TeamID, *h.Key)
	require.NoError(f.t, err)
	return result
}

func (f *fixture) balance(teamID int64) ledger.Balance {
	balance, err := ledger.BalanceOf(f.tx(), teamID)
	require.NoError(f.t, err)
	return balance
}

// requireSpent checks that nothing is held, that the seller got what the buyer paid, and that the books agree.
func (f *fixture) requireSpent(spent money.Amount) {
	f.t.Helper()
	require.Equal(f.t, ledger.Balance{Available: money.Unit - spent, Spent: spent}, f.balance(f.buyer))
	require.Equal(f.t, ledger.Balance{Earned: spent}, f.balance(f.seller))
	require.EqualValues(f.t, spent, f.number(`SELECT coalesce(sum(cost), 0) FROM calls`))
	f.requireSound()
}

func (f *fixture) requireSound() {
	f.t.Helper()
	problems, err := ledger.Verify(f.tx())
	require.NoError(f.t, err)
	require.Empty(f.t, problems)
}

func (f *fixture) number(sql string, args ...any) (n int) {
	require.NoError(f.t, f.tx().Raw(sql, args...).Scan(&n).Error)
	return n
}

// together commits steps as one group, whatever the timing, and returns each one's answer.
func (f *fixture) together(steps ...step) []error {
	w := &writer{db: f.db, config: f.writer.config, clock: f.clock, log: f.log}
	defer w.disconnect()
	group := make([]*request, len(steps))
	for i, s := range steps {
		group[i] = &request{step: s}
	}
	w.write(group)
	answers := make([]error, len(group))
	for i, r := range group {
		answers[i] = r.err
	}
	return answers
}
