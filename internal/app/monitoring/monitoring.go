// Package monitoring is the use cases of measuring how skills are doing.
package monitoring

import (
	"context"
	"sync"
	"sync/atomic"

	"skillyard/internal/app/core"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	breakerStage func(gateway.Content) gateway.Stage

	counting sync.Mutex
	unstored health.Tally
	storing  sync.Mutex

	reading sync.Mutex
	pulses  atomic.Pointer[health.Pulses]
	stale   atomic.Bool
}

// New returns the use cases. breakerStage tells how this replica's breaker for a version stands.
func New(c *core.Core, breakerStage func(gateway.Content) gateway.Stage) *Service {
	return &Service{Core: c, breakerStage: breakerStage, unstored: health.Tally{}}
}

// DeleteOld removes the measures and breaker events that are no longer kept.
func (s *Service) DeleteOld(ctx context.Context) error {
	if err := health.DeleteOldMeasures(s.DB.Read(ctx), s.Clock.Now()); err != nil {
		return err
	}
	return health.DeleteOldEvents(s.DB.Read(ctx), s.Clock.Now())
}
