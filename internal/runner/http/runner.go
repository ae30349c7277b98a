// Package httpskill runs skills that are HTTP endpoints: the input is POSTed as JSON, and a 2xx body is the result.
package httpskill

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"skillyard/internal/egress"
	"skillyard/internal/gateway"
)

const maxRedirects = 5

// Runner calls HTTP skills over connections that it keeps open.
type Runner struct {
	transport      *http.Transport
	maxOutputBytes int64
}

var _ gateway.Runner = (*Runner)(nil)

// New returns a runner that connects only where guard allows, and fails an answer that is
// larger than maxOutputBytes once decompressed.
func New(guard *egress.Guard, maxOutputBytes int64) *Runner {
	return &Runner{transport: guard.Transport(), maxOutputBytes: maxOutputBytes}
}

// Close ends the connections that are not in use.
func (r *Runner) Close() { r.transport.CloseIdleConnections() }

// Run makes one attempt. It follows redirects itself, because http.Client would turn the POST
// into a GET, and would pass the endpoint's query on as the Referer.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	endpoint, err := url.Parse(attempt.Program.Manifest.Endpoints.HTTP)
	if err != nil || !isWebURL(endpoint) {
		return failure(gateway.NotSent, "The skill's endpoint is not an http or https URL.")
	}
	// From the moment there is a connection, the input may have left. Waiting for word that
	// it was written would race with a cancellation.
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	target := endpoint
	for range maxRedirects + 1 {
		connected.Store(false)
		response, err := r.transport.RoundTrip(newRequest(traced, target, attempt))
		if err != nil {
			return interrupted(ctx, err, connected.Load())
		}
		if response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
			reply := r.reply(ctx, response, endpoint)
			_ = response.Body.Close()
			return reply
		}
		_, _ = readAtMost(response, maxErrorBytes) // so that the connection is kept
		_ = response.Body.Close()
		next, err := response.Location()
		switch {
		case err != nil || !isWebURL(next):
			return failure(gateway.Failed, "The skill's endpoint redirected to something that is not an http or https URL.")
		case target.Scheme == "https" && next.Scheme == "http":
			return failure(gateway.Failed, "The skill's endpoint redirected from https to http, which would send the input unencrypted.")
		case next.User == nil && next.Scheme == target.Scheme && next.Host == target.Host:
			next.User = target.User
		}
		target = next
	}
	return failure(gateway.Failed, "The skill's endpoint redirected more than %d times.", maxRedirects)
}

func isWebURL(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
