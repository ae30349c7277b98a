package scraping

import (
	"context"
	"maps"
	"slices"
	"sync"

	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
)

// Outcomes are all that a call can come to.
var Outcomes = [...]gateway.Outcome{
	gateway.Succeeded, gateway.Cached, gateway.FellBack, gateway.Rejected, gateway.Refused, gateway.NotSent, gateway.Failed, gateway.Unknown,
}

// Bounds end the buckets of durations, in seconds.
var Bounds = [...]float64{0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60}

// Totals are a skill's calls on this replica since it started.
type Totals struct {
	// Calls go with Outcomes.
	Calls [len(Outcomes)]uint64
	// Buckets go with Bounds, and the last has the rest. They and Seconds count the calls in which the skill ran.
	Buckets [len(Bounds) + 1]uint64
	Seconds float64
}

// counter goes by a skill's id, so that who sees its totals is decided when they are read.
type counter struct {
	mu      sync.Mutex
	bySkill map[int64]Totals
}

// Wrap returns a meter that counts each call once it has settled.
func (s *Service) Wrap(meter gateway.Meter) gateway.Meter { return countingMeter{meter, &s.counter} }

type countingMeter struct {
	gateway.Meter
	counter *counter
}

func (m countingMeter) Settle(ctx context.Context, s *gateway.Settlement) error {
	if err := m.Meter.Settle(ctx, s); err != nil || s.Result.Version == string(catalog.Draft) {
		return err
	}
	m.counter.count(s)
	return nil
}

func (c *counter) count(s *gateway.Settlement) {
	c.mu.Lock()
	defer c.mu.Unlock()
	totals := c.bySkill[s.SkillID]
	if i := slices.Index(Outcomes[:], s.Result.Outcome); i >= 0 {
		totals.Calls[i]++
	}
	if len(s.Trace.Attempts) > 0 {
		bucket, _ := slices.BinarySearch(Bounds[:], s.Took().Seconds())
		totals.Buckets[bucket]++
		totals.Seconds += s.Took().Seconds()
	}
	c.bySkill[s.SkillID] = totals
}

func (c *counter) read() map[int64]Totals {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.bySkill)
}
