package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"regexp"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// letThrough has the kernel make the system call as asked. That is always safe, even if the process
// has changed its arguments since we looked: its network namespace leads nowhere.
const letThrough = ^syscall.Errno(0)

var threadGroup = regexp.MustCompile(`(?m)^Tgid:\s+(\d+)`)

// notice is the kernel's struct seccomp_notif: a system call that waits for our answer.
type notice struct {
	id     uint64
	thread uint32
	_      uint32
	call   int32
	_      uint32
	_      uint64
	args   [6]uint64
}

// notices is a seccomp listener.
type notices struct{ syscall.RawConn }

func ioctl(fd uintptr, request uint, argument unsafe.Pointer) error {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, uintptr(request), uintptr(argument)); errno == 0 {
			return nil
		} else if errno != unix.EINTR {
			return errno
		}
	}
}

// next waits for a notice, until the listener is closed or its processes have gone.
func (l notices) next() (n notice, err error) {
	waitErr := l.Read(func(fd uintptr) bool {
		for { // Receiving ignores O_NONBLOCK, so look first.
			events := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}} //nolint:gosec // Descriptors are small.
			if _, err = unix.Poll(events, 0); errors.Is(err, unix.EINTR) || events[0].Revents == unix.POLLERR {
				continue
			}
			if events[0].Revents&unix.POLLIN == 0 {
				err = io.EOF
				return events[0].Revents != 0
			}
			n = notice{}
			if err = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); !errors.Is(err, unix.ENOENT) { //nolint:gosec // The kernel's layout.
				return true
			}
		}
	})
	return n, errors.Join(waitErr, err)
}

// waiting proves that the notice's thread number has not passed to another process.
func (l notices) waiting(n notice) bool {
	var err error
	closed := l.Control(func(fd uintptr) { err = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) }) //nolint:gosec // The kernel's layout.
	return closed == nil && err == nil
}

// answer ends the system call. It fails only if the process has gone.
func (l notices) answer(n notice, errno syscall.Errno) {
	response := struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}{id: n.id}
	if errno == letThrough {
		response.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else {
		response.errno = -int32(errno) //nolint:gosec // Error numbers are small.
	}
	_ = l.Control(func(fd uintptr) { _ = ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&response)) }) //nolint:gosec // The kernel's layout.
}

// target reads the address that the call names. It is not valid unless that is an internet address.
func (n notice) target() (netip.AddrPort, error) {
	pointer, size := n.args[1], n.args[2]
	if n.call == unix.SYS_SENDTO {
		pointer, size = n.args[4], n.args[5]
	}
	if size < unix.SizeofSockaddrInet4 {
		return netip.AddrPort{}, nil
	}
	var raw [unix.SizeofSockaddrInet6]byte
	length := int(min(size, unix.SizeofSockaddrInet6))
	local := []unix.Iovec{{Base: &raw[0]}}
	local[0].SetLen(length)
	if _, err := unix.ProcessVMReadv(int(n.thread), local, []unix.RemoteIovec{{Base: uintptr(pointer), Len: length}}, 0); err != nil {
		return netip.AddrPort{}, err
	}
	var addr netip.Addr
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		addr = netip.AddrFrom4([4]byte(raw[4:]))
	case unix.AF_INET6:
		addr = netip.AddrFrom16([16]byte(raw[8:])).Unmap()
	}
	return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(raw[2:])), nil
}

// borrowSocket gives us a descriptor of the very socket that the call names.
func (n notice) borrowSocket() (socket, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.thread))
	match := threadGroup.FindSubmatch(status)
	if match == nil {
		return -1, errors.Join(err, unix.ESRCH)
	}
	pid, _ := strconv.Atoi(string(match[1]))
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer func() { _ = unix.Close(process) }()
	fd, err := unix.PidfdGetfd(process, int(int32(n.args[0])), 0) //nolint:gosec // The kernel too reads just these bits.
	return socket(fd), err
}

// pidNamespace is empty for a process that has gone.
func pidNamespace(pid int) string {
	name, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid))
	return name
}
