package origin

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/runner/remote"
)

// These bound a listing: a repository's branches and tags, or a bucket's keys.
const (
	maxListingBytes = 64 << 20
	maxPages        = 1000
)

// line is one call's connections: guarded and counted. What goes wrong on it ends the call's context
// with the fault as its cause, so nothing depends on how a client library wraps or retries errors.
type line struct {
	transport *http.Transport
	abort     context.CancelCauseFunc
	// server is the subject of a sentence, such as "The Git server".
	server  string
	allowed atomic.Pointer[allowance]
	pages   atomic.Int64
}

type allowance struct {
	left     atomic.Int64
	exceeded error
	paged    bool
}

// online is within, for work that uses the network.
func online[T any](ctx context.Context, guard *egress.Guard, limits Limits, server string, work func(context.Context, *line) (T, error)) (T, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	l := &line{transport: guard.Transport(), abort: abort, server: server}
	defer l.transport.CloseIdleConnections()
	l.transport.DisableCompression = true // An object that was stored compressed must arrive as it is.
	l.allow("The source's listing", maxListingBytes)
	l.allowed.Load().paged = true
	return within(ctx, limits, func(ctx context.Context) (T, error) { return work(ctx, l) })
}

// allow sets how much may be received from now on.
func (l *line) allow(what string, bytes int64) {
	a := &allowance{exceeded: fault.TooBig(what, bytes)}
	a.left.Store(bytes)
	l.allowed.Store(a)
}

// RoundTrip sends a request through the guard.
func (l *line) RoundTrip(request *http.Request) (*http.Response, error) {
	if a := l.allowed.Load(); a.paged && l.pages.Add(1) > maxPages {
		l.abort(fault.New(fault.TooLarge, "The source's listing goes on past the limit of %d pages.", maxPages))
		return nil, context.Canceled
	}
	response, err := l.transport.RoundTrip(request)
	if err != nil {
		if request.Context().Err() == nil {
			l.abort(fault.New(fault.Unavailable, "%s could not be reached: %s.", l.server, remote.WhyUnreachable(err)))
		}
		return nil, err
	}
	response.Body = countedBody{response.Body, l}
	return response, nil
}

type countedBody struct {
	io.ReadCloser
	line *line
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if a := b.line.allowed.Load(); a.left.Add(-int64(n)) < 0 {
		b.line.abort(a.exceeded)
		return 0, a.exceeded
	}
	return n, err
}

// webAddress parses what someone typed. Its refusals do not quote it, as it may hold a password.
func webAddress(field, typed, example string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimRight(strings.TrimSpace(typed), "/"))
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "":
		return nil, fault.Field(field, "Give an http or https address, such as %s.", example)
	case address.User != nil:
		return nil, fault.Field(field, "Leave the name and password out of the address, and keep them in a secret.")
	case address.RawQuery != "" || address.ForceQuery || address.Fragment != "":
		return nil, fault.Field(field, `Leave out the part of the address from "?" or "#" on.`)
	}
	return address, nil
}
