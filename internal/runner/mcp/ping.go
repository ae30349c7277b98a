package mcpskill

import (
	"context"
	"errors"
	"net/http"

	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

const methodNotFound = -32601

// Ping asks a skill's server whether it is alive, over the session that calls use. It runs no tool.
// The reply's Err is nil if it is.
func (r *Runner) Ping(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	return r.exchange(ctx, attempt, link.ping)
}

func (l link) ping(ctx context.Context, slot *slot, attempt gateway.Attempt) (reply gateway.Reply, turnedAway bool) {
	var err error
	if l.credentials, err = l.authorizer.Credentials(ctx, attempt, l.endpoint); err != nil {
		return remote.NotSent(err), false
	}
	s, err := slot.session(ctx, l.open)
	if err != nil {
		return l.explain(ctx, err, false), l.tokenWasStale(err)
	}
	method := "ping"
	if s.revision == withoutHandshake {
		method = "server/discover" // That revision has no ping.
	}
	_, _, err = l.send(ctx, s, s.request(method, params{}, ""))
	// A server that says it knows no ping has answered all the same.
	if answer, ok := errors.AsType[*rpcError](err); err == nil || ok && answer.Code == methodNotFound {
		return gateway.Reply{Outcome: gateway.Succeeded}, false
	}
	refused, _ := errors.AsType[*statusError](err)
	stale := refused != nil && (refused.status == http.StatusBadRequest || refused.status == http.StatusNotFound)
	if stale {
		slot.current.CompareAndSwap(s, nil)
	}
	return l.explain(ctx, err, false), stale || l.tokenWasStale(err)
}
