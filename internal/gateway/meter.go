package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// Meter keeps the money, the idempotency keys and the record of calls.
type Meter interface {
	// Replay returns the result that key is bound to, or nil if the key is free. It waits for a
	// call that is still running under the key. A different fingerprint is a CONFLICT.
	Replay(ctx context.Context, teamID int64, key Key) (*Result, error)
	// Hold commits the hold and the claim on the key, both or neither. It fails with
	// BUDGET_EXCEEDED or ErrKeyTaken. It is not called for a free call with no key.
	Hold(ctx context.Context, hold *Hold) error
	// Settle commits the charge, the release of the rest of the hold, the call's record and the
	// result kept for its key. If the hold has expired, it sets the result's cost to zero.
	// It also records calls that never reached Hold.
	Settle(ctx context.Context, settlement *Settlement) error
}

// ErrKeyTaken means that another request claimed the idempotency key first.
var ErrKeyTaken = errors.New("the idempotency key is taken")

// Key is an idempotency key and a digest of the request that came with it.
type Key struct {
	Value       string
	Fingerprint [32]byte
}

// Parties says who calls what. AgentID or UserID is zero, and so is VersionID if none was chosen.
type Parties struct {
	TeamID         int64
	AgentID        int64
	UserID         int64
	SkillID        int64
	VersionID      int64
	ProviderTeamID int64
}

// Hold reserves the most that a call can cost.
type Hold struct {
	CallID uuid.UUID
	Parties
	// SubscriptionID is whose monthly cap the call counts against, beside its agent's.
	SubscriptionID int64
	Amount         money.Amount
	// Key is nil unless the caller sent one.
	Key       *Key
	StartedAt time.Time
	Deadline  time.Time
}

// Settlement closes a call.
type Settlement struct {
	Parties
	// Hold is nil if nothing was held or claimed.
	Hold    *Hold
	Result  *Result
	Trace   Trace
	EndUser calls.EndUser
	// MaskedErr is recorded in place of the result's error, unless it is nil.
	MaskedErr *fault.Error
	// Cause is how the call had ended before a fallback answered it.
	Cause Cause
	// Slow is true if the call took longer than its skill promises.
	Slow bool
	// Turn is zero unless the call was parked. Settle fails with ErrOvertaken if it is not the call's latest.
	Turn int64
	// Waited is the part of the result's duration for which the call was parked.
	Waited time.Duration
	// Blameless is true if a parked call's ending says nothing of the skill, as when it is cancelled.
	Blameless bool
}

// Took is how long the call was worked on.
func (s *Settlement) Took() time.Duration { return s.Result.Duration - s.Waited }

// Cause is an ending that a fallback replaced.
type Cause struct {
	Outcome Outcome
	Err     *fault.Error
}

// Result is the answer to a call. Its JSON form is what is kept for replay.
type Result struct {
	CallID    uuid.UUID       `json:"call_id"`
	TraceID   string          `json:"trace_id"`
	Skill     string          `json:"skill"`
	Version   string          `json:"version"`
	Outcome   Outcome         `json:"outcome"`
	Data      json.RawMessage `json:"data,omitempty"`
	Err       *fault.Error    `json:"error,omitempty"`
	StartedAt time.Time       `json:"started_at"`
	Duration  time.Duration   `json:"duration"`
	Units     int64           `json:"units"`
	Cost      money.Amount    `json:"cost"`
	// Native is an MCP skill's result as it came. Over MCP it is passed on unchanged.
	Native json.RawMessage `json:"native,omitempty"`
	// Hints are advice for the model that reads the result. They never change the data.
	Hints []string `json:"hints,omitempty"`
	// CallerID is the agent or person, InvokedBy the end user if one was named and else the
	// caller's name, and AuthorizedBy the rule that allowed the call.
	CallerID     string `json:"caller_id"`
	InvokedBy    string `json:"invoked_by"`
	AuthorizedBy string `json:"authorized_by"`
	// Mark is a signed name for the call, if its skill marks results.
	Mark string `json:"mark,omitempty"`
	// Cut is true if Data was cut to the caller's size budget, and so may no longer fit the output schema.
	Cut bool `json:"-"`
	// Replayed is true when this is an earlier call's result, returned for its idempotency key.
	Replayed bool `json:"-"`
}

// Status is the result's one word: "success", "fallback", "pending" or "error".
func (r *Result) Status() string {
	switch {
	case r.Err != nil:
		return "error"
	case r.Outcome == FellBack:
		return "fallback"
	case r.Outcome == Pending:
		return "pending"
	}
	return "success"
}
