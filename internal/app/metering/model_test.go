package metering

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// model is the ledger at its plainest: one step at a time, in maps.
type model struct {
	*fixture
	random   *rand.Rand
	teams    []int64
	balances map[int64]*ledger.Balance
	claimed  map[string]bool
	calls    []*modelCall
}

type modelCall struct {
	*gateway.Hold
	held, settled bool
	charged       money.Amount
}

// TestTheLedgerAgreesWithASimpleModel mixes grants, holds, settlements, repeats, crashes and sweeps.
func TestTheLedgerAgreesWithASimpleModel(t *testing.T) {
	f := newFixture(t)
	for seed := range uint64(3) {
		m := &model{fixture: f, random: rand.New(rand.NewPCG(seed, 0)), balances: map[int64]*ledger.Balance{}, claimed: map[string]bool{}}
		for i := range 3 {
			id := f.team(fmt.Sprintf("team-%d-%d", seed, i))
			m.teams, m.balances[id] = append(m.teams, id), &ledger.Balance{}
		}
		for round := range 60 {
			[]func(){m.fund, m.passTime, m.sweep, m.commitGroup, m.commitGroup, m.commitGroup}[m.random.IntN(6)]()
			for id, want := range m.balances {
				require.Equal(t, *want, f.balance(id), "seed %d, round %d", seed, round)
			}
		}
		f.requireSound()
	}
	require.Greater(t, f.number(`SELECT count(*) FROM ledger_entries WHERE kind = 'charge'`), 50)
	require.Positive(t, f.number(`SELECT count(*) FROM calls WHERE abandoned`))
}

func (m *model) anyTeam() int64 { return m.teams[m.random.IntN(len(m.teams))] }

func (m *model) fund() {
	team, amount := m.anyTeam(), money.Amount(1+m.random.IntN(1000))
	m.grant(team, amount)
	m.balances[team].Available += amount
}

func (m *model) passTime() { m.clock.Advance(time.Duration(m.random.IntN(100)) * time.Second) }

func (m *model) expired(c *modelCall) bool { return m.clock.Now().Sub(c.Deadline) > time.Minute }

func (m *model) release(c *modelCall) {
	m.balances[c.TeamID].Held -= c.Amount
	m.balances[c.TeamID].Available += c.Amount
	c.held = false
}

func (m *model) sweep() {
	require.NoError(m.t, m.Sweep(m.t.Context()))
	for _, c := range m.calls {
		if c.held && m.expired(c) {
			m.release(c)
		}
	}
}

func (m *model) commitGroup() {
	var steps []step
	var checks []func(error)
	// Only a call whose hold was acknowledged can settle. Those that are never picked have crashed.
	recent := slices.Clone(m.calls[max(0, len(m.calls)-12):])
	for range 1 + m.random.IntN(20) {
		next := m.planHold
		if len(recent) > 0 && m.random.IntN(2) == 0 {
			next = func() (step, func(error)) { return m.planSettlement(recent[m.random.IntN(len(recent))]) }
		}
		s, check := next()
		steps, checks = append(steps, s), append(checks, check)
	}
	for i, answer := range m.together(steps...) {
		checks[i](answer)
	}
}

func (m *model) planHold() (step, func(error)) {
	team, key := m.anyTeam(), ""
	if m.random.IntN(3) == 0 {
		key = fmt.Sprint(team, "/", m.random.IntN(10))
	}
	h := m.call(money.Amount(m.random.IntN(100)), key)
	h.TeamID, h.ProviderTeamID = team, m.anyTeam()
	payer := m.balances[team]
	switch {
	case key != "" && m.claimed[key]:
		return newHolding(h), func(err error) { require.ErrorIs(m.t, err, gateway.ErrKeyTaken) }
	case h.Amount > payer.Available:
		return newHolding(h), func(err error) { require.True(m.t, fault.Is(err, fault.BudgetExceeded), err) }
	}
	payer.Available -= h.Amount
	payer.Held += h.Amount
	m.claimed[key] = true
	m.calls = append(m.calls, &modelCall{Hold: h, held: true})
	return newHolding(h), func(err error) { require.NoError(m.t, err) }
}

func (m *model) planSettlement(c *modelCall) (step, func(error)) {
	outcome := []gateway.Outcome{gateway.Succeeded, gateway.Succeeded, gateway.Refused, gateway.Failed}[m.random.IntN(4)]
	cost := money.Amount(m.random.IntN(100))
	if c.held {
		m.release(c)
		if outcome == gateway.Succeeded && !m.expired(c) {
			c.charged = min(cost, c.Amount)
			m.balances[c.TeamID].Available -= c.charged
			m.balances[c.TeamID].Spent += c.charged
			m.balances[c.ProviderTeamID].Earned += c.charged
		}
	}
	if !c.settled && c.Key != nil && outcome == gateway.Failed {
		m.claimed[c.Key.Value] = false
	}
	c.settled = true
	s := newSettling(ending(c.Hold, outcome, cost), m.keys)
	return s, func(err error) {
		require.NoError(m.t, err)
		require.Equal(m.t, c.charged, s.charged)
	}
}
