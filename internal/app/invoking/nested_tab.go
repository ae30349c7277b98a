package invoking

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// drawsPerCap sets how much of the cap a replica draws at a time. Most calls then need no query, and
// what a replica leaves unspent when it stops is a small part of the day's cap.
const drawsPerCap = 100

// tab is this replica's part of a ledger.Tab.
type tab struct {
	mu sync.Mutex
	ledger.Tab
	unspent money.Amount
	alerted []trouble
}

// trouble is a refusal of which the owner is told once a day.
type trouble struct {
	skill  string
	code   fault.Code
	capped bool
}

var errCapped = errors.New("the cap for one calling team is reached")

func (c *chooser) tabFor(callingTeamID int64) *tab {
	t := c.service.tabs.GetOrMake(teamAndSkill{callingTeamID, c.listing.ID}, func() *tab {
		return &tab{Tab: ledger.Tab{SkillID: c.listing.ID, TeamID: callingTeamID}}
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if day := c.service.Clock.Now().UTC().Truncate(24 * time.Hour); !day.Equal(t.Day) {
		t.Day, t.unspent, t.alerted = day, 0, nil
	}
	return t
}

// reserve sets amount aside. Call giveBack with what was not spent of it.
func (s *Service) reserve(ctx context.Context, t *tab, amount money.Amount) (giveBack func(money.Amount), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	limit := s.config.NestedSpendCap
	for _, draw := range [...]money.Amount{max(amount-t.unspent, limit/drawsPerCap), amount - t.unspent} {
		if t.unspent >= amount {
			break
		}
		if drawn, err := t.Draw(s.DB.Read(ctx), draw, limit); err != nil {
			return nil, err
		} else if drawn {
			t.unspent += draw
		}
	}
	if t.unspent < amount {
		return nil, fault.New(fault.BudgetExceeded, "It has reached the day's cap of %s for calls made for one team. An operator can raise --nested-spend-cap.", limit).Because(errCapped)
	}
	t.unspent -= amount
	day := t.Day
	return func(left money.Amount) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.Day.Equal(day) {
			t.unspent += left
		}
	}, nil
}

func (t *tab) firstAlert(a trouble) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.alerted, a) {
		return false
	}
	t.alerted = append(t.alerted, a)
	return true
}
