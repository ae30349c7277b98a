// Package mcpskill runs skills that are tools of a remote MCP server.
//
// It speaks the protocol itself. The SDK's client would round large numbers, drop what it does not
// know from a result, and hide whether a failed call had left.
package mcpskill

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

// courtesyTimeout bounds what is done for a server's sake after a call is over.
const courtesyTimeout = 2 * time.Second

// Runner calls tools over sessions and connections that it keeps.
type Runner struct {
	transport      *http.Transport
	authorizer     *remote.Authorizer
	maxOutputBytes int64
	sessions       *pool
}

var _ gateway.Runner = (*Runner)(nil)

// New returns a runner that connects only where guard allows, and fails an answer that is
// larger than maxOutputBytes.
func New(guard *egress.Guard, maxOutputBytes int64) *Runner {
	return &Runner{
		transport: guard.Transport(), authorizer: remote.NewAuthorizer(guard), maxOutputBytes: maxOutputBytes,
		sessions: &pool{slots: map[string]*slot{}, size: maxSessions, idle: sessionIdle},
	}
}

// Close ends the sessions, and the connections that are not in use.
func (r *Runner) Close() {
	var ending sync.WaitGroup
	for _, s := range r.sessions.empty() {
		ending.Go(s.end)
	}
	ending.Wait()
	r.transport.CloseIdleConnections()
	r.authorizer.Close()
}

// Run makes one attempt.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	return r.exchange(ctx, attempt, link.call)
}

// exchange does something over the skill's session, and once more if the server turned it away.
func (r *Runner) exchange(ctx context.Context, attempt gateway.Attempt, do func(link, context.Context, *slot, gateway.Attempt) (gateway.Reply, bool)) gateway.Reply {
	endpoint, err := url.Parse(attempt.Program.Manifest.Endpoints.MCP)
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Hostname() == "" {
		return failure(gateway.NotSent, "The skill's MCP server is not an http or https URL.")
	}
	ctx, connection := remote.Watch(ctx)
	slot := r.sessions.take(remote.Key(attempt))
	defer r.sessions.release(slot)
	l := link{Runner: r, endpoint: endpoint, connection: connection, traceparent: remote.Traceparent(attempt)}
	reply, turnedAway := do(l, ctx, slot, attempt)
	if turnedAway {
		reply, _ = do(l, ctx, slot, attempt)
	}
	reply.Network = connection.Network()
	return reply
}

// call reports turnedAway if the server did not take the call, for a stale session or token.
// Nothing else is ever sent twice.
func (l link) call(ctx context.Context, slot *slot, attempt gateway.Attempt) (reply gateway.Reply, turnedAway bool) {
	var err error
	if l.credentials, err = l.authorizer.Credentials(ctx, attempt, l.endpoint); err != nil {
		return remote.NotSent(err), false
	}
	s, err := slot.session(ctx, l.open)
	if err != nil {
		reply = l.explain(ctx, err, false)
		reply.Outcome = gateway.NotSent
		return reply, l.tokenWasStale(err)
	}
	call := s.request("tools/call", params{Name: attempt.Program.Manifest.Endpoints.Tool, Arguments: attempt.Input}, l.traceparent)
	result, _, err := l.send(ctx, s, call)
	if err == nil {
		return l.replyOf(result), false
	}
	refused, _ := errors.AsType[*statusError](err)
	if refused != nil && (refused.status == http.StatusBadRequest || refused.status == http.StatusNotFound) {
		slot.current.CompareAndSwap(s, nil)
	}
	reply = l.explain(ctx, err, l.connection.Made.Load())
	if reply.Outcome == gateway.Unknown && ctx.Err() != nil && s.id != "" {
		// Within a session, hanging up does not stop a tool.
		go l.tell(s, message{Method: "notifications/cancelled", Params: map[string]json.RawMessage{"requestId": call.ID}})
	}
	return reply, l.tokenWasStale(err) || s.id != "" && refused != nil && refused.sessionUnknown()
}

func (l link) tokenWasStale(err error) bool {
	refused, ok := errors.AsType[*statusError](err)
	return ok && refused.status == http.StatusUnauthorized && l.credentials.Rejected()
}
