// Package sandbox starts Python where it can do no harm: inside bubblewrap, as an unprivileged
// user, with a read-only root, no network, and none of the host's files or variables.
package sandbox

import (
	"log/slog"
	"runtime"
)

// Config chooses the interpreter and whether to confine it.
type Config struct {
	// Off runs code with the server's own rights.
	Off bool
	// Python is the interpreter's path. When it is empty, the system's is found.
	Python string
	Log    *slog.Logger
}

// Sandbox starts confined Python processes. It is safe for concurrent use.
type Sandbox struct {
	off    bool
	nests  bool
	bwrap  string
	python installation
	log    *slog.Logger
	err    error
}

// New finds out, once, what this host can do. Err tells whether code can run.
func New(config Config) *Sandbox {
	s := &Sandbox{off: config.Off, log: config.Log}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.err = s.probe(config.Python, runtime.GOOS)
	switch {
	case s.err != nil:
		s.log.Warn("code skills cannot run", "reason", s.err)
	case s.off:
		s.log.Warn("the sandbox is off: code skills run with the server's own rights", "python", s.python.Executable)
	case !s.nests:
		s.log.Warn("this host allows no namespaces inside bubblewrap, so each call starts its own interpreter, which is slower")
	}
	return s
}

// Err is nil, or an UNAVAILABLE fault that says why code cannot run and how to mend that.
func (s *Sandbox) Err() error { return s.err }

// Off reports whether the operator turned the sandbox off.
func (s *Sandbox) Off() bool { return s.off }

// Nests reports whether a confined process may make namespaces of its own. If so, it starts with
// CAP_SYS_ADMIN over its sandbox, and must give that up before it runs anyone else's code.
func (s *Sandbox) Nests() bool { return s.nests }

// Python gives the interpreter's path, and a tag for what it can load, such as "cpython-311-linux-x86_64".
func (s *Sandbox) Python() (executable, tag string) { return s.python.Executable, s.python.Tag }

// Log is where the sandbox and its users report trouble that only the operator can mend.
func (s *Sandbox) Log() *slog.Logger { return s.log }
