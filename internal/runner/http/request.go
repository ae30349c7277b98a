package httpskill

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"

	"skillyard/internal/gateway"
)

// Requests share these values and never change them.
var (
	jsonType  = []string{"application/json"}
	userAgent = []string{"Skillyard"}
)

// newRequest builds the request from the attempt alone, so none of the caller's headers can reach a skill.
func newRequest(ctx context.Context, target *url.URL, attempt gateway.Attempt) *http.Request {
	header := http.Header{"Content-Type": jsonType, "Accept": jsonType, "User-Agent": userAgent, "Idempotency-Key": {attempt.CallID}}
	if attempt.TraceID != "" {
		header["Traceparent"] = []string{traceparent(attempt.TraceID)}
	}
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
	return request.WithContext(ctx)
}

// traceparent is the W3C Trace Context header for a new span in that trace.
func traceparent(traceID string) string {
	var span [8]byte
	var spanHex [16]byte
	binary.BigEndian.PutUint64(span[:], rand.Uint64()|1)
	hex.Encode(spanHex[:], span[:])
	return "00-" + traceID + "-" + string(spanHex[:]) + "-01"
}
