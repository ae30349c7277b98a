package mcpskill

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"skillyard/internal/runner/remote"
)

const (
	headerSession = "Mcp-Session-Id"
	maxRedirects  = 3
	maxErrorBytes = 64 << 10
)

// link is one attempt's way to its server.
type link struct {
	*Runner
	endpoint    *url.URL
	credentials remote.Credentials
	connection  *remote.Connection
	traceparent string
}

func (s *session) header() http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "User-Agent": {"Skillyard"}}
	if s.id != "" {
		header[headerSession] = []string{s.id}
	}
	if s.revision != "" {
		header["Mcp-Protocol-Version"] = []string{s.revision}
	}
	return header
}

func (l link) post(ctx context.Context, s *session, m message) (*http.Response, error) {
	m.Version = "2.0"
	body, err := fastjson.Append(make([]byte, 0, 256), &m, fastjson.SortMapKeys)
	if err != nil {
		return nil, err
	}
	header := s.header()
	if l.traceparent != "" {
		header["Traceparent"] = []string{l.traceparent}
	}
	if s.revision == withoutHandshake && m.Method != "" {
		header.Set("Mcp-Method", m.Method)
		if m.tool != "" {
			header.Set("Mcp-Name", headerText(m.tool))
		}
	}
	return l.roundTrip(ctx, http.MethodPost, header, body)
}

func headerText(value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
	}
	return value
}

// roundTrip follows a redirect only within the server, as from /mcp to /mcp/, since it carries the session.
// The request has no GetBody, so the transport never sends it again by itself.
func (l link) roundTrip(ctx context.Context, method string, header http.Header, body []byte) (*http.Response, error) {
	target := l.endpoint
	for hop := 0; ; hop++ {
		request := &http.Request{Method: method, URL: target, Header: maps.Clone(header)}
		if body != nil {
			request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		}
		l.credentials.Apply(request)
		response, err := l.transport.RoundTrip(request.WithContext(ctx))
		if err != nil || hop == maxRedirects || response.StatusCode != http.StatusTemporaryRedirect && response.StatusCode != http.StatusPermanentRedirect {
			return response, err
		}
		if target, err = response.Location(); err != nil || !remote.SameOrigin(target, l.endpoint) {
			return response, nil
		}
		discard(response)
	}
}

// send posts a message and, if it is a request, waits for its result.
func (l link) send(ctx context.Context, s *session, m message) (json.RawMessage, http.Header, error) {
	l.connection.Made.Store(false)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	// The end of a stream comes after its result. Cancelling the request before then would cost the connection.
	lasting, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	response, err := l.post(lasting, s, m) //nolint:bodyclose // Closed below, or by discard.
	if err != nil {
		hangUp()
		return nil, nil, err
	}
	var result json.RawMessage
	switch {
	case response.StatusCode/100 != 2:
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		err = &statusError{response.StatusCode, response.Header, string(body)}
	case m.ID == nil:
		discard(response)
	case strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream"):
		if result, err = l.readStream(s, response.Body, m.ID); err == nil {
			go func() {
				defer hangUp()
				defer time.AfterFunc(courtesyTimeout, hangUp).Stop()
				discard(response)
			}()
			return result, response.Header, nil
		}
	default:
		result, err = l.readJSON(response.Body, m.ID)
	}
	_ = response.Body.Close()
	hangUp()
	return result, response.Header, err
}

// tell sends a message whose fate does not matter.
func (l link) tell(s *session, m message) {
	ctx, cancel := context.WithTimeout(context.Background(), courtesyTimeout)
	defer cancel()
	if response, err := l.post(ctx, s, m); err == nil {
		discard(response)
	}
}

// discard reads a short body to its end, so that the connection is kept.
func discard(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, maxErrorBytes)
	_ = response.Body.Close()
}
