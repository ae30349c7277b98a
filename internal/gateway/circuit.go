package gateway

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"skillyard/internal/manifest"
)

// Stage is how far a breaker has degraded.
type Stage string

// The stages, in the order that a failing version goes through them. Calls flow in the first three.
const (
	Closed   Stage = "closed"
	Warning  Stage = "warning"
	Degraded Stage = "degraded"
	Open     Stage = "open"
	HalfOpen Stage = "half_open"
)

// Words is the stage as part of a sentence.
func (s Stage) Words() string { return strings.ReplaceAll(string(s), "_", "-") }

const (
	// minCallsForRate keeps one failure among two calls from counting as 50%.
	minCallsForRate = 10
	windowParts     = 10
	// quietTime spaces out the events of a version that wavers without opening.
	quietTime = time.Minute
)

type verdict int

const (
	// neither is a refusal, or a call that never ran: it says nothing of the skill's health.
	neither verdict = iota
	well
	unwell
)

// move is a circuit's stage after a step. The reason is empty if it did not change.
type move struct {
	from, to   Stage
	reason     string
	noteworthy bool
}

// turns is true of an opening or a closing, which the other replicas follow.
func (m move) turns() bool { return m.reason != "" && (m.to == Open || m.from == HalfOpen) }

// circuit is one version's breaker.
type circuit struct {
	manifest.Breaker

	mu    sync.Mutex
	stage Stage
	// era changes on opening and closing, so that a slow call from before does not count after.
	era      int
	inARow   int
	window   [windowParts]tally
	reopenAt time.Time
	// turnedAt is the Unix microsecond of the last opening or closing, on any replica.
	turnedAt int64
	// wellAt is that of the last success here, and failingSince that of the first failure after it, or zero.
	wellAt, failingSince int64
	// Trial calls that are running, and that have passed.
	trials, passed int
	// The last event, for spacing them out.
	told   Stage
	toldAt time.Time
}

type tally struct {
	part            int64
	calls, failures int
}

func newCircuit(settings manifest.Breaker) *circuit {
	return &circuit{Breaker: settings, stage: Closed, told: Closed}
}

// tune takes up an owner's override. The stage stays, so that an open breaker does not let a crowd in.
func (b *circuit) tune(settings manifest.Breaker) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if settings == b.Breaker {
		return
	}
	if settings.WindowMS != b.WindowMS {
		b.window = [windowParts]tally{}
	}
	b.reopenAt = b.reopenAt.Add(time.Duration(settings.ResetSec-b.ResetSec) * time.Second)
	// One trial is left to close it.
	b.Breaker, b.passed = settings, min(b.passed, settings.HalfOpen-1)
}

func (b *circuit) stageAt(now time.Time) Stage {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stage == Open && !now.Before(b.reopenAt) {
		return HalfOpen
	}
	return b.stage
}

// enter lets a call in, unless it returns a time to wait. A call that is let in must leave with its pass.
func (b *circuit) enter(now time.Time) (pass int, wait time.Duration, m move) {
	b.mu.Lock()
	defer b.mu.Unlock()
	m = move{to: b.stage}
	if b.stage == Open {
		if now.Before(b.reopenAt) {
			return 0, b.reopenAt.Sub(now), m
		}
		m = b.moveTo(HalfOpen, now, "%d s have passed, so trial calls are let through.", b.ResetSec)
	}
	if b.stage == HalfOpen {
		if b.trials+b.passed >= b.HalfOpen {
			return 0, time.Second, m
		}
		b.trials++
	}
	return b.era, 0, m
}

func (b *circuit) leave(pass int, v verdict, now time.Time) move {
	b.mu.Lock()
	defer b.mu.Unlock()
	if pass != b.era {
		return move{to: b.stage}
	}
	if v == well {
		b.wellAt, b.failingSince = now.UnixMicro(), 0
	} else if v == unwell && b.failingSince == 0 {
		b.failingSince = now.UnixMicro()
	}
	switch {
	case b.stage == HalfOpen:
		return b.leaveTrial(v, now)
	case v != neither && b.FailureRate > 0:
		return b.countInWindow(v, now)
	case v != neither:
		return b.countInARow(v, now)
	}
	return move{to: b.stage}
}

func (b *circuit) leaveTrial(v verdict, now time.Time) move {
	b.trials--
	if v == unwell {
		return b.moveTo(Open, now, "a trial call failed.")
	}
	if v == well {
		if b.passed++; b.passed >= b.HalfOpen {
			return b.moveTo(Closed, now, "%d of %d trial calls passed.", b.passed, b.HalfOpen)
		}
	}
	return move{to: b.stage}
}

func (b *circuit) countInARow(v verdict, now time.Time) move {
	if v == well {
		b.inARow = 0
		return b.moveTo(Closed, now, "a call succeeded.")
	}
	switch b.inARow++; {
	case b.inARow >= b.Failures:
		return b.moveTo(Open, now, "failures in a row reached %d.", b.inARow)
	case b.inARow > 1:
		return b.moveTo(Degraded, now, "%d calls failed in a row; %d open it.", b.inARow, b.Failures)
	}
	return b.moveTo(Warning, now, "a call failed; %d in a row open it.", b.Failures)
}

func (b *circuit) countInWindow(v verdict, now time.Time) move {
	part := now.UnixMicro() / (int64(b.WindowMS) * 1000 / windowParts)
	current := &b.window[part%windowParts]
	if current.part != part {
		*current = tally{part: part}
	}
	if current.calls++; v == unwell {
		current.failures++
	}
	var calls, failures int
	for _, t := range b.window {
		if part-t.part < windowParts {
			calls, failures = calls+t.calls, failures+t.failures
		}
	}
	stage := Closed
	switch rate := float64(failures) / float64(calls); {
	case rate >= b.FailureRate && calls >= minCallsForRate && v == unwell:
		stage = Open
	case rate >= b.FailureRate/2 && failures > 1:
		stage = Degraded
	case rate >= b.FailureRate/4:
		stage = Warning
	}
	if stage == b.stage {
		return move{to: stage}
	}
	return b.moveTo(stage, now, "%d of the last %d calls failed; the limit is %.4g%%.", failures, calls, 100*b.FailureRate)
}

func (b *circuit) beginEra(now time.Time) {
	b.era, b.inARow, b.window, b.trials, b.passed = b.era+1, 0, [windowParts]tally{}, 0, 0
	b.reopenAt = now.Add(time.Duration(b.ResetSec) * time.Second)
}

func (b *circuit) moveTo(stage Stage, now time.Time, format string, args ...any) move {
	if stage == b.stage {
		return move{to: stage}
	}
	m := move{from: b.stage, to: stage, reason: fmt.Sprintf(format, args...)}
	switch {
	case stage == Open || m.from == Open || m.from == HalfOpen:
		b.beginEra(now)
		m.noteworthy = true
	case b.told == Closed:
		m.noteworthy = stage != Closed && now.Sub(b.toldAt) >= quietTime
	default:
		// An episode that has begun is told to its end.
		m.noteworthy = stage == Closed || stage == Degraded && b.told == Warning
	}
	if m.turns() {
		// Later than the turn before, even if that replica's clock is ahead.
		b.turnedAt = max(now.UnixMicro(), b.turnedAt+1)
	}
	if b.stage = stage; m.noteworthy {
		b.told, b.toldAt = stage, now
	}
	return m
}
