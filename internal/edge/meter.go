package edge

import (
	"context"
	"sync"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
)

const (
	keptBytes = 2 << 20
	// resultBytes is about what a kept result takes beside its data.
	resultBytes = 1 << 10
)

// meter is a device's gateway.Meter. No money moves, and idempotency keys live in memory, so no payload reaches the disk.
type meter struct {
	counts *counts

	mu      sync.Mutex
	running map[string]*claim
	kept    *lru.Cache[string, *claim]
}

type claim struct {
	key    gateway.Key
	done   chan struct{}
	result gateway.Result
}

func newMeter(c *counts) *meter {
	weigh := func(_ string, c *claim) int { return min(resultBytes+len(c.result.Data), keptBytes) }
	return &meter{counts: c, running: map[string]*claim{}, kept: lru.Weighed(keptBytes, weigh)}
}

// find needs the lock.
func (m *meter) find(key string) *claim {
	if c, ok := m.kept.Get(key); ok && time.Since(c.result.StartedAt) < calls.KeyLifetime {
		return c
	}
	return m.running[key]
}

func (m *meter) Replay(ctx context.Context, _ int64, key gateway.Key) (*gateway.Result, error) {
	m.mu.Lock()
	c := m.find(key.Value)
	m.mu.Unlock()
	if c == nil {
		return nil, nil
	}
	if c.key != key {
		return nil, fault.New(fault.Conflict, "This idempotency key was used with another skill, version, input or user_id.")
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.done:
	}
	if !c.result.Outcome.Replayable() {
		return nil, nil
	}
	return new(c.result), nil
}

func (m *meter) Hold(_ context.Context, hold *gateway.Hold) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.find(hold.Key.Value) != nil {
		return gateway.ErrKeyTaken
	}
	m.running[hold.Key.Value] = &claim{key: *hold.Key, done: make(chan struct{})}
	return nil
}

func (m *meter) Settle(_ context.Context, s *gateway.Settlement) error {
	if s.Result.Version != "" {
		m.counts.add(s)
	}
	if s.Hold == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := s.Hold.Key.Value
	c := m.running[key]
	delete(m.running, key)
	if c.result = *s.Result; c.result.Outcome.Replayable() {
		m.kept.Set(key, c)
	}
	close(c.done)
	return nil
}
