package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxConnections = 64
	// socketBytes caps each of the kernel's buffers for our ends of a connection.
	socketBytes = 256 << 10
	// patience is how long a connect that should not wait is kept waiting for its true result, and
	// how long a finished call's last bytes get to leave.
	patience = 400 * time.Millisecond
	// handshakeTime outlasts TCP's pauses between tries, for a socket that was held.
	handshakeTime = 20 * time.Second
)

// caller is one call's share of a switchboard.
type caller struct {
	pid     int
	network Network
	ctx     context.Context
	cancel  context.CancelFunc
	slots   chan struct{}
	// sending is read-locked for each connection until all that the call wrote has been passed on.
	sending sync.RWMutex
}

func newCaller(ctx context.Context, pid int, network Network) *caller {
	ctx, cancel := context.WithCancel(ctx)
	return &caller{pid: pid, network: network, ctx: ctx, cancel: cancel, slots: make(chan struct{}, maxConnections)}
}

func (c *caller) hangUp() {
	defer time.AfterFunc(patience, c.cancel).Stop()
	c.sending.Lock()
	defer c.sending.Unlock()
	c.cancel()
}

// takeSlot waits a little, since a connection that the call has closed takes a moment to end.
func (c *caller) takeSlot() bool {
	select {
	case c.slots <- struct{}{}:
		return true
	case <-time.After(patience):
		c.network.Note(fmt.Sprintf("A connection was blocked: a call may have %d open at once. Close or reuse some.", maxConnections))
		return false
	}
}

// connect answers a connect(2) on a TCP socket, and serves the connection to its end.
func (b *Switchboard) connect(c *caller, n notice, s socket, target netip.AddrPort) {
	release := sync.OnceFunc(s.close)
	answer := func(err error) {
		release()
		b.notices.answer(n, errnoOf(err))
	}
	if (target.Addr().IsLoopback() || target.Addr().IsUnspecified()) && !c.network.Claims(target) {
		answer(connectInside(c, s, target))
		return
	}
	if !c.takeSlot() {
		answer(unix.EMFILE)
		return
	}
	defer func() { <-c.slots }()

	var outside net.Conn
	dialed := make(chan error, 1)
	go func() {
		var err error
		outside, err = c.network.Dial(c.ctx, target)
		dialed <- err
	}()
	var slow <-chan time.Time
	if !s.blocks() {
		slow = time.After(patience)
	}
	var inside *net.TCPConn
	var err error
	select {
	case err = <-dialed:
		if err == nil {
			inside, err = b.joinNow(c, s)
		}
	case <-slow:
		inside, err = b.joinLater(c, n, s, dialed, release)
		answer = func(error) { release() }
	}
	if err != nil {
		answer(err)
		if outside != nil {
			_ = outside.Close()
		}
		return
	}
	release()
	c.sending.RLock()
	answer(nil)
	c.relay(inside, outside)
}

// connectInside lets a call reach a server of its own.
func connectInside(c *caller, s socket, target netip.AddrPort) error {
	err := s.connect(target)
	if errors.Is(err, unix.EINPROGRESS) {
		err = s.finish(target)
	}
	if errors.Is(err, unix.ECONNREFUSED) || errors.Is(err, unix.EADDRNOTAVAIL) {
		c.network.Undeclared(target)
	}
	return err
}

func (b *Switchboard) joinNow(c *caller, s socket) (*net.TCPConn, error) {
	arrived, forget, err := b.expect(s)
	if err != nil {
		return nil, err
	}
	defer forget()
	inside, err := c.await(arrived)
	if err == nil {
		_ = s.connect(b.relay) // This marks the socket as connected.
	}
	return inside, err
}

// joinLater leaves the process's connection in progress for as long as ours is, so that its own
// timeout and its event loop go on working.
func (b *Switchboard) joinLater(c *caller, n notice, s socket, dialed <-chan error, release func()) (*net.TCPConn, error) {
	s.hold(true)
	arrived, forget, err := b.expect(s)
	if err != nil {
		b.notices.answer(n, errnoOf(err))
		return nil, errors.Join(err, <-dialed)
	}
	defer forget()
	b.notices.answer(n, unix.EINPROGRESS)
	if err = <-dialed; err != nil {
		_ = unix.Shutdown(int(s), unix.SHUT_RDWR) // The process sees a reset.
		return nil, err
	}
	s.hold(false)
	release()
	return c.await(arrived)
}

func (c *caller) await(arrived <-chan *net.TCPConn) (*net.TCPConn, error) {
	ctx, cancel := context.WithTimeout(c.ctx, handshakeTime)
	defer cancel()
	select {
	case conn := <-arrived:
		return conn, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// relay copies both ways until both have ended or the call has. It unlocks c.sending.
func (c *caller) relay(inside *net.TCPConn, outside net.Conn) {
	closeBoth := func() { _, _ = inside.Close(), outside.Close() }
	defer closeBoth()
	defer context.AfterFunc(c.ctx, closeBoth)()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		defer c.sending.RUnlock()
		_ = pour(outside, inside) // A reply may still be on its way.
		endWriting(outside)
	}()
	if err := pour(inside, outside); err != nil {
		_ = inside.SetLinger(0) // A reset must not look like the end of the data.
		_ = inside.Close()
	}
	endWriting(inside)
	<-sent
}

func pour(to, from net.Conn) error {
	if tcp, ok := from.(*net.TCPConn); ok {
		_, _ = tcp.SetReadBuffer(socketBytes), tcp.SetWriteBuffer(socketBytes)
	}
	// The wrappers keep io.Copy to its small buffer, and away from splice's large pipes.
	_, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
	return err
}

func endWriting(conn net.Conn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	} else {
		_ = conn.Close()
	}
}
