package gateway

// Outcome classifies how a call or an attempt ended. It is decided once, and every stage acts on it.
// The values are stored with call records.
type Outcome string

// The outcomes.
const (
	// Succeeded is the only outcome that is charged.
	Succeeded Outcome = "succeeded"
	// Cached is an earlier success, given again.
	Cached Outcome = "cached"
	// FellBack is an answer given in place of a failing skill's.
	FellBack Outcome = "fallback"
	// Rejected is the caller's fault: bad input, no budget, a rate limit, a hang-up before the run.
	Rejected Outcome = "rejected"
	// Refused is the skill's own answer that it will not do this.
	Refused Outcome = "refused"
	// NotSent means that the skill never got the input.
	NotSent Outcome = "not_sent"
	// Failed means that the skill broke, or its output broke the schema.
	Failed Outcome = "failed"
	// Unknown means cut off after sending: the skill may or may not have done its work.
	Unknown Outcome = "unknown"
	// Pending is no ending, and so no record has it: the call is parked, and has its result later.
	Pending Outcome = "pending"
)

// Retryable reports whether running the skill again is safe and could help.
func (o Outcome) Retryable(idempotent bool) bool {
	return o == NotSent || o == Failed || o == Unknown && idempotent
}

// Unhealthy reports whether the outcome counts against the skill.
func (o Outcome) Unhealthy() bool { return o == NotSent || o == Failed || o == Unknown }

// Replayable reports whether an idempotency key stays bound to this outcome.
func (o Outcome) Replayable() bool { return o != Rejected && o != NotSent && o != Failed }
