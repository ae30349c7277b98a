package httpskill

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"

	"skillyard/internal/gateway"
	"skillyard/internal/runner/remote"
)

// Requests share these values and never change them.
var (
	jsonType  = []string{"application/json"}
	userAgent = []string{"Skillyard"}
)

// newRequest builds the request from the attempt alone, so none of the caller's headers can reach a skill.
func newRequest(ctx context.Context, target *url.URL, attempt gateway.Attempt, credentials remote.Credentials) *http.Request {
	header := http.Header{"Content-Type": jsonType, "Accept": jsonType, "User-Agent": userAgent, "Idempotency-Key": {attempt.CallID}}
	request := http.Request{
		Method:        http.MethodPost,
		URL:           target,
		Header:        header,
		ContentLength: int64(len(attempt.Input)),
		Body:          io.NopCloser(bytes.NewReader(attempt.Input)),
	}
	// With GetBody, the transport silently sends the request again when a kept connection drops.
	if input := attempt.Input; attempt.Program.Manifest.Limits.Idempotent {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(input)), nil }
	}
	if target.User != nil {
		password, _ := target.User.Password()
		request.SetBasicAuth(target.User.Username(), password)
	}
	credentials.Apply(&request)
	if traceparent := remote.Traceparent(attempt); traceparent != "" {
		header["Traceparent"] = []string{traceparent}
	}
	return request.WithContext(ctx)
}
