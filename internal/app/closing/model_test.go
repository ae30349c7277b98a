package closing_test

import (
	"time"

	"skillyard/internal/gateway"
	"skillyard/internal/money"
)

// model is the books as a list of sums on paper. Months are such as 2026-03, and so sort as text.
type model struct {
	open, closedThrough string
	moves               []move
	charges             []*charged
	// holds are the calls that have begun and not ended, whether or not their server lives.
	holds map[*gateway.Hold]bool
}

// move adds to one section of one team's statement.
type move struct {
	team                     int64
	month, section, corrects string
	amount                   money.Amount
}

type charged struct {
	*gateway.Hold
	cost     money.Amount
	month    string
	refunded bool
}

func monthAt(t time.Time) string { return t.In(berlin).Format("2006-01") }

// add books an amount in the month that it is about, unless that is closed.
func (m *model) add(team int64, section, about string, amount money.Amount) {
	if about <= m.closedThrough {
		m.moves = append(m.moves, move{team, m.open, section, about, amount})
	} else {
		m.moves = append(m.moves, move{team, about, section, "", amount})
	}
}

func (m *model) charge(hold *gateway.Hold, cost money.Amount) {
	m.add(hold.TeamID, "costs", m.open, cost)
	m.add(hold.ProviderTeamID, "earnings", m.open, cost)
	m.charges = append(m.charges, &charged{Hold: hold, cost: cost, month: m.open})
}

func (m *model) refund(c *charged) (done bool) {
	if c.refunded {
		return false
	}
	c.refunded = true
	m.add(c.TeamID, "costs", c.month, -c.cost)
	m.add(c.ProviderTeamID, "earnings", c.month, -c.cost)
	return true
}

// balance is at the end of a month.
func (m *model) balance(team int64, month string) (sum money.Amount) {
	signs := map[string]money.Amount{"funds": 1, "costs": -1}
	for _, v := range m.moves {
		if v.team == team && v.month <= month {
			sum += signs[v.section] * v.amount
		}
	}
	return sum
}

func (m *model) available(team int64) money.Amount {
	sum := m.balance(team, m.open)
	for hold := range m.holds {
		if hold.TeamID == team {
			sum -= hold.Amount
		}
	}
	return sum
}

// sums is a statement's amounts by section and the closed month that they name.
func (m *model) sums(team int64, month string) map[string]money.Amount {
	sums := map[string]money.Amount{}
	for _, v := range m.moves {
		if v.team == team && v.month == month {
			sums[v.section+v.corrects] += v.amount
		}
	}
	return sums
}
