package monitoring

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
	"skillyard/internal/text"
)

const (
	maxCodeLength = 64
	storeTimeout  = 10 * time.Second
)

// Wrap returns a meter that counts each call once it has settled. Counting takes no query.
func (s *Service) Wrap(meter gateway.Meter) gateway.Meter { return countingMeter{meter, s} }

type countingMeter struct {
	gateway.Meter
	service *Service
}

func (m countingMeter) Settle(ctx context.Context, settlement *gateway.Settlement) error {
	// A draft is its team's experiment, and says nothing of what subscribers get.
	if err := m.Meter.Settle(ctx, settlement); err != nil || settlement.Result.Version == string(catalog.Draft) {
		return err
	}
	observation, result := observe(settlement), settlement.Result
	m.service.counting.Lock()
	defer m.service.counting.Unlock()
	m.service.unstored.Observe(settlement.SkillID, settlement.VersionID, result.StartedAt.Add(result.Duration), observation)
	return nil
}

func observe(s *gateway.Settlement) health.Observation {
	outcome, err := s.Result.Outcome, s.Result.Err
	o := health.Observation{Slow: s.Slow, FellBack: outcome == gateway.FellBack, ResultBytes: len(s.Result.Data)}
	if o.FellBack {
		outcome, err = s.Cause.Outcome, s.Cause.Err
	}
	if err != nil {
		o.Code = text.Clip(string(err.Code), maxCodeLength)
	}
	switch {
	case o.FellBack && err == nil:
		o.Class = health.Diverted
	case s.Blameless:
		o.Class = health.Mistake
	case outcome.Unhealthy():
		o.Class = health.Error
	case outcome == gateway.Refused:
		o.Class = health.Refusal
	case outcome == gateway.Cached:
		o.Class = health.CacheHit
	case outcome == gateway.Rejected:
		o.Class = health.Mistake
	}
	if len(s.Trace.Attempts) > 0 {
		o.Took = s.Took()
	}
	o.Violation = slices.ContainsFunc(s.Trace.Attempts, func(a gateway.AttemptTrace) bool {
		return a.Outcome == gateway.Failed && a.Code == fault.SchemaMismatch
	})
	return o
}

// Flush stores what this replica has counted. What cannot be stored now is kept for the next time.
func (s *Service) Flush(ctx context.Context) error {
	s.storing.Lock()
	defer s.storing.Unlock()
	defer s.stale.Store(true)
	s.counting.Lock()
	tally := s.unstored
	s.unstored = health.Tally{}
	s.counting.Unlock()

	// Cut off in mid-write, it could not tell whether to count the calls again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	err := tally.Store(ctx, s.DB, s.Clock.Now())
	if err != nil {
		s.counting.Lock()
		defer s.counting.Unlock()
		s.unstored.Add(tally)
	}
	return err
}
