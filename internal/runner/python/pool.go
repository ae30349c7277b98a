package python

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner/python/wheels"
)

// trialCapacity is the room for the gate's interpreters. It is apart from the room for live
// traffic, so that checking many skills displaces nothing in use.
const trialCapacity = 8

var errClosed = errors.New("the runner is closed")

// key names what an interpreter was prepared for.
type key struct {
	digest   string
	entry    manifest.Entry
	packages string
	grants   string
}

func keyOf(program *gateway.Program, granted grants) key {
	return key{program.Digest, program.Manifest.Entry, wheels.SetID(program.Manifest.Packages), granted.identity}
}

// claimant is the sort of call that wants an interpreter.
type claimant struct {
	trial bool
	// root is true for the first call of a chain, if it may call other skills.
	root bool
}

func claimantOf(attempt gateway.Attempt) claimant {
	return claimant{attempt.Trial, attempt.Depth == 0 && len(attempt.Program.Manifest.Dependencies) > 0}
}

// pool keeps a bounded number of interpreters. One whose call waits for another skill lends its place,
// so that parents cannot keep out the children that they wait for.
type pool struct {
	launcher    *launcher
	store       *wheels.Store
	capacity    int
	idleTimeout time.Duration
	retiring    sync.WaitGroup

	mu      sync.Mutex
	members []*member     // the least recently used first
	freed   chan struct{} // closed and replaced when waiting calls should look again
	closed  bool
}

// member is an interpreter with the pool's notes on it, which pool.mu guards.
type member struct {
	*interpreter
	key   key
	trial bool
	calls int
	// waiting counts those of its calls that wait for another skill.
	waiting int
	idle    *time.Timer
}

func newPool(launcher *launcher, store *wheels.Store, capacity int, idleTimeout time.Duration) *pool {
	return &pool{launcher: launcher, store: store, capacity: capacity, idleTimeout: idleTimeout, freed: make(chan struct{})}
}

// acquire waits, if it must, until an interpreter can serve the key. Release it afterwards.
func (p *pool) acquire(ctx context.Context, wanted key, by claimant) (*interpreter, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		if p.closed {
			p.mu.Unlock()
			return nil, errClosed
		}
		found, freed := p.claim(wanted, by), p.freed
		p.mu.Unlock()
		if found != nil {
			return found, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

// claim is nil when the pool is full and every interpreter is busy.
func (p *pool) claim(wanted key, by claimant) *interpreter {
	for _, m := range p.members {
		if m.key == wanted && (m.calls == 0 || p.launcher.shares()) {
			if m.trial && !by.trial && p.hasRoom(by) {
				m.trial = false
				p.wakeWaiters()
			}
			if m.calls++; m.idle != nil {
				m.idle.Stop()
				m.idle = nil
			}
			return m.interpreter
		}
	}
	for !p.hasRoom(by) {
		oldestIdle := slices.IndexFunc(p.members, func(m *member) bool { return m.calls == 0 && m.trial == by.trial })
		if oldestIdle < 0 {
			return nil
		}
		p.retire(oldestIdle)
	}
	m := &member{interpreter: newInterpreter(p.launcher, p.store), key: wanted, trial: by.trial, calls: 1}
	p.members = append(p.members, m)
	return m.interpreter
}

// hasRoom lets new chains take lent places only up to twice the capacity, or there would be no bound.
func (p *pool) hasRoom(by claimant) bool {
	capacity := p.capacity
	if by.trial {
		capacity = trialCapacity
	}
	var taken, lent int
	for _, m := range p.members {
		switch {
		case m.trial != by.trial:
		case m.waiting > 0:
			lent++
		default:
			taken++
		}
	}
	return taken < capacity && (!by.root || taken+lent < 2*capacity)
}

// lend frees the place of an acquired interpreter while its call waits for another skill.
func (p *pool) lend(used *interpreter) (takeBack func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.members, func(m *member) bool { return m.interpreter == used })
	if at < 0 {
		return func() {} // The pool was closed during the call.
	}
	m := p.members[at]
	m.waiting++
	p.wakeWaiters()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		m.waiting--
	}
}

func (p *pool) release(used *interpreter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.members, func(m *member) bool { return m.interpreter == used })
	if at < 0 {
		return // The pool was closed during the call.
	}
	m := p.members[at]
	p.members = append(slices.Delete(p.members, at, at+1), m)
	if m.calls--; m.calls > 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(p.idleTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if at := slices.Index(p.members, m); at >= 0 && m.idle == timer {
			p.retire(at)
		}
	})
	m.idle = timer
	p.wakeWaiters()
}

func (p *pool) retire(at int) {
	m := p.members[at]
	p.members = slices.Delete(p.members, at, at+1)
	if m.idle != nil {
		m.idle.Stop()
	}
	p.retiring.Go(m.close)
}

func (p *pool) wakeWaiters() {
	close(p.freed)
	p.freed = make(chan struct{})
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	for len(p.members) > 0 {
		p.retire(0)
	}
	p.wakeWaiters()
	p.mu.Unlock()
	p.retiring.Wait()
}
