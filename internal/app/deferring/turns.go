package deferring

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/async"
	"skillyard/internal/db"
)

// The bounds on one replica's turns. A skill's own max_concurrency holds too.
const (
	maxTurns         = 256
	maxTurnsPerSkill = 64
	// renewEvery is also how soon a run hears that it was cancelled on another replica.
	renewEvery = 500 * time.Millisecond
)

// turns is the turns that this replica is working on. One goroutine renews all their leases.
type turns struct {
	mu       sync.Mutex
	leased   map[async.Turn]context.CancelFunc
	bySkill  map[int64]int
	count    int
	draining bool
	working  sync.WaitGroup

	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}
}

func startTurns(database *db.DB, log *slog.Logger) *turns {
	t := &turns{leased: map[async.Turn]context.CancelFunc{}, bySkill: map[int64]int{}, stopped: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	go t.renew(database, log)
	return t
}

// enter makes room for a turn, and says how many others the skill has here.
func (t *turns) enter(skillID int64) (others int, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if others = t.bySkill[skillID]; t.draining || t.count >= maxTurns || others >= maxTurnsPerSkill {
		return others, false
	}
	t.count, t.bySkill[skillID] = t.count+1, others+1
	t.working.Add(1)
	return others, true
}

func (t *turns) leave(skillID int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.count--
	if t.bySkill[skillID]--; t.bySkill[skillID] == 0 {
		delete(t.bySkill, skillID)
	}
	t.working.Done()
}

// keep renews a turn's lease until release is called. The context ends if the lease is lost.
func (t *turns) keep(turn async.Turn) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(t.ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leased[turn] = cancel
	return ctx, func() {
		cancel()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.leased, turn)
	}
}

func (t *turns) interrupt(lost func(async.Turn) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for turn, cancel := range t.leased {
		if lost(turn) {
			cancel()
		}
	}
}

func (t *turns) interruptCall(id uuid.UUID) {
	t.interrupt(func(turn async.Turn) bool { return turn.ID == id })
}

func (t *turns) renew(database *db.DB, log *slog.Logger) {
	defer close(t.stopped)
	ticker := time.NewTicker(renewEvery)
	defer ticker.Stop()
	for heard := time.Now(); ; {
		select {
		case <-t.ctx.Done():
			return
		case <-ticker.C:
		}
		t.mu.Lock()
		held := slices.Collect(maps.Keys(t.leased))
		t.mu.Unlock()
		if len(held) == 0 {
			heard = time.Now()
			continue
		}
		ctx, cancel := context.WithTimeout(t.ctx, async.Lease/6)
		standing, err := async.Renew(database.Read(ctx), held)
		cancel()
		if err == nil {
			heard = time.Now()
		} else if time.Since(heard) < async.Lease/2 {
			continue
		} else {
			// Another replica is about to take them over, and a call must not run in two places.
			log.Warn("stopping the pending calls whose leases could not be renewed", "calls", len(held), "error", err)
		}
		t.interrupt(func(turn async.Turn) bool { return slices.Contains(held, turn) && !slices.Contains(standing, turn) })
	}
}

func (t *turns) isDraining() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.draining
}

func (t *turns) drain(patience time.Duration) {
	t.mu.Lock()
	t.draining = true
	t.mu.Unlock()
	defer time.AfterFunc(patience, t.cancel).Stop()
	t.working.Wait()
	t.cancel()
	<-t.stopped
}
