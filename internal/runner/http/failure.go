package httpskill

import (
	"compress/gzip"
	"context"
	"errors"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

func failure(outcome gateway.Outcome, format string, args ...any) gateway.Reply {
	return gateway.Reply{Outcome: outcome, Err: fault.New(fault.SkillFailed, format, args...)}
}

// interrupted classifies an exchange that broke off. The messages are ours, never err's text,
// which may quote the URL or whatever the endpoint sent.
func interrupted(ctx context.Context, err error, sent bool) gateway.Reply {
	reply := gateway.Reply{Outcome: gateway.NotSent}
	if sent {
		reply.Outcome = gateway.Unknown
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		reply.Err = fault.New(fault.Timeout, "The skill's endpoint did not answer in time.")
	case ctx.Err() != nil:
		reply.Err = fault.New(fault.Unavailable, "The call was stopped before the skill's endpoint answered.")
	case errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum):
		reply = failure(gateway.Failed, "The skill's answer is marked as gzip, but does not decompress.")
	case sent:
		reply.Err = fault.New(fault.SkillFailed, "The skill's endpoint gave no whole answer, so it may or may not have done the work.")
	default:
		reply.Err = fault.New(fault.SkillFailed, "The skill's endpoint could not be reached: %s.", remote.WhyUnreachable(err))
		reply.Blocked = remote.Blocked(err)
	}
	// A malformed answer is quoted in err, and may repeat the credentials.
	if !sent {
		reply.Err.Cause = err
	}
	return reply
}
