package server

import (
	"net"
	"net/http"
	"slices"
	"time"
)

// patience is how long a client may keep us waiting. None of it bounds our own work, so a long call or export is not cut.
type patience struct {
	headers, request, idle time.Duration
	// chunk is the time in which a client must take each replyChunk of a reply.
	chunk time.Duration
}

const replyChunk = 64 << 10

var clientPatience = patience{headers: 10 * time.Second, request: 2 * time.Minute, idle: 2 * time.Minute, chunk: 2 * time.Minute}

func (p patience) serve(s *http.Server, listener net.Listener) error {
	s.ReadHeaderTimeout, s.ReadTimeout, s.IdleTimeout = p.headers, p.request, p.idle
	// The server's WriteTimeout would count the handler's time too.
	return s.Serve(pacedListener{listener, p.chunk})
}

type pacedListener struct {
	net.Listener
	chunk time.Duration
}

func (l pacedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &pacedConn{conn, l.chunk}, nil
}

// pacedConn gives up on a client that has stopped reading.
type pacedConn struct {
	net.Conn
	chunk time.Duration
}

func (c *pacedConn) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, replyChunk) {
		if err := c.SetWriteDeadline(time.Now().Add(c.chunk)); err != nil {
			return written, err
		}
		n, err := c.Conn.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *pacedConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }
