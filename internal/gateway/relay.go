package gateway

import (
	"errors"
	"fmt"
	"strings"

	"skillyard/internal/fault"
)

// errOfParent marks an error that was written for the parent's caller, and names no other skill.
var errOfParent = errors.New("the calling skill could not make the call")

// CannotCall is why a skill cannot call another, in words for that skill's own caller.
func CannotCall(format string, args ...any) *fault.Error {
	return fault.New(fault.Unavailable, format, args...).Because(errOfParent)
}

// errOfCaller marks a CannotCall that holds only for some of the skill's callers.
var errOfCaller = fmt.Errorf("for this caller: %w", errOfParent)

// CannotCallFor is CannotCall for a cause that other callers do not meet, such as one team's cap.
func CannotCallFor(format string, args ...any) *fault.Error {
	return fault.New(fault.Unavailable, format, args...).Because(errOfCaller)
}

// Relay is how a parent's attempt ends when a child's failure ends it. It takes what Nested.Call
// returned. It does not name the child, which the parent's caller may have no right to see.
// What a caller can bring about stays a refusal, so that it never opens the parent's breaker.
func Relay(result *Result, err error) Reply {
	outcome := NotSent
	if err == nil {
		outcome, err = result.Outcome, result.Err
	}
	cause := fault.From(err)
	relayed := func(outcome Outcome, code fault.Code, format string, args ...any) Reply {
		return Reply{Outcome: outcome, Err: fault.New(code, format, args...)}
	}
	switch {
	case cause.FromSkill, cause.Code == fault.DepthExceeded:
		return Reply{Outcome: Refused, Err: new(*cause)}
	case errors.Is(cause, errOfCaller) && result == nil:
		return Reply{Outcome: Rejected, Err: new(*cause)}
	case errors.Is(cause, errOfCaller):
		return Reply{Outcome: Rejected, Err: CannotCallFor("A skill that this one calls is not available to this caller. Its team has been told.")}
	case errors.Is(cause, errOfParent) && result == nil:
		return Reply{Outcome: Failed, Err: new(*cause)}
	case cause.Code == fault.InvalidInput || cause.Code == fault.TooLarge:
		return relayed(Refused, cause.Code, "A skill that this one calls did not take what it was given. %s", cause.Message)
	case cause.Code == fault.InvalidRequest && len(cause.Details) > 0:
		field := strings.TrimPrefix(cause.Details[0].Path, "/")
		return Reply{Outcome: Rejected, Err: fault.Field(field, "A skill that this one calls needs %s. Send it with the call.", field)}
	case cause.Code == fault.RateLimited:
		reply := relayed(Rejected, cause.Code, "A skill that this one calls is at its limit. Try again soon.")
		reply.Err.RetryAfter = cause.RetryAfter
		return reply
	case outcome == Unknown && cause.Code == fault.Timeout:
		return relayed(Unknown, cause.Code, "A skill that this one calls did not answer in time.")
	case outcome == Unknown:
		return relayed(Unknown, fault.SkillFailed, "A skill that this one calls was cut off (%s), and may have done its work.", cause.Code)
	case outcome == Failed && cause.Code != fault.Unavailable:
		return relayed(Failed, fault.SkillFailed, "A skill that this one calls failed (%s).", cause.Code)
	}
	return relayed(Failed, fault.Unavailable, "A skill that this one calls is not available (%s).", cause.Code)
}
