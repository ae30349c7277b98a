package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// A skill with no max_concurrency still has a cap, so that it cannot take all of the server.
const (
	defaultLocalConcurrency  = 16
	defaultRemoteConcurrency = 256
)

// The queue's bounds.
const (
	maxQueueWait = 5 * time.Second
	// Each team may queue this many calls for each slot, within maxQueued for all teams.
	queuedPerSlot = 16
	maxQueued     = 1024
)

// queue caps a skill's running calls, and makes the rest wait a short while.
func (g *Gateway) queue(ctx context.Context, c *call, next handler) error {
	slots, teamID, limit := &g.trafficOf(c.parties.SkillID).slots, c.parties.TeamID, concurrencyOf(c.target.Manifest)
	w, admitted := slots.take(teamID, limit)
	var waited time.Duration
	if w != nil {
		began := time.Now()
		admitted = g.awaitSlot(ctx, c, slots, w)
		waited = time.Since(began)
		c.decide("queue", "Waited %s for one of %d slots.", waited.Round(100*time.Microsecond), limit)
	} else if !admitted {
		c.decide("queue", "Refused: all %d slots are taken and the queue is full.", limit)
	}
	if admitted {
		c.ran, c.hurried = 0, waited > c.timeout()/10
		defer func() { slots.release(teamID, c.ran) }()
		// The owner may have disabled it while the call waited, here or for a retry.
		if err := c.access.Disabled(ctx, c.target.Version); fault.Is(err, fault.SkillDisabled) {
			return c.reject(err)
		}
		return next(ctx, c)
	}
	refusal := fault.New(fault.RateLimited, "%s is running %d calls, which is its limit. Try again in a second.", c.access.Skill, limit).Because(errAtLimit)
	refusal.RetryAfter = time.Second
	return c.reject(refusal)
}

// patience leaves the call time to run. A team with nothing running is next in line, so it may wait longer.
func (c *call) patience(ctx context.Context, w *waiter) time.Duration {
	deadline, _ := ctx.Deadline()
	patience := min(c.timeout()/2, time.Until(deadline)-w.usualRun*5/4)
	if w.teamIdle {
		return patience
	}
	return min(patience, maxQueueWait)
}

func concurrencyOf(m *manifest.Manifest) int {
	switch {
	case m.Limits.MaxConcurrency > 0:
		return m.Limits.MaxConcurrency
	case m.Kind == manifest.HTTP || m.Kind == manifest.MCP:
		return defaultRemoteConcurrency
	}
	return defaultLocalConcurrency
}

// slots is a semaphore that is fair between teams: a freed slot goes to the waiting team that has
// the fewest calls running, and between equals to the one served longest ago.
type slots struct {
	mu      sync.Mutex
	limit   int
	running int
	queued  int
	turns   int
	// usualRun is a moving mean of how long a call keeps its slot.
	usualRun time.Duration
	teams    map[int64]*share
}

type share struct {
	running  int
	lastTurn int
	waiting  []*waiter
}

type waiter struct {
	teamID int64
	ready  chan struct{}
	// As things stood when it began to wait.
	usualRun time.Duration
	teamIdle bool
}

// take gives a slot, or a place in the queue, or neither.
func (s *slots) take(teamID int64, limit int) (w *waiter, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.teams == nil {
		s.teams = map[int64]*share{}
	}
	s.limit = limit
	s.wake()
	team := s.teams[teamID]
	if team == nil {
		team = &share{}
		s.teams[teamID] = team
	}
	switch {
	case s.running < limit:
		s.start(team)
		return nil, true
	case len(team.waiting) >= min(limit*queuedPerSlot, maxQueued/4) || s.queued >= maxQueued:
		s.forgetIfIdle(teamID)
		return nil, false
	}
	w = &waiter{teamID: teamID, ready: make(chan struct{}), usualRun: s.usualRun, teamIdle: team.running+len(team.waiting) == 0}
	team.waiting, s.queued = append(team.waiting, w), s.queued+1
	return w, false
}

// await reports whether the waiter got a slot.
func (s *slots) await(ctx context.Context, w *waiter, patience time.Duration) bool {
	select {
	case <-w.ready:
		return true
	case <-ctx.Done():
	case <-time.After(patience):
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	team := s.teams[w.teamID]
	i := slices.Index(team.waiting, w)
	if i < 0 {
		return true // It was given one as it gave up.
	}
	team.waiting, s.queued = slices.Delete(team.waiting, i, i+1), s.queued-1
	s.forgetIfIdle(w.teamID)
	return false
}

func (s *slots) release(teamID int64, ran time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usualRun += (ran - s.usualRun) / 4
	s.teams[teamID].running--
	s.running--
	s.wake()
	s.forgetIfIdle(teamID)
}

func (s *slots) wake() {
	for s.queued > 0 && s.running < s.limit {
		var next *share
		for _, team := range s.teams {
			if len(team.waiting) > 0 && (next == nil || team.running < next.running || team.running == next.running && team.lastTurn < next.lastTurn) {
				next = team
			}
		}
		close(next.waiting[0].ready)
		next.waiting, s.queued = slices.Delete(next.waiting, 0, 1), s.queued-1
		s.start(next)
	}
}

func (s *slots) start(team *share) {
	s.turns++
	s.running++
	team.running, team.lastTurn = team.running+1, s.turns
}

func (s *slots) forgetIfIdle(teamID int64) {
	if team := s.teams[teamID]; team.running == 0 && len(team.waiting) == 0 {
		delete(s.teams, teamID)
	}
}
