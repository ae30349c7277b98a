package sandbox

import (
	"errors"
	"net/netip"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// socket is our descriptor of a confined process's socket. It stays in the sandbox's network
// namespace, so whatever we connect it to is in there too.
type socket int

func (s socket) close() { _ = unix.Close(int(s)) }

func (s socket) option(name int) int {
	value, _ := unix.GetsockoptInt(int(s), unix.SOL_SOCKET, name)
	return value
}

// unusedTCP reports whether this is a TCP socket that is neither connected, connecting nor listening.
func (s socket) unusedTCP() bool {
	info, err := unix.GetsockoptTCPInfo(int(s), unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.State == unix.BPF_TCP_CLOSE
}

func (s socket) blocks() bool {
	flags, _ := unix.FcntlInt(uintptr(s), unix.F_GETFL, 0) //nolint:gosec // Descriptors are small.
	return flags&unix.O_NONBLOCK == 0
}

// connect begins a connection or, called again, says how that went. It does not wait.
func (s socket) connect(to netip.AddrPort) error {
	var address unix.Sockaddr = &unix.SockaddrInet6{Addr: to.Addr().As16(), Port: int(to.Port())}
	if s.option(unix.SO_DOMAIN) == unix.AF_INET {
		if !to.Addr().Is4() {
			return unix.EAFNOSUPPORT
		}
		address = &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}
	} else if to.Addr().Is4() {
		_ = unix.SetsockoptInt(int(s), unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0) // If it fails, so does connecting.
	}
	if s.blocks() {
		if err := unix.SetNonblock(int(s), true); err != nil {
			return err
		}
		defer func() { _ = unix.SetNonblock(int(s), false) }()
	}
	return unix.Connect(int(s), address)
}

// finish waits a moment for a connection that has begun, which on loopback is nearly always done.
func (s socket) finish(to netip.AddrPort) error {
	events := []unix.PollFd{{Fd: int32(s), Events: unix.POLLOUT}} //nolint:gosec // Descriptors are small.
	_, _ = unix.Poll(events, int(time.Second.Milliseconds()))
	return s.connect(to)
}

// hold makes the socket deaf, so that a connection stays in progress: no packet has so high a TTL.
func (s socket) hold(held bool) {
	leastTTL := 0
	if held {
		leastTTL = 255
	}
	_ = unix.SetsockoptInt(int(s), unix.IPPROTO_IP, unix.IP_MINTTL, leastTTL) // Without it, the connection only seems to open early.
}

func (s socket) localAddress() netip.AddrPort {
	switch address, _ := unix.Getsockname(int(s)); address := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(address.Addr), uint16(address.Port)) //nolint:gosec // It is a port.
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(address.Addr).Unmap(), uint16(address.Port)) //nolint:gosec // It is a port.
	}
	return netip.AddrPort{}
}

// errnoOf is what the process's connect returns for err.
func errnoOf(err error) syscall.Errno {
	errno, ok := errors.AsType[syscall.Errno](err)
	switch {
	case errno == unix.EALREADY:
		return letThrough
	case ok || err == nil:
		return errno
	default:
		return unix.ETIMEDOUT
	}
}
