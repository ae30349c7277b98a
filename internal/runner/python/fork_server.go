package python

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"skillyard/internal/sandbox"
	"skillyard/internal/text"
)

// grace is how long a process gets for what should take a moment, such as exiting.
const grace = time.Second

// forkServer is the warm Python process. It is sent nothing but the far ends of each call's line,
// so no payload is ever in the memory that later calls inherit.
type forkServer struct {
	process *sandbox.Process
	control *net.UnixConn
	board   *sandbox.Switchboard
	cgroups *sandbox.Cgroups
	stopped atomic.Bool
	// spare holds a process forked ahead of time, so that the next call need not wait for one.
	spare chan *line
	// gone is closed once either side has closed the control socket.
	gone chan struct{}
}

func startForkServer(sb *sandbox.Sandbox, cgroups *sandbox.Cgroups, skill string, spec sandbox.Spec) (*forkServer, error) {
	near, far, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer closeAll(near, far)
	conn, err := net.FileConn(near)
	if err != nil {
		return nil, err
	}
	spec.Files, spec.Output = []*os.File{far}, logWriter{sb.Log().With("skill", skill)}
	process, err := sb.Start(spec)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	control, _ := conn.(*net.UnixConn)
	server := &forkServer{process: process, control: control, cgroups: cgroups, board: sandbox.NewSwitchboard(), spare: make(chan *line, 1), gone: make(chan struct{})}
	go func() {
		server.serveNetwork(sb.Log())
		close(server.gone)
		server.stop()
	}()
	return server, nil
}

// serveNetwork returns when the process has gone. A confined one writes once, to hand over its network.
func (s *forkServer) serveNetwork(log *slog.Logger) {
	message, rights := make([]byte, 1), make([]byte, syscall.CmsgSpace(2*4))
	n, size, _, _, err := s.control.ReadMsgUnix(message, rights)
	if n == 0 || err != nil {
		return
	}
	var fds []int
	if messages, _ := syscall.ParseSocketControlMessage(rights[:size]); len(messages) > 0 {
		fds, _ = syscall.ParseUnixRights(&messages[0]) // Serve reports it if there are none.
	}
	if stop, err := s.board.Serve(fds); err != nil {
		log.Warn("a Python skill can have no network", "reason", err)
	} else {
		defer stop()
	}
	_, _ = s.control.Read(message)
}

// take finds a process for a call. Only one goroutine at a time may use take and forkSpare.
func (s *forkServer) take(ctx context.Context) (*line, error) {
	select {
	case line := <-s.spare:
		return line, nil
	default:
		return s.fork(ctx)
	}
}

// forkSpare follows take. If it fails, the next call forks for itself and reports the trouble.
func (s *forkServer) forkSpare(ctx context.Context) {
	if line, err := s.fork(ctx); err == nil {
		s.spare <- line
	}
	if s.stopped.Load() {
		s.dropSpare()
	}
}

func (s *forkServer) dropSpare() {
	select {
	case line := <-s.spare:
		line.close()
	default:
	}
}

func (s *forkServer) fork(ctx context.Context) (*line, error) {
	line, far, err := newLine()
	if err != nil {
		return nil, err
	}
	defer closeAll(far...)
	passed := far
	if s.cgroups != nil {
		if line.cgroup, err = s.cgroups.Take(); err != nil {
			line.close()
			return nil, err
		}
		passed = slices.Concat(far, line.cgroup.Doors)
	}
	var fds []int
	for _, file := range passed {
		fds = append(fds, int(file.Fd()))
	}
	deadline, _ := ctx.Deadline()
	if err = s.control.SetWriteDeadline(deadline); err == nil {
		_, _, err = s.control.WriteMsgUnix([]byte{0}, syscall.UnixRights(fds...), nil)
	}
	if err != nil {
		line.close()
		if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, net.ErrClosed) {
			s.stop()
		}
		return nil, fmt.Errorf("%w: %w", errNotBegun, err)
	}
	return line, nil
}

// hungUp tells a process that has died from one that merely could not fork.
func (s *forkServer) hungUp(ctx context.Context) bool {
	select {
	case <-s.gone:
		return true
	case <-ctx.Done():
	case <-time.After(grace):
	}
	return false
}

// stop ends the process and all of its calls, and waits for that. It may be called again.
func (s *forkServer) stop() {
	s.stopped.Store(true)
	_ = s.control.Close()
	s.dropSpare()
	s.process.Stop(grace)
}

// logWriter passes on what bubblewrap or the fork server itself prints. Skills print elsewhere.
type logWriter struct{ log *slog.Logger }

func (w logWriter) Write(output []byte) (int, error) {
	w.log.Warn("a Python interpreter reported trouble", "output", text.Clip(string(output), 2000))
	return len(output), nil
}
