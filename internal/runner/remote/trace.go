package remote

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"skillyard/internal/gateway"
)

// Traceparent is the attempt's W3C header, or a new span of its trace, or "" if it has neither.
func Traceparent(attempt gateway.Attempt) string {
	if attempt.Traceparent != "" || attempt.TraceID == "" {
		return attempt.Traceparent
	}
	var span [8]byte
	binary.BigEndian.PutUint64(span[:], rand.Uint64()|1)
	return "00-" + attempt.TraceID + "-" + hex.EncodeToString(span[:]) + "-01"
}

// Connection is what became of an attempt's connections. On one that was kept, it reads no clock.
type Connection struct {
	// Made is set once there is a connection. From then on the input may have left: waiting for
	// word that it was written would race with a cancellation.
	Made atomic.Bool

	// A dial reports from its own goroutines, and may outlast the attempt.
	mu                sync.Mutex
	dns, connect, tls phase
	trace             httptrace.ClientTrace
}

type phase struct {
	since time.Time
	took  time.Duration
}

// Watch returns a context whose requests report to the Connection.
func Watch(ctx context.Context) (context.Context, *Connection) {
	c := &Connection{}
	c.trace = httptrace.ClientTrace{
		GotConn:           func(httptrace.GotConnInfo) { c.Made.Store(true) },
		DNSStart:          func(httptrace.DNSStartInfo) { c.begin(&c.dns) },
		DNSDone:           func(httptrace.DNSDoneInfo) { c.end(&c.dns) },
		ConnectStart:      func(_, _ string) { c.begin(&c.connect) },
		ConnectDone:       func(_, _ string, _ error) { c.end(&c.connect) },
		TLSHandshakeStart: func() { c.begin(&c.tls) },
		TLSHandshakeDone:  func(tls.ConnectionState, error) { c.end(&c.tls) },
	}
	return httptrace.WithClientTrace(ctx, &c.trace), c
}

// Network is the time spent so far, counting a step that hangs.
func (c *Connection) Network() gateway.Network {
	c.mu.Lock()
	defer c.mu.Unlock()
	return gateway.Network{DNS: c.dns.total(), Connect: c.connect.total(), TLS: c.tls.total()}
}

func (c *Connection) begin(p *phase) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*p = phase{since: time.Now(), took: p.total()}
}

func (c *Connection) end(p *phase) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*p = phase{took: p.total()}
}

func (p *phase) total() time.Duration {
	if p.since.IsZero() {
		return p.took
	}
	return p.took + time.Since(p.since)
}
