package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// unprivilegedID is the user and group that a root server's sandboxes run as. Distributions leave
// it unassigned, whereas "nobody" is shared with other services.
const unprivilegedID = 65533

// Spec describes a Python process.
type Spec struct {
	// Args follow the interpreter's own flags.
	Args   []string
	Mounts []Mount
	// Files become descriptors 3 and up. The process must exit when one that the server holds open
	// closes: that is how it dies with the server. A parent-death signal would not do, as it
	// follows the thread that started the process, and Go ends threads at will.
	Files []*os.File
	// Output gets standard output and standard error.
	Output io.Writer
}

// Process is a started Python process.
type Process struct {
	pid  int
	done chan struct{}
	err  error
}

// Start runs Python, confined unless the sandbox is off, with none of the server's variables.
func (s *Sandbox) Start(spec Spec) (*Process, error) {
	if s.err != nil {
		return nil, s.err
	}
	argv := append([]string{s.python.Executable, "-I", "-S", "-B", "-X", "utf8"}, spec.Args...)
	files := slices.Clone(spec.Files)
	if !s.off {
		filter, err := filterPipe()
		if err != nil {
			return nil, err
		}
		defer func() { _ = filter.Close() }()
		argv = slices.Concat([]string{s.bwrap}, s.bubblewrapArgs(spec.Mounts, 3+len(files)), argv)
		files = append(files, filter)
	}
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:gosec,noctx // The arguments are ours, and Stop ends the process.
	s.detach(cmd)
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = files, spec.Output, spec.Output, time.Second
	start := cmd.Start
	if slices.ContainsFunc(spec.Mounts, func(m Mount) bool { return m.Detour != "" }) {
		start = func() error { return withDetours(spec.Mounts, cmd.Start) }
	}
	if err := start(); err != nil {
		return nil, err
	}
	process := &Process{pid: cmd.Process.Pid, done: make(chan struct{})}
	go func() {
		process.err = cmd.Wait()
		close(process.done)
	}()
	return process, nil
}

// detach parts a command from the server's terminal, folder, variables and, for root, its user.
func (s *Sandbox) detach(cmd *exec.Cmd) {
	cmd.Dir = "/"
	// Without MALLOC_ARENA_MAX, each thread reserves 64 MiB of a limited address space.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LANG=C.UTF-8", "TZ=UTC", "MALLOC_ARENA_MAX=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if s.dropsRoot() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: unprivilegedID, Gid: unprivilegedID}
	}
}

// dropsRoot is needed because what root starts in bubblewrap still reads root's files and
// ignores the limit on processes.
func (s *Sandbox) dropsRoot() bool { return !s.off && os.Geteuid() == 0 }

func filterPipe() (*os.File, error) {
	filter, err := syscallFilter()
	if err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(filter)
	if err = errors.Join(err, writer.Close()); err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	return reader, nil
}

// Wait returns how the process exited. It kills the process if ctx ends first.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Stop(0)
		return ctx.Err()
	}
}

// Stop gives the process some time to exit by itself, then kills it. It returns when the process
// has gone and its output is complete.
func (p *Process) Stop(grace time.Duration) {
	select {
	case <-p.done:
	case <-time.After(grace):
		_ = syscall.Kill(-p.pid, syscall.SIGKILL) // It fails only if the process has just exited.
		<-p.done
	}
}
