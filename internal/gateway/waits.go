package gateway

import (
	"context"
	"slices"
	"sync"
)

// waits knows which skills hold a slot while a call below them queues for another skill's. The gate
// refuses cycles, but two skills' different versions, or a backup, can still need each other's slots.
type waits struct {
	mu  sync.Mutex
	all []*wait
}

type wait struct {
	holders []string
	wanted  string
}

// awaitSlot does not wait for a slot whose holder is waiting for one of this call's ancestors' own.
func (g *Gateway) awaitSlot(ctx context.Context, c *call, slots *slots, w *waiter) bool {
	if holders := c.ancestors(); len(holders) > 0 {
		end, ok := g.waits.begin(holders, c.access.Skill)
		if !ok {
			c.decide("queue", "Not queued: the calls that hold the slots are waiting for this call's parent.")
			return slots.await(ctx, w, 0)
		}
		defer end()
	}
	return slots.await(ctx, w, c.patience(ctx, w))
}

// begin notes that the holders wait for a slot of wanted, unless that would close a circle.
func (w *waits) begin(holders []string, wanted string) (end func(), ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	blocked := []string{wanted}
	for i := 0; i < len(blocked); i++ {
		if slices.Contains(holders, blocked[i]) {
			return nil, false
		}
		for _, other := range w.all {
			if slices.Contains(other.holders, blocked[i]) && !slices.Contains(blocked, other.wanted) {
				blocked = append(blocked, other.wanted)
			}
		}
	}
	mine := &wait{holders, wanted}
	w.all = append(w.all, mine)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.all = slices.DeleteFunc(w.all, func(other *wait) bool { return other == mine })
	}, true
}
