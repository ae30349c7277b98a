package gateway

import (
	"encoding/json"
	"fmt"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
)

// call is the state that the stages share.
type call struct {
	Request
	began       time.Time
	access      *Access
	parties     Parties
	endUser     calls.EndUser
	target      Target
	environment *Environment
	key         *Key
	hold        *Hold
	result      *Result
	trace       Trace
	sampled     bool
	cause       Cause

	// turn is nil unless this is a parked call's. handedOver is true once Parking has the call, and will settle it.
	turn       *Turn
	handedOver bool

	// children counts the calls that the skill has made.
	children int
	// marked is the values of the fields that the schemas mark as sensitive.
	marked []string
	// last is the latest attempt, and ran how long it took.
	last Reply
	ran  time.Duration
	// hurried is true if the latest attempt had less than its time because it had queued.
	hurried bool
	// stage is the breaker's, as this call last saw it, and events the changes that this call made to it.
	stage  Stage
	events []BreakerEvent
}

// answer ends the call with data.
func (c *call) answer(outcome Outcome, data, native json.RawMessage) {
	c.result.Outcome, c.result.Data, c.result.Native, c.result.Err = outcome, data, native, nil
}

// end ends the call with an error.
func (c *call) end(outcome Outcome, err *fault.Error) {
	c.result.Outcome, c.result.Data, c.result.Native, c.result.Err = outcome, nil, nil, err
}

// reject ends the call as the caller's fault, unless err says that the server is at fault.
func (c *call) reject(err error) error {
	f := fault.From(err)
	if fault.Is(f, fault.Internal) || fault.Is(f, fault.Unavailable) {
		return err
	}
	c.end(Rejected, f)
	return nil
}

// decide records what a stage chose to do, and why.
func (c *call) decide(stage, format string, args ...any) *Decision {
	c.trace.Decisions = append(c.trace.Decisions, Decision{At: time.Since(c.began), Stage: stage, Reason: fmt.Sprintf(format, args...)})
	return &c.trace.Decisions[len(c.trace.Decisions)-1]
}

func (c *call) hint(format string, args ...any) {
	c.result.Hints = append(c.result.Hints, fmt.Sprintf(format, args...))
}

// timeout is the time for all of the call's attempts.
func (c *call) timeout() time.Duration {
	if c.Parent != nil {
		return min(c.target.Manifest.Limits.Timeout(), c.Parent.Limit)
	}
	return c.target.Manifest.Limits.Timeout()
}

// originTeam is the team that the first call of a chain came from.
func (c *call) originTeam() int64 {
	if c.Parent != nil {
		return c.Parent.TeamID
	}
	return c.parties.TeamID
}
