package python

import (
	"errors"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"

	"skillyard/internal/sandbox"
)

// line is the server's end of one call's three connections.
type line struct {
	// channel carries frames to and from the call's own process.
	channel *os.File
	// output carries what the skill prints.
	output *os.File
	// lifeline leads to the fork server, out of the skill's reach.
	lifeline *os.File
	// cgroup is nil where the host allows none.
	cgroup *sandbox.Cgroup
	// ended is set once the call's processes are known to have gone.
	ended bool
}

// newLine also returns the far ends, in the order that the fork server expects.
func newLine() (*line, []*os.File, error) {
	channel, farChannel, channelErr := socketPair(sandbox.NameSenders)
	output, farOutput, outputErr := os.Pipe()
	lifeline, farLifeline, lifelineErr := socketPair()
	if err := errors.Join(channelErr, outputErr, lifelineErr); err != nil {
		closeAll(channel, farChannel, output, farOutput, lifeline, farLifeline)
		return nil, nil, err
	}
	return &line{channel: channel, output: output, lifeline: lifeline}, []*os.File{farChannel, farOutput, farLifeline}, nil
}

// kill has the fork server end every process of the call.
func (l *line) kill() {
	_, _ = l.lifeline.Write([]byte{0}) // It fails only if the call has already ended.
}

// exitCode waits until the call's processes have gone. A signal is a negative code. It reports
// io.EOF if the fork server let go of the call without a word.
func (l *line) exitCode() (int, error) {
	var code [8]byte
	n, err := l.lifeline.Read(code[:])
	if errors.Is(err, syscall.ECONNRESET) {
		err = io.EOF
	}
	if err != nil {
		return 0, err
	}
	l.ended = true
	return strconv.Atoi(string(code[:n]))
}

// abort kills the call and stops listening to it, but leaves a moment to see it die.
func (l *line) abort() {
	l.kill()
	_ = l.channel.SetDeadline(time.Now())
	_ = l.lifeline.SetReadDeadline(time.Now().Add(grace / 4))
	_ = l.output.SetReadDeadline(time.Now().Add(grace / 4))
}

func (l *line) close() {
	closeAll(l.channel, l.output, l.lifeline)
	if l.cgroup != nil {
		l.cgroup.Release(l.ended)
	}
}

// closeLater is close for a call that has been killed, whose memory the kernel is still freeing.
func (l *line) closeLater() {
	go func() {
		_ = l.lifeline.SetReadDeadline(time.Now().Add(grace))
		_, _ = l.exitCode()
		l.close()
	}()
}

// socketPair's near end honours deadlines.
func socketPair(options ...func(fd int) error) (near, far *os.File, err error) {
	// macOS cannot make a socket that is closed on exec in one step.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	err = syscall.SetNonblock(fds[0], true)
	for _, option := range options {
		err = errors.Join(err, option(fds[0]))
	}
	near, far = os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket")
	if err != nil {
		closeAll(near, far)
		return nil, nil, err
	}
	return near, far, nil
}

// closeAll is for sockets and pipes, whose closing loses nothing.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
