package steps

import (
	"context"
	"errors"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// The codes with which steps refuse.
const (
	// ExpressionError is a refusal, since a caller's input can bring it about, and that must not open a breaker.
	ExpressionError fault.Code = "EXPRESSION_ERROR"
	// NeedsApproval ends a trial run that reaches an approval.
	NeedsApproval fault.Code = "NEEDS_APPROVAL"
)

// Broken is the reply for an expression that could not be evaluated. The id is "" outside a step.
func Broken(id string, err error) gateway.Reply {
	reply := gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(string(ExpressionError), "The steps cannot go on: "+err.Error()+".")}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		reply = gateway.Reply{Outcome: gateway.Unknown, Err: fault.New(fault.Timeout, "The time ran out.")}
	}
	return reply.StoppedAt(id)
}
