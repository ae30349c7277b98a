package mcpskill

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxSessions = 1024
	sessionIdle = 5 * time.Minute
)

// pool keeps a session for each endpoint and set of credentials. It never drops one that is in use.
type pool struct {
	size int
	idle time.Duration

	mu    sync.Mutex
	slots map[string]*slot
}

// slot is a session's place. It outlasts a session that the server forgets.
type slot struct {
	current atomic.Pointer[session]
	// opening is held by the one attempt that makes the session.
	opening chan struct{}

	// The pool's lock guards these.
	key      string
	users    int
	lastUsed time.Time
	expiry   *time.Timer
}

func (p *pool) take(key string) *slot {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.slots[key]
	if s == nil {
		if len(p.slots) >= p.size {
			p.dropOldest()
		}
		s = &slot{key: key, opening: make(chan struct{}, 1)}
		s.expiry = time.AfterFunc(p.idle, func() { p.expire(s) })
		p.slots[key] = s
	}
	s.users++
	return s
}

func (p *pool) release(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	s.lastUsed = time.Now()
}

func (p *pool) expire(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch left := p.idle - time.Since(s.lastUsed); {
	case p.slots[s.key] != s:
	case s.users > 0:
		s.expiry.Reset(p.idle)
	case left > 0:
		s.expiry.Reset(left)
	default:
		go p.remove(s).end()
	}
}

func (p *pool) dropOldest() {
	var oldest *slot
	for _, s := range p.slots {
		if s.users == 0 && (oldest == nil || s.lastUsed.Before(oldest.lastUsed)) {
			oldest = s
		}
	}
	if oldest != nil {
		go p.remove(oldest).end()
	}
}

// remove returns the slot's session, which may be nil.
func (p *pool) remove(s *slot) *session {
	s.expiry.Stop()
	delete(p.slots, s.key)
	return s.current.Load()
}

func (p *pool) empty() (sessions []*session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		sessions = append(sessions, p.remove(s))
	}
	return sessions
}

func (s *slot) session(ctx context.Context, open func(context.Context) (*session, error)) (*session, error) {
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	select {
	case s.opening <- struct{}{}:
		defer func() { <-s.opening }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if current := s.current.Load(); current != nil {
		return current, nil
	}
	opened, err := open(ctx)
	if err == nil {
		s.current.Store(opened)
	}
	return opened, err
}
