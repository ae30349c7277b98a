package sandbox

import (
	"bytes"
	_ "embed"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	probeTimeout = 30 * time.Second
	orTurnItOff  = " To run skills unconfined on purpose, pass --sandbox=off."
)

//go:embed probe_nesting.py
var nestingProbe string

// probe tries the real thing, since no version number or setting tells what a host allows.
func (s *Sandbox) probe(python, system string) (err error) {
	if !s.off && system != "linux" {
		return fault.New(fault.Unavailable, "Code skills cannot run: the sandbox needs Linux and bubblewrap."+orTurnItOff)
	}
	if s.python, err = s.findPython(python); err != nil || s.off {
		return err
	}
	if s.bwrap, err = exec.LookPath("bwrap"); err != nil {
		return fault.New(fault.Unavailable,
			"Code skills cannot run: bubblewrap is missing. Install the bubblewrap package and restart the server."+orTurnItOff)
	}
	s.nests = true
	if err = s.try(nestingProbe); err == nil {
		return nil
	}
	s.log.Debug("no namespaces inside the sandbox", "reason", err)
	s.nests = false
	if err = s.try("import json"); err != nil {
		return fault.New(fault.Unavailable,
			"Code skills cannot run: bubblewrap could not start Python (%s). Use bubblewrap 0.7 or later and allow "+
				"unprivileged user namespaces: set user.max_user_namespaces above 0; on Ubuntu, load AppArmor's "+
				"bwrap-userns-restrict profile or set kernel.apparmor_restrict_unprivileged_userns to 0; in a container, "+
				"use seccomp and AppArmor profiles that allow them."+orTurnItOff, text.Clip(err.Error(), 300))
	}
	return nil
}

func (s *Sandbox) try(script string) error {
	var output bytes.Buffer
	process, err := s.Start(Spec{Args: []string{"-c", script}, Output: &output})
	if err != nil {
		return err
	}
	process.Stop(probeTimeout)
	if process.err != nil {
		return fmt.Errorf("%w: %s", process.err, strings.TrimSpace(output.String()))
	}
	return nil
}
