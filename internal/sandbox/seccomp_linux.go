package sandbox

import (
	"encoding/binary"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

const (
	numberAt, architectureAt, firstArgumentAt = 0, 4, 16
	firstX32Call                              = 0x40000000
	load                                      = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	ifEqual                                   = unix.BPF_JMP | unix.BPF_JEQ
)

var deniedCalls = []uint32{
	// These reach into other processes.
	unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
	// These make things that outlive a call, or hold memory that no limit counts.
	unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_KEYCTL, unix.SYS_MEMFD_CREATE, unix.SYS_MEMFD_SECRET,
	unix.SYS_SHMGET, unix.SYS_SEMGET, unix.SYS_MSGGET, unix.SYS_MQ_OPEN,
	// These open large parts of the kernel that no skill needs.
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_IO_URING_SETUP, unix.SYS_SYSLOG,
}

// syscallFilter is a seccomp program in the form that bubblewrap reads.
func syscallFilter() ([]byte, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("the sandbox does not support %s processors", runtime.GOARCH)
	}
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}

	// Jt and Jf count the instructions to skip when a test is true or false.
	program := []unix.SockFilter{
		{Code: load, K: architectureAt},
		{Code: ifEqual, K: architecture, Jt: 1}, deny,
		{Code: load, K: numberAt},
		{Code: unix.BPF_JMP | unix.BPF_JGE, K: firstX32Call, Jf: 1}, deny,
	}
	for _, call := range deniedCalls {
		program = append(program, unix.SockFilter{Code: ifEqual, K: call, Jf: 1}, deny)
	}
	// Some socket families, such as a virtual machine's line to its host, ignore network namespaces.
	program = append(program,
		unix.SockFilter{Code: ifEqual, K: unix.SYS_SOCKET, Jt: 1}, allow,
		unix.SockFilter{Code: load, K: firstArgumentAt})
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6} {
		program = append(program, unix.SockFilter{Code: ifEqual, K: family, Jf: 1}, allow)
	}
	return binary.Append(nil, binary.NativeEndian, append(program, deny))
}

// NoticeFilter is a seccomp program that stops connect(2), and sendto(2) with an address, for a
// Switchboard. The process installs it with the system call of the number given.
func NoticeFilter() (program []byte, seccompCall int) {
	const addressSizeAt = firstArgumentAt + 5*8
	program, _ = binary.Append(nil, binary.NativeEndian, []unix.SockFilter{
		{Code: load, K: numberAt},
		{Code: ifEqual, K: unix.SYS_CONNECT, Jt: 3},
		{Code: ifEqual, K: unix.SYS_SENDTO, Jf: 3},
		{Code: load, K: addressSizeAt},
		{Code: ifEqual, K: 0, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	})
	return program, unix.SYS_SECCOMP
}
