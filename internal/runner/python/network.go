package python

import (
	"context"
	"fmt"

	"skillyard/internal/egress"
	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

// network is one call's way out of its sandbox.
type network struct {
	board *sandbox.Switchboard
	pass  *egress.Pass
	// wanted is set if the skill declares anything that might name a host.
	wanted bool
	leave  func()
}

func mayUseNetwork(attempt gateway.Attempt) bool {
	return len(attempt.Program.Manifest.Security.Egress) > 0 || attempt.Environment != nil && len(attempt.Environment.Variables) > 0
}

// newNetwork is nil when the sandbox is off, and nothing is in the skill's way.
func (r *Runner) newNetwork(server *forkServer, attempt gateway.Attempt, task task) *network {
	if r.sandbox.Off() {
		return nil
	}
	var entries []string
	var settings map[string]string
	if !task.offline {
		entries = attempt.Program.Manifest.Security.Egress
		if attempt.Environment != nil {
			settings = attempt.Environment.Variables
		}
	}
	return &network{board: server.board, pass: r.guard.Pass(entries, settings, r.lookUp), wanted: mayUseNetwork(attempt)}
}

func (n *network) open(ctx context.Context, pid int) {
	if n != nil {
		n.leave = n.board.Join(ctx, pid, n.pass)
	}
}

// close ends the call's connections, and says which were refused.
func (n *network) close() []string {
	if n == nil || n.leave == nil {
		return nil
	}
	n.leave()
	if err := n.board.Err(); err != nil && n.wanted {
		n.pass.Note(fmt.Sprintf("Python skills have no network on this server: %v.", err))
	}
	return n.pass.Blocked()
}
