package monitoring

import (
	"context"

	"skillyard/internal/health"
)

// Pulses returns every skill's health in brief. It is read again after each Flush, by the first
// to ask; the others, and everyone while the database is away, get the last reading.
func (s *Service) Pulses(ctx context.Context) *health.Pulses {
	last := s.pulses.Load()
	if last == nil {
		s.reading.Lock()
	} else if !s.stale.Load() || !s.reading.TryLock() {
		return last
	}
	defer s.reading.Unlock()
	if last = s.pulses.Load(); !s.stale.Swap(false) && last != nil {
		return last
	}
	fresh, err := health.ReadPulses(s.DB.Read(ctx), s.Clock.Now())
	if err == nil {
		s.pulses.Store(fresh)
		return fresh
	}
	if ctx.Err() == nil {
		s.Log.Warn("could not read the skills' health", "error", err)
	}
	if last == nil {
		return &health.Pulses{}
	}
	return last
}
