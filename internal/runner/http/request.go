package httpskill

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"

	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

// Requests share these values and never change them.
var (
	jsonType  = []string{"application/json"}
	userAgent = []string{"Skillyard"}
)

// newRequest builds the request from the attempt alone, so none of the caller's headers can reach a skill.
func newRequest(ctx context.Context, m message, attempt gateway.Attempt, credentials remote.Credentials) *http.Request {
	header := http.Header{"Content-Type": jsonType, "Accept": jsonType, "User-Agent": userAgent, "Idempotency-Key": {attempt.CallID}}
	if m.header != nil {
		// Under its usual spelling, the key would make the transport repeat any request that has no body.
		header = http.Header{"User-Agent": userAgent, "idempotency-key": {attempt.CallID}}
		maps.Copy(header, m.header)
	}
	target, body, idempotent := m.target, m.body, attempt.Program.Manifest.Limits.Idempotent
	request := http.Request{Method: m.method, URL: target, Header: header, ContentLength: int64(len(body))}
	// The transport takes these methods for harmless, and repeats them, unless they seem to have a body.
	if len(body) > 0 || !idempotent && (m.reads() || m.method == http.MethodOptions) {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	// With GetBody, the transport silently sends the request again when a kept connection drops.
	if idempotent && len(body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	if target.User != nil {
		password, _ := target.User.Password()
		request.SetBasicAuth(target.User.Username(), password)
	}
	credentials.Apply(&request)
	offerCallback(header, attempt.Later)
	if traceparent := remote.Traceparent(attempt); traceparent != "" {
		header["Traceparent"] = []string{traceparent}
	}
	return request.WithContext(ctx)
}

func (m message) reads() bool { return m.method == http.MethodGet || m.method == http.MethodHead }

// follows reports whether a status is a redirect that keeps the method and the input.
func (m message) follows(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect ||
		m.reads() && status >= http.StatusMovedPermanently && status <= http.StatusSeeOther
}
