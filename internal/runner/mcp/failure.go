package mcpskill

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
	"skillyard/internal/text"
)

const maxLogChars = 4000

var (
	errTooLarge = errors.New("the answer is too large")
	errNotMCP   = errors.New("the answer is not MCP")
	errRevision = errors.New("the revision is not known")
)

// rpcError is a JSON-RPC error.
type rpcError struct {
	Code    int64  `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return "JSON-RPC error " + strconv.FormatInt(e.Code, 10) }

// statusError is an answer other than a 2xx.
type statusError struct {
	status int
	header http.Header
	body   string
}

func (e *statusError) Error() string {
	return strings.TrimSpace(strconv.Itoa(e.status) + " " + http.StatusText(e.status))
}

// sessionUnknown is a 404 by the standard. Many servers, the reference one among them, send a 400 that says so.
func (e *statusError) sessionUnknown() bool {
	return e.status == http.StatusNotFound || e.status == http.StatusBadRequest && strings.Contains(strings.ToLower(e.body), "session")
}

func failure(outcome gateway.Outcome, format string, args ...any) gateway.Reply {
	return gateway.Reply{Outcome: outcome, Err: fault.New(fault.SkillFailed, format, args...)}
}

// explain classifies an exchange that gave no result. sent says whether the input may have left.
// The server's own words go only to the log, which is for the skill's owner.
func (l link) explain(ctx context.Context, err error, sent bool) (reply gateway.Reply) {
	if refused, ok := errors.AsType[*statusError](err); ok {
		reply = failure(gateway.Failed, "The skill's MCP server answered %v.", refused)
		reply.Log = text.Clip(l.credentials.Hide(refused.body), maxLogChars)
		reply.RetryAfter = remote.RetryAfter(refused.header)
		return reply
	}
	if refused, ok := errors.AsType[*rpcError](err); ok {
		reply = failure(gateway.Failed, "The skill's MCP server answered with %v.", refused)
		reply.Log = text.Clip(l.credentials.Hide(refused.Message), maxLogChars)
		return reply
	}
	outcome := gateway.NotSent
	if sent {
		outcome = gateway.Unknown
	}
	switch {
	case errors.Is(err, errTooLarge):
		return failure(gateway.Failed, "The skill's answer is larger than the limit of %d bytes.", l.maxOutputBytes)
	case errors.Is(err, errNotMCP):
		return failure(gateway.Failed, "The skill's MCP server answered with something that is not MCP.")
	case errors.Is(err, errRevision):
		return failure(gateway.NotSent, "The skill's MCP server speaks no revision of MCP that this server knows.")
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return gateway.Reply{Outcome: outcome, Err: fault.New(fault.Timeout, "The skill's MCP server did not answer in time.")}
	case ctx.Err() != nil:
		return gateway.Reply{Outcome: outcome, Err: fault.New(fault.Unavailable, "The call was stopped before the skill's MCP server answered.")}
	case sent:
		return failure(outcome, "The skill's MCP server gave no whole answer, so it may or may not have done the work.")
	}
	reply = failure(outcome, "The skill's MCP server could not be reached: %s.", remote.WhyUnreachable(err))
	reply.Blocked = remote.Blocked(err)
	return reply
}
