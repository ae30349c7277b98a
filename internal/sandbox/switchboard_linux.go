package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Switchboard is the only way out of one sandbox's network namespace. The kernel stops each
// connect(2) in there and asks us. If the call's Network makes the connection, we join the
// process's socket to a relay socket inside the namespace, and copy between the two.
type Switchboard struct {
	notices notices
	relay   netip.AddrPort

	mu    sync.Mutex
	calls map[*caller]struct{}
	err   error

	// joining is apart from mu, so that no socket can hold up the start or end of a call.
	joining sync.Mutex
	// expected has the sockets that we are joining to the relay, by their addresses.
	expected map[netip.AddrPort]chan *net.TCPConn
}

// NewSwitchboard makes one that calls can join at once, though nothing is answered before Serve.
func NewSwitchboard() *Switchboard {
	return &Switchboard{calls: map[*caller]struct{}{}, expected: map[netip.AddrPort]chan *net.TCPConn{}}
}

// Serve takes over what the process made: a listener for NoticeFilter, and a listening socket on
// its loopback. Calling stop closes them. With an error, calls are told that they have no network.
func (b *Switchboard) Serve(fds []int) (stop func(), err error) {
	if stop, err = b.serve(fds); err != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.err = err
	}
	return stop, err
}

func (b *Switchboard) serve(fds []int) (func(), error) {
	if len(fds) != 2 {
		for _, fd := range fds {
			socket(fd).close()
		}
		return nil, errors.New("the host does not allow seccomp user notification")
	}
	err := unix.SetNonblock(fds[0], true)
	listener, relayFile := os.NewFile(uintptr(fds[0]), "seccomp"), os.NewFile(uintptr(fds[1]), "relay") //nolint:gosec // Descriptors are small.
	defer func() { _ = relayFile.Close() }()
	raw, rawErr := listener.SyscallConn()
	if err = errors.Join(err, rawErr); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	relay, err := net.FileListener(relayFile)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	b.notices, b.relay = notices{raw}, socket(fds[1]).localAddress()
	go b.accept(relay)
	go func() {
		for n, err := b.notices.next(); err == nil; n, err = b.notices.next() {
			go b.handle(n)
		}
	}()
	return func() { _, _ = listener.Close(), relay.Close() }, nil
}

// Join gives a network to the process pid and all others in its PID namespace. Calling leave,
// once they have gone, closes their connections.
func (b *Switchboard) Join(ctx context.Context, pid int, network Network) (leave func()) {
	c := newCaller(ctx, pid, network)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.calls[c] = struct{}{}
	return func() {
		b.mu.Lock()
		delete(b.calls, c)
		b.mu.Unlock()
		c.hangUp()
	}
}

// Err says why no call can have a network, if none can.
func (b *Switchboard) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// callerOf compares namespaces afresh each time, as the kernel reuses their numbers.
func (b *Switchboard) callerOf(thread int) *caller {
	namespace := pidNamespace(thread)
	b.mu.Lock()
	defer b.mu.Unlock()
	for c := range b.calls {
		if c.pid == thread || namespace != "" && pidNamespace(c.pid) == namespace {
			return c
		}
	}
	return nil
}

func (b *Switchboard) handle(n notice) {
	c := b.callerOf(int(n.thread))
	target, err := n.target()
	if c == nil || err == nil && !target.IsValid() {
		b.notices.answer(n, letThrough)
		return
	}
	var s socket
	if err == nil {
		s, err = n.borrowSocket()
	}
	if err != nil {
		if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
			c.network.Note(fmt.Sprintf("A connection failed, as the host does not let the server inspect the skill's process (%v). "+
				"An administrator can allow process_vm_readv and pidfd_getfd.", err))
		}
		b.notices.answer(n, letThrough)
		return
	}
	if b.notices.waiting(n) && n.call == unix.SYS_CONNECT && s.unusedTCP() {
		b.connect(c, n, s, target)
		return
	}
	if b.notices.waiting(n) && s.option(unix.SO_TYPE) == unix.SOCK_DGRAM {
		c.network.Datagram(target, n.call == unix.SYS_SENDTO)
	}
	s.close()
	b.notices.answer(n, letThrough)
}

// expect begins to connect s to the relay. The channel gets the relay's end, until forget is called.
func (b *Switchboard) expect(s socket) (arrived <-chan *net.TCPConn, forget func(), err error) {
	arrival := make(chan *net.TCPConn, 1)
	b.joining.Lock() // Held from before the relay can see the connection.
	defer b.joining.Unlock()
	if err := s.connect(b.relay); err != nil && !errors.Is(err, unix.EINPROGRESS) {
		return nil, nil, err
	}
	from := s.localAddress()
	b.expected[from] = arrival
	return arrival, func() {
		b.joining.Lock()
		defer b.joining.Unlock()
		if b.expected[from] == arrival {
			delete(b.expected, from)
		}
		if len(arrival) > 0 {
			_ = (<-arrival).Close()
		}
	}, nil
}

func (b *Switchboard) accept(relay net.Listener) {
	for {
		conn, err := relay.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		tcp, ok := conn.(*net.TCPConn)
		if !ok { // The server is out of descriptors, which may pass.
			time.Sleep(patience)
			continue
		}
		from, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
		b.joining.Lock()
		if arrival := b.expected[from]; arrival != nil {
			delete(b.expected, from)
			arrival <- tcp
		} else {
			_ = conn.Close()
		}
		b.joining.Unlock()
	}
}
