package budgeting_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/budgeting"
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

// The ids that the seed below gives out.
const buyer, seller, bot = 1, 2, 1

const seed = `
	INSERT INTO users (email, name, role, password_hash, created_at) VALUES
		('finance@example.com', 'Finance', 'finance', '', now()), ('owner@example.com', 'Owner', '', '', now()),
		('member@example.com', 'Member', '', '', now());
	INSERT INTO teams (slug, name, created_at) VALUES ('buyer', '客服', now()), ('seller', 'Big Seller', now());
	INSERT INTO memberships VALUES (1, 2, 'owner', now()), (1, 3, 'member', now());
	INSERT INTO agents (team_id, name, created_at) VALUES (1, 'bot', now()), (2, 'other bot', now())`

var (
	finance = authz.Actor{UserID: 1, Name: "Finance", Role: authz.Finance}
	owner   = authz.Actor{UserID: 2, Name: "Owner", Teams: []authz.Seat{{TeamID: buyer, Role: authz.Owner}}}
	member  = authz.Actor{UserID: 3, Name: "Member", Teams: []authz.Seat{{TeamID: buyer, Role: authz.Member}}}
)

type fixture struct {
	*budgeting.Service
	t     *testing.T
	clock *clock.Manual
	meter *metering.Meter
	// read is each person's last notification that news has returned.
	read map[int64]int
}

// newFixture starts two days before the end of March, when a forecast adds little.
func newFixture(t *testing.T) *fixture {
	policy, err := authz.Load()
	require.NoError(t, err)
	f := &fixture{t: t, clock: clock.At(time.Date(2026, 3, 30, 12, 0, 0, 0, time.UTC)), read: map[int64]int{}}
	f.Service = budgeting.New(&core.Core{DB: dbtest.Open(t), Clock: f.clock, Policy: policy, Log: slog.New(slog.DiscardHandler)})
	_, err = f.DB.Pool.Exec(t.Context(), seed)
	require.NoError(t, err)
	for _, team := range []int64{buyer, seller} {
		require.NoError(t, ledger.OpenAccounts(f.tx(), team))
	}
	f.meter = metering.New(f.DB, f.clock, nil, f.Log)
	t.Cleanup(f.meter.Close)
	return f
}

func (f *fixture) tx() db.Tx { return f.DB.Read(f.t.Context()) }

func (f *fixture) grant(amount string) {
	_, err := f.Grant(f.t.Context(), finance, "buyer", budgeting.GrantForm{Amount: amount})
	require.NoError(f.t, err)
}

func (f *fixture) terms(form budgeting.TermsForm) {
	require.NoError(f.t, f.SetTerms(f.t.Context(), finance, "buyer", form))
}

// call has the buyer's bot make a call that costs so many whole units.
func (f *fixture) call(units money.Amount) error {
	now, parties := f.clock.Now(), gateway.Parties{TeamID: buyer, AgentID: bot, VersionID: 1, ProviderTeamID: seller}
	hold := &gateway.Hold{CallID: gateway.NewCallID(now), Parties: parties, Amount: units * money.Unit, StartedAt: now, Deadline: now}
	if err := f.meter.Hold(f.t.Context(), hold); err != nil {
		return err
	}
	return f.meter.Settle(f.t.Context(), &gateway.Settlement{Parties: parties, Hold: hold, Result: &gateway.Result{
		CallID: hold.CallID, Outcome: gateway.Succeeded, Units: 1, Cost: hold.Amount,
	}})
}

func (f *fixture) spend(units money.Amount) { require.NoError(f.t, f.call(units)) }

func (f *fixture) budget(slug, month string) budgeting.Budget {
	b, err := f.Budget(f.t.Context(), finance, slug, month)
	require.NoError(f.t, err)
	return b
}

func (f *fixture) turnAt(t time.Time) {
	f.clock.Set(t)
	require.NoError(f.t, f.TurnMonth(f.t.Context()))
}

func (f *fixture) closeMonth(month time.Month) {
	require.NoError(f.t, f.DB.Tx(f.t.Context(), func(tx db.Tx) error {
		desk, err := ledger.LockAll(tx, f.clock)
		if err != nil {
			return err
		}
		return desk.Close(ledger.Month{Year: 2026, Month: month})
	}))
}

func (f *fixture) texts(sql string, args ...any) (texts []string) {
	require.NoError(f.t, f.tx().Raw(sql, args...).Scan(&texts).Error)
	return texts
}

// news returns the titles of a person's notifications about budgets since it was last asked.
func (f *fixture) news(person authz.Actor) []string {
	titles := f.texts(`SELECT title FROM notifications WHERE user_id = ? AND kind LIKE 'budget.%' ORDER BY id OFFSET ?`, person.UserID, f.read[person.UserID])
	f.read[person.UserID] += len(titles)
	return titles
}

func (f *fixture) audited() []string { return f.texts(`SELECT action FROM audit_entries ORDER BY id`) }

func requireFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	require.True(t, fault.Is(err, code), "want %s, got %v", code, err)
	require.ErrorContains(t, err, words)
}
