package closing_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/closing"
	"skillyard/internal/app/metering"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

// simulation does each step to the real books and to the model.
type simulation struct {
	*fixture
	model
	random  *rand.Rand
	running []*gateway.Hold
	// months are those so far, and drafted when the job first found each over.
	months  []string
	drafted map[string]time.Time
	// seen is what has happened, so that a run cannot pass by doing nothing.
	seen map[string]bool
}

func TestASeededSimulationAgreesWithTheModel(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &simulation{fixture: newFixture(t), random: rand.New(rand.NewPCG(seed, 6)), drafted: map[string]time.Time{}, seen: seen}
			s.holds = map[*gateway.Hold]bool{}
			s.moveClock(s.clock.Now())
			s.fund()
			steps := slices.Concat(slices.Repeat([]func(){s.start, s.start, s.start, s.end, s.end}, 3), []func(){
				s.fund, s.crash, s.refundOne, s.refundOne, s.refundMany, s.adjust, s.wait, s.nearMidnight, s.runJobs, s.runJobs, s.runJobs, s.closeNext,
			})
			for i := range 300 {
				steps[s.random.IntN(len(steps))]()
				s.moveClock(s.clock.Now().Add(time.Second))
				for team := range slugs {
					require.Equal(t, s.available(team), s.fixture.balance(team).Available, "team %d after step %d", team, i)
				}
			}
			s.runJobs()
			s.compareStatements()
			s.requireSound()
		})
	}
	require.ElementsMatch(t, []string{
		"a refused call", "a call over midnight", "a crash", "a swept hold", "a second refund", "a span", "a late correction", "a close", "a close by itself",
	}, slices.Collect(maps.Keys(seen)))
}

func (s *simulation) see(what string, happened bool) {
	if happened {
		s.seen[what] = true
	}
}

func (s *simulation) team() int64 { return 1 + s.random.Int64N(3) }

func (s *simulation) upTo(most money.Amount) money.Amount {
	return 1 + money.Amount(s.random.Int64N(int64(most)))
}

// moveClock goes no further than into the next month.
func (s *simulation) moveClock(to time.Time) {
	s.clock.Set(to)
	if month := monthAt(to); month != s.open {
		s.open, s.months = month, append(s.months, month)
	}
}

func (s *simulation) wait() {
	s.moveClock(s.clock.Now().Add(time.Duration(s.random.IntN(6*24)) * time.Hour))
}

func (s *simulation) nearMidnight() {
	now := s.clock.Now().In(berlin)
	if soon := time.Date(now.Year(), now.Month()+1, 1, 0, 0, -4, 0, berlin); soon.After(now) && s.random.IntN(2) == 0 {
		s.moveClock(soon)
	}
}

func (s *simulation) fund() {
	team, amount := s.team(), s.upTo(money.Unit)
	s.grant(team, amount)
	s.add(team, "funds", s.open, amount)
}

func (s *simulation) start() {
	team, amount := s.team(), s.upTo(10*money.Cent)
	hold, err := s.begin(team, 1+(team+s.random.Int64N(2))%3, amount)
	if amount > s.available(team) {
		require.True(s.t, fault.Is(err, fault.BudgetExceeded), err)
		s.see("a refused call", true)
		return
	}
	require.NoError(s.t, err)
	s.holds[hold], s.running = true, append(s.running, hold)
}

func (s *simulation) expired(hold *gateway.Hold) bool {
	return s.clock.Now().After(hold.Deadline.Add(ledger.HoldGrace))
}

// end settles the newest call. It may ask for more than was held, or come too late to be charged.
func (s *simulation) end() {
	if len(s.running) == 0 {
		return
	}
	hold, cost := s.running[len(s.running)-1], s.upTo(8*money.Cent)
	s.running = s.running[:len(s.running)-1]
	require.NoError(s.t, s.settle(hold, cost))
	if delete(s.holds, hold); !s.expired(hold) {
		s.charge(hold, min(cost, hold.Amount))
		s.see("a call over midnight", monthAt(hold.StartedAt) != s.open)
	}
}

