package demo

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// plannedCall is a call that never ran, with its made-up ending.
type plannedCall struct {
	id        uuid.UUID
	agent     *agent
	skill     string
	startedAt time.Time
	duration  time.Duration
	// input, if set, stands in for an example's.
	input   json.RawMessage
	units   int64
	outcome gateway.Outcome
	err     *fault.Error
	// retried is true for a success at the second attempt.
	retried bool
	// version is the one that it goes to, unless that is left to the gateway.
	version string
}

// officeHours is the percentage of a day's calls in each hour, for agents that serve people.
var officeHours = [24]float64{0.3, 0.2, 0.2, 0.2, 0.3, 0.5, 1, 2.5, 6, 10, 11.5, 11, 7, 8.5, 10.5, 10, 8, 5, 2.5, 1.5, 1.2, 1, 0.7, 0.4}

// slowSpell is a few days on which one skill often times out.
var slowSpell = struct {
	skill             string
	firstDay, lastDay int
}{"find_duplicates", 22, 24}

// oftenCached is the skill that is asked the same things again and again.
const oftenCached = "retrieve_knowledge"

// planCalls returns the story's calls in order of time.
func (s *story) planCalls() (calls []plannedCall) {
	random := rand.New(rand.NewPCG(6, 7)) //nolint:gosec // Seeded, so that the story can be written again.
	for day := 1; day <= days; day++ {
		// Use more than doubles over the six weeks, and some days are busier than others.
		level := (0.45 + 0.55*float64(day)/days) * (0.85 + 0.3*random.Float64())
		for hour, end := s.day(day), s.day(day+1); hour.Before(end); hour = hour.Add(time.Hour) {
			for _, a := range agents {
				share := a.shareOfDay(hour.In(s.settings.Zone))
				for _, h := range a.habits {
					// A made-up call has no children, so a composed skill gets only real ones.
					if day <= h.since || len(s.skills[h.skill].Manifest.Dependencies) > 0 {
						continue
					}
					// Waits drawn from the exponential distribution make arrivals cluster as real ones do.
					expected := h.daily * level * share
					for n := random.ExpFloat64(); n < expected; n += random.ExpFloat64() {
						at := hour.Add(time.Second + time.Duration(n/expected*float64(time.Hour-time.Minute)))
						calls = append(calls, s.planCall(random, a, h.skill, day, at.Truncate(time.Microsecond)))
					}
				}
			}
		}
	}
	calls = slices.DeleteFunc(calls, func(c plannedCall) bool { return !c.startedAt.Add(c.duration).Before(s.until) })
	slices.SortStableFunc(calls, func(a, b plannedCall) int { return a.startedAt.Compare(b.startedAt) })
	return calls
}

func (a *agent) shareOfDay(hour time.Time) float64 {
	switch {
	case a.batch:
		return 1.0 / 24
	case hour.Weekday() == time.Saturday || hour.Weekday() == time.Sunday:
		return officeHours[hour.Hour()] / 100 / 6
	}
	return officeHours[hour.Hour()] / 100
}

func (s *story) planCall(random *rand.Rand, a *agent, skill string, day int, at time.Time) plannedCall {
	offer := offerings[skill]
	c := plannedCall{
		id: gateway.NewCallID(at), agent: a, skill: skill, startedAt: at, outcome: gateway.Succeeded,
		duration: time.Duration(float64(offer.typical) * math.Exp(random.NormFloat64()/2)),
		units:    20 + random.Int64N(500),
	}
	// The id's random half is seeded too, so that a resumed load knows its own calls.
	const variant = 1 << 63
	binary.BigEndian.PutUint64(c.id[8:], random.Uint64()>>2|variant)

	timeouts := 0.001
	if skill == slowSpell.skill && day >= slowSpell.firstDay && day <= slowSpell.lastDay {
		timeouts = 0.3
	}
	switch draw := random.Float64(); {
	case draw > 1-timeouts:
		c.duration = s.skills[skill].Manifest.Limits.Timeout()
		c.outcome, c.err = gateway.Unknown, timedOut()
		if draw > 1-timeouts/4 {
			c.outcome, c.err = gateway.FellBack, nil
		}
	case draw < 0.003:
		c.outcome, c.err = gateway.Failed, crashed()
	case draw < 0.013:
		c.duration = checks
		c.outcome, c.err = gateway.Rejected, badInput(s.skills[skill].Manifest)
	case draw < 0.033 && offer.code != "":
		c.outcome, c.err = gateway.Refused, &fault.Error{Code: offer.code, Message: offer.message, FromSkill: true}
	case draw < 0.045:
		c.retried, c.duration = true, 2*c.duration+backOff
	case draw < 0.2 && skill == oftenCached:
		c.outcome, c.duration = gateway.Cached, 2*checks
	}
	return c
}
