package gateway

import (
	"context"
	"errors"
	"sync"
)

var errTerminated = errors.New("ended by the skill's owner")

// traffic is one skill's calls on this replica.
type traffic struct {
	slots slots

	mu           sync.Mutex
	terminations int
	ctx          context.Context
	cancel       context.CancelCauseFunc
}

func (g *Gateway) trafficOf(skillID int64) *traffic {
	return loadOrMake(&g.skills, skillID, func() *traffic { return &traffic{terminations: -1} })
}

// Terminate ends the skill's running and queued calls, unless this replica has already seen that
// count of terminations. It is a count and not a signal, so that a replica that hears late still acts once.
func (g *Gateway) Terminate(skillID int64, terminations int) {
	g.trafficOf(skillID).running(terminations)
}

// running returns the context under which calls now run.
func (t *traffic) running(terminations int) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if terminations > t.terminations {
		if t.cancel != nil {
			t.cancel(errTerminated)
		}
		t.terminations = terminations
		t.ctx, t.cancel = context.WithCancelCause(context.Background())
	}
	return t.ctx
}

func wasTerminated(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errTerminated) }