// crash replaces the meter, and forgets the calls that it was running.
func (s *simulation) crash() {
	s.see("a crash", len(s.running) > 0)
	s.meter.Close()
	s.meter, s.running = metering.New(s.DB, s.clock, nil, s.Log), nil
}

func (s *simulation) refundOne() {
	if len(s.charges) == 0 {
		return
	}
	c := s.charges[s.random.IntN(len(s.charges))]
	if _, err := s.RefundCall(s.t.Context(), finance, c.CallID.String(), because); s.refund(c) {
		require.NoError(s.t, err)
	} else {
		requireFault(s.t, err, fault.Conflict, "refunded already")
		s.see("a second refund", true)
	}
}

func (s *simulation) refundMany() {
	provider, since := s.team(), s.clock.Now().Add(-time.Duration(1+s.random.IntN(20*24))*time.Hour)
	until := since.Add(15 * 24 * time.Hour)
	var calls int64
	for _, c := range s.charges {
		if c.ProviderTeamID == provider && !c.StartedAt.Before(since) && c.StartedAt.Before(until) && s.refund(c) {
			calls++
		}
	}
	done, err := s.RefundSpan(s.t.Context(), finance, closing.SpanForm{
		Skill: slugs[provider] + "-skill", Since: since.Format(time.RFC3339), Until: until.Format(time.RFC3339),
	}, because)
	require.NoError(s.t, err)
	require.Equal(s.t, calls, done.Calls)
	s.see("a span", calls > 1)
}

func (s *simulation) adjust() {
	team, amount, about := s.team(), s.upTo(20*money.Cent), s.months[s.random.IntN(len(s.months))]
	form := closing.AdjustmentForm{Why: because, Direction: "up", Amount: amount.String(), Month: about}
	if s.random.IntN(2) == 0 {
		form.Direction, amount = "down", -amount
	}
	if _, err := s.Adjust(s.t.Context(), finance, slugs[team], form); amount > s.available(team) {
		requireFault(s.t, err, fault.Conflict, "available")
	} else {
		require.NoError(s.t, err)
		s.add(team, "costs", about, amount)
	}
}

func (s *simulation) drafts() []string {
	return s.months[slices.Index(s.months, s.closedThrough)+1 : len(s.months)-1]
}

func (s *simulation) closeNext() {
	if drafts := s.drafts(); len(drafts) > 0 && s.random.IntN(2) == 0 {
		require.NoError(s.t, s.close(drafts[0]))
		s.closedThrough = drafts[0]
		s.see("a close", true)
	}
}

func (s *simulation) runJobs() {
	require.NoError(s.t, s.meter.Sweep(s.t.Context()))
	before := len(s.holds)
	maps.DeleteFunc(s.holds, func(hold *gateway.Hold, _ bool) bool { return s.expired(hold) })
	s.see("a swept hold", len(s.holds) < before)
	s.advance()
	for _, month := range s.drafts() {
		if at, drafted := s.drafted[month]; !drafted {
			s.drafted[month] = s.clock.Now()
		} else if s.clock.Now().Sub(at) >= 72*time.Hour {
			s.closedThrough = month
			s.see("a close by itself", true)
		}
	}
}

func (s *simulation) compareStatements() {
	var number int64
	var last [third + 1]money.Amount
	for _, month := range s.months {
		for team := buyer; team <= third; team++ {
			got, sums := s.statement(team, month), map[string]money.Amount{}
			for _, name := range []string{"funds", "costs", "earnings"} {
				for _, line := range got.Section(name).Lines {
					sums[name+line.Corrects] += line.Exact
					s.see("a late correction", line.Corrects != "")
				}
			}
			require.Equal(s.t, s.sums(team, month), sums, "team %d in %s", team, month)
			require.Equal(s.t, last[team], got.Opening.Exact)
			last[team] = s.model.balance(team, month)
			require.Equal(s.t, last[team], got.Closing.Exact)
			if number++; month <= s.closedThrough {
				require.Equal(s.t, number, got.Number)
			} else {
				require.Zero(s.t, got.Number)
			}
		}
	}
}
