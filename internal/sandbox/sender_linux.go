package sandbox

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// ReadWithSender reads from a Unix socket, and learns from the kernel which process wrote. The
// writer must not have begun before NameSenders.
func ReadWithSender(file *os.File, buffer []byte) (n, pid int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, 0, err
	}
	control, size := make([]byte, unix.CmsgSpace(unix.SizeofUcred)), 0
	waitErr := raw.Read(func(fd uintptr) bool {
		n, size, _, _, err = unix.Recvmsg(int(fd), buffer, control, unix.MSG_CMSG_CLOEXEC) //nolint:gosec // Descriptors are small.
		return !errors.Is(err, unix.EAGAIN)
	})
	switch {
	case waitErr != nil:
		return 0, 0, waitErr
	case err != nil:
		return 0, 0, err
	case n == 0:
		return 0, 0, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return n, 0, errors.Join(err, errors.New("the kernel did not name the sender"))
	}
	sender, err := unix.ParseUnixCredentials(&messages[0])
	if err != nil {
		return n, 0, err
	}
	return n, int(sender.Pid), nil
}

// NameSenders prepares a Unix socket for ReadWithSender.
func NameSenders(fd int) error { return unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_PASSCRED, 1) }
