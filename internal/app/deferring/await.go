package deferring

import (
	"context"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/async"
)

// Await returns when a call has ended, or at the end of patience. It tells nothing of the call.
func (s *Service) Await(ctx context.Context, callID uuid.UUID, patience time.Duration) {
	s.watch(ctx, callID, nil, patience, async.Ended)
}

// watch returns when a call has ended or is in that state, or at the end of patience. It polls, since
// any replica may run the call. done, which may be nil, is the end of a turn on this one.
func (s *Service) watch(ctx context.Context, id uuid.UUID, done <-chan struct{}, patience time.Duration, state async.State) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		select {
		case <-ctx.Done():
			return
		case <-done:
			done = nil
		case <-time.After(pause):
		}
		call, err := async.Find(s.DB.Read(ctx), id)
		// A server that is stopping starts nothing more, and should not be kept up by a call that it will not run.
		if err != nil || call.State == async.Ended || call.State == state || done == nil && s.turns.isDraining() {
			return
		}
	}
}
