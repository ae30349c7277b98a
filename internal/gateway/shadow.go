package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	"skillyard/internal/fault"
	"skillyard/internal/mask"
	"skillyard/internal/text"
)

// The bounds on one replica's shadow runs. A call that finds no room is not copied.
const (
	maxShadows       = 4
	shadowsPerSecond = 10
	maxShadowDetail  = 120
)

// Finding is how a shadow's answer compared with the one that the caller got. The values are stored.
type Finding string

// The findings.
const (
	SameAnswer      Finding = "same"
	DifferentAnswer Finding = "different"
	ShadowFailed    Finding = "failed"
	// UnfitInput means that the shadow's schema does not take the input, so it did not run.
	UnfitInput Finding = "unfit_input"
)

// ShadowRun is one comparison. It holds no value from an input or an output.
type ShadowRun struct {
	VersionID int64
	CallID    uuid.UUID
	Finding   Finding
	// Detail is the path of the first difference, or an error's code.
	Detail           string
	Took, AnswerTook time.Duration
}

// shadows are the runs that go on after their calls have been answered: at most one for each skill.
type shadows struct {
	mu      sync.Mutex
	running map[int64]context.CancelFunc
	paces   map[int64]*rate.Limiter
	closed  bool
	done    sync.WaitGroup
}

// shadow gives a copy of an answered call to the version in shadow. The copy passes through no other
// stage, so it is not held, charged, cached, retried, measured or counted by a breaker.
func (g *Gateway) shadow(ctx context.Context, c *call, next handler) error {
	input := c.Input // As it came, so that the shadow fills in its own defaults.
	err := next(ctx, c)
	if outcome := c.result.Outcome; err == nil && c.target.Shadow != nil && (outcome == Succeeded || outcome == Refused) {
		g.startShadow(c, input)
	}
	return err
}

// startShadow copies what the run needs, since the call's buffers and result belong to its transport.
func (g *Gateway) startShadow(c *call, input json.RawMessage) {
	skillID := c.parties.SkillID
	ctx, ok := g.shadows.enter(g.trafficOf(skillID).running(c.access.Terminations), skillID)
	if !ok {
		return
	}
	id := NewCallID(g.clock.Now())
	copied := shadowCall{
		Runnable: c.target.Shadow, route: c.access.Route, runner: g.runners[c.target.Shadow.Manifest.Kind],
		attempt:   Attempt{Program: &c.target.Shadow.Program, CallID: id.String(), TraceID: c.result.TraceID, Traceparent: c.traceparent(0), UserHash: c.endUser.String(), Input: bytes.Clone(input)},
		answer:    Reply{Outcome: c.result.Outcome, Data: bytes.Clone(c.result.Data)},
		private:   c.trace.Sensitive || c.target.Shadow.Manifest.Security.Classification.Sensitive() || c.target.Marks.Output != nil || c.target.Shadow.Marks.Output != nil,
		consented: c.checkConsent(c.target.Shadow.Manifest) == nil,
	}
	if m := c.target.Shadow.Manifest; len(m.Dependencies) > 0 {
		lineage := c.lineage(0)
		// The shadow's own secrets and marks are not the call's, so its children keep no payloads.
		lineage.Marked = true
		copied.attempt.Nested = NewNested(c.access.Route, m, lineage)
	}
	copied.attempt.Depth = len(c.ancestors())
	if c.result.Err != nil {
		copied.refusal = c.result.Err.Code
	}
	run := ShadowRun{VersionID: copied.VersionID, CallID: c.result.CallID, AnswerTook: c.ran}
	go func() {
		defer g.shadows.leave(skillID)
		began := time.Now()
		run.Finding, run.Detail = copied.compare(ctx)
		run.Took, run.Detail = time.Since(began), text.Clip(mask.Text(run.Detail), maxShadowDetail)
		if ctx.Err() == nil {
			copied.route.Shadowed(ctx, run)
		}
	}()
}

type shadowCall struct {
	*Runnable
	route   Route
	runner  Runner
	attempt Attempt
	answer  Reply
	refusal fault.Code
	// private keeps paths out of the record, since an object's keys can be data.
	private   bool
	consented bool
}

func (s shadowCall) compare(ctx context.Context) (finding Finding, detail string) {
	// No transport's recovery covers this goroutine.
	defer func() {
		if recover() != nil {
			finding, detail = ShadowFailed, string(fault.Internal)
		}
	}()
	var err error
	if s.attempt.Input, err = PrepareInput(s.Input, s.attempt.Input); err != nil || !s.consented || s.Manifest.Security.RequiresAuth && s.attempt.UserHash == "" {
		return UnfitInput, ""
	}
	if s.attempt.Environment, err = s.route.Environment(ctx, s.Manifest); err != nil || s.runner == nil {
		return ShadowFailed, string(fault.Unavailable)
	}
	ctx, cancel := context.WithTimeout(ctx, s.Manifest.Limits.Timeout())
	defer cancel()
	reply := s.Classify(s.runner.Run(ctx, s.attempt))
	finding, detail = s.judge(reply)
	if finding == ShadowFailed && ctx.Err() != nil {
		detail = string(fault.Timeout)
	}
	return finding, s.attempt.Environment.Scrub(detail)
}

func (s shadowCall) judge(reply Reply) (Finding, string) {
	switch {
	case reply.Outcome.Unhealthy():
		return ShadowFailed, string(reply.Err.Code)
	case reply.Outcome == Refused && s.answer.Outcome == Refused && reply.Err.Code == s.refusal:
		return SameAnswer, ""
	case reply.Outcome == Refused:
		return DifferentAnswer, "refused with " + string(reply.Err.Code)
	case s.answer.Outcome == Refused:
		return DifferentAnswer, "answered in place of " + string(s.refusal)
	}
	switch path, differs := firstDifference(s.answer.Data, reply.Data); {
	case !differs:
		return SameAnswer, ""
	case s.private:
		return DifferentAnswer, ""
	default:
		return DifferentAnswer, path
	}
}

func (s *shadows) enter(parent context.Context, skillID int64) (context.Context, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(s.running) >= maxShadows || s.running[skillID] != nil {
		return nil, false
	}
	if s.running == nil {
		s.running, s.paces = map[int64]context.CancelFunc{}, map[int64]*rate.Limiter{}
	}
	if s.paces[skillID] == nil {
		s.paces[skillID] = rate.NewLimiter(shadowsPerSecond, shadowsPerSecond)
	}
	if !s.paces[skillID].Allow() {
		return nil, false
	}
	ctx, cancel := context.WithCancel(parent)
	s.running[skillID] = cancel
	s.done.Add(1)
	return ctx, true
}

func (s *shadows) leave(skillID int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[skillID]()
	delete(s.running, skillID)
	s.done.Done()
}

// EndShadows stops the shadow runs for good, and waits for them.
func (g *Gateway) EndShadows() {
	g.shadows.mu.Lock()
	g.shadows.closed = true
	for _, cancel := range g.shadows.running {
		cancel()
	}
	g.shadows.mu.Unlock()
	g.shadows.done.Wait()
}
