// Package cli is the commands of the skillyard program.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/alecthomas/kong"
)

// The exit statuses.
const (
	exitDone    = 0
	exitRefused = 1
	exitUsage   = 2
)

type commands struct {
	Serve serveCommand `cmd:"" help:"Run the portal, the API, the gateway and the jobs."`
}

// Terminal is where a command reads and writes.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run runs the command in args until it is done or ctx ends, and returns the exit status.
func Run(ctx context.Context, args []string, terminal Terminal) int {
	// kong exits after printing help; here it only says that it would.
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("skillyard"), kong.Description("A self-hosted marketplace for AI-agent skills."),
		kong.DefaultEnvars("SKILLYARD"), kong.Writers(terminal.Out, terminal.Err), kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(terminal), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	command, err := parser.Parse(args)
	if helped {
		return exitDone
	}
	if err != nil {
		_, _ = fmt.Fprintf(terminal.Err, "skillyard: %v\nSee `skillyard --help`.\n", err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		_, _ = fmt.Fprintf(terminal.Err, "skillyard: %v\n", err)
		return exitRefused
	}
	return exitDone
}
