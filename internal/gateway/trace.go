package gateway

import (
	"time"

	"skillyard/internal/fault"
)

// Trace is what is recorded of a call beyond its result. Every call stores one, so its JSON names
// are short and what is usual is left out. All that could quote a payload is masked.
type Trace struct {
	// Removed is why it holds no payloads. It comes first, where queries look for it.
	Removed Removal `json:"removed,omitempty"`

	Task      string `json:"task,omitempty"`
	EndUser   string `json:"end_user,omitempty"`
	Purpose   string `json:"purpose,omitempty"`
	ConsentID string `json:"consent_id,omitempty"`
	// Transport is empty for REST.
	Transport string `json:"via,omitempty"`
	// ParentSpan is the span in the caller's traceparent. ParentCall is set on a call made by another call.
	ParentSpan string `json:"parent_span,omitempty"`
	ParentCall string `json:"parent_call,omitempty"`
	// Sensitive is true if the skill's data is confidential or restricted.
	Sensitive bool `json:"sensitive,omitempty"`

	Input  Payload `json:"in,omitzero"`
	Output Payload `json:"out,omitzero"`
	// Held is when the hold had committed, from the start of the call. It is zero if there was none.
	Held      time.Duration  `json:"held,omitempty"`
	Attempts  []AttemptTrace `json:"tries,omitempty"`
	Decisions []Decision     `json:"decisions,omitempty"`

	// Log is what the skill printed. Only its owner may read it.
	Log string `json:"log,omitempty"`
}

// Payload stands for an input or an output.
type Payload struct {
	// Hash is the first 16 hex digits of its SHA-256.
	Hash  string `json:"h"`
	Bytes int    `json:"n"`
	// Preview is its start, masked. Restricted data has none.
	Preview string `json:"p,omitempty"`
}

// AttemptTrace is one run of the skill.
type AttemptTrace struct {
	// Start is from the start of the call. Took includes Network.
	Start time.Duration `json:"at"`
	Took  time.Duration `json:"took"`
	Network
	// Outcome is empty for a success.
	Outcome Outcome    `json:"outcome,omitempty"`
	Code    fault.Code `json:"code,omitempty"`
	Message string     `json:"message,omitempty"`
	// Blocked is Reply.Blocked. It is for the skill's owner.
	Blocked []string `json:"blocked,omitempty"`
}

// Decision is something that a stage chose to do, and why.
type Decision struct {
	// At is from the start of the call.
	At time.Duration `json:"at"`
	// Stage is "version", "rate", "cache", "queue", "breaker", "retry", "fallback", "call" or "async".
	Stage  string `json:"stage"`
	Reason string `json:"reason"`
	// CallID is the call that a backup skill answered, if this decision made one.
	CallID string `json:"call_id,omitempty"`
}

// UsualVersion is why a version was chosen when no Decision says otherwise.
const UsualVersion = "It is the stable version in the caller's range."
