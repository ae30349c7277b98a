// Package httpskill runs skills that are HTTP endpoints: the input is POSTed as JSON, and a 2xx body is the result,
// unless the manifest describes another request.
package httpskill

import (
	"context"
	"net/http"
	"net/url"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

const maxRedirects = 5

// Runner calls HTTP skills over connections that it keeps open.
type Runner struct {
	transport      *http.Transport
	authorizer     *remote.Authorizer
	maxOutputBytes int64
}

var _ gateway.Runner = (*Runner)(nil)

// New returns a runner that connects only where guard allows, and fails an answer that is
// larger than maxOutputBytes once decompressed.
func New(guard *egress.Guard, maxOutputBytes int64) *Runner {
	return &Runner{transport: guard.Transport(), authorizer: remote.NewAuthorizer(guard), maxOutputBytes: maxOutputBytes}
}

// Close ends the connections that are not in use.
func (r *Runner) Close() {
	r.transport.CloseIdleConnections()
	r.authorizer.Close()
}

// Run makes one attempt.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	endpoint, err := url.Parse(attempt.Program.Manifest.Endpoints.HTTP)
	if err != nil || !isWebURL(endpoint) {
		return failure(gateway.NotSent, "The skill's endpoint is not an http or https URL.")
	}
	m := message{method: http.MethodPost, target: endpoint, body: attempt.Input}
	if request := attempt.Program.Manifest.Endpoints.Request; request != nil {
		var problem *fault.Error
		if m, problem = compose(request, endpoint, attempt.Input); problem != nil {
			return gateway.Reply{Outcome: gateway.Rejected, Err: problem}
		}
	}
	ctx, connection := remote.Watch(ctx)
	reply, staleToken := r.exchange(ctx, attempt, endpoint, m, connection)
	if staleToken {
		// A 401 did no work, and a token that was revoked early is not the caller's problem.
		reply, _ = r.exchange(ctx, attempt, endpoint, m, connection)
	}
	reply.Network = connection.Network()
	return reply
}

// exchange follows redirects itself, because http.Client would turn the POST into a GET, and
// would pass the endpoint's query on as the Referer.
func (r *Runner) exchange(ctx context.Context, attempt gateway.Attempt, endpoint *url.URL, m message, connection *remote.Connection) (reply gateway.Reply, staleToken bool) {
	credentials, err := r.authorizer.Credentials(ctx, attempt, endpoint)
	if err != nil {
		return remote.NotSent(err), false
	}
	for range maxRedirects + 1 {
		connection.Made.Store(false)
		response, err := r.transport.RoundTrip(newRequest(ctx, m, attempt, credentials))
		if err != nil {
			return interrupted(ctx, err, connection.Made.Load()), false
		}
		if !m.follows(response.StatusCode) {
			reply = r.reply(ctx, attempt, response, credentials)
			_ = response.Body.Close()
			rejected := response.StatusCode == http.StatusUnauthorized && remote.SameOrigin(m.target, endpoint)
			return reply, rejected && credentials.Rejected()
		}
		_, _ = readAtMost(response, maxErrorBytes) // so that the connection is kept
		_ = response.Body.Close()
		next, err := response.Location()
		switch {
		case err != nil || !isWebURL(next):
			return failure(gateway.Failed, "The skill's endpoint redirected to something that is not an http or https URL."), false
		case m.target.Scheme == "https" && next.Scheme == "http":
			return failure(gateway.Failed, "The skill's endpoint redirected from https to http, which would send the input unencrypted."), false
		}
		m.target = next
	}
	return failure(gateway.Failed, "The skill's endpoint redirected more than %d times.", maxRedirects), false
}

func isWebURL(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
