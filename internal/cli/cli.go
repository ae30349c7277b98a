// Package cli is the commands of the skillyard program.
package cli

import (
	"context"
	"errors"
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
	Edge  edgeCommand  `cmd:"" help:"Answer a team's edge skills on a device, with no database or network."`

	Doctor       doctorCommand       `cmd:"" group:"Operate a server:" help:"Check the database, sandbox, mail and sign-on, and name each fix."`
	Backup       backupCommand       `cmd:"" group:"Operate a server:" help:"Write an installation to one file."`
	Restore      restoreCommand      `cmd:"" group:"Operate a server:" help:"Load a backup into a new data folder or an empty database."`
	RecoverAdmin recoverAdminCommand `cmd:"" group:"Operate a server:" help:"Print a link that lets a locked-out administrator back in."`

	New      newCommand      `cmd:"" group:"Write a skill:" help:"Start a skill from a template."`
	Validate validateCommand `cmd:"" group:"Write a skill:" help:"Run the checks of a publish."`
	Try      tryCommand      `cmd:"" group:"Write a skill:" help:"Run a skill on this machine."`
	Diff     diffCommand     `cmd:"" group:"Write a skill:" help:"Compare two versions, and name the bump that they need."`

	Login     loginCommand     `cmd:"" group:"Use a server:" help:"Check a token and save it."`
	Publish   publishCommand   `cmd:"" group:"Use a server:" help:"Publish a skill, or a repository of them."`
	Search    searchCommand    `cmd:"" group:"Use a server:" help:"Search the catalogue."`
	Subscribe subscribeCommand `cmd:"" group:"Use a server:" help:"Subscribe a team to a skill."`
	Call      callCommand      `cmd:"" group:"Use a server:" help:"Call a skill."`
	MCP       mcpCommand       `cmd:"" name:"mcp" group:"Use a server:" help:"Serve your skills to an MCP client over standard input and output."`
	Agent     agentCommand     `cmd:"" group:"Use a server:" help:"Have a model carry out a task with your skills."`
	Cancel    cancelCommand    `cmd:"" group:"Use a server:" help:"Cancel a pending call."`
	Trace     traceCommand     `cmd:"" group:"Use a server:" help:"Show a past call."`
	Export    exportCommand    `cmd:"" group:"Use a server:" help:"Export a month's charges."`

	Completion completionCommand `cmd:"" help:"Print the script that makes a shell complete commands, flags and paths."`
	Version    versionCommand    `cmd:"" help:"Print the release, and what it was built from."`
}

// Terminal is where a command reads and writes.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
}

// Run runs the command in args until it is done or ctx ends, and returns the exit status.
func Run(ctx context.Context, args []string, terminal Terminal) int {
	// kong exits after printing help or completions; here it only says that it would.
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("skillyard"), kong.Description("A self-hosted marketplace for AI-agent skills."),
		kong.DefaultEnvars("SKILLYARD"), kong.Writers(terminal.Out, terminal.Err), kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(terminal), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
	if offerCompletions(parser); helped {
		return exitDone
	}
	command, err := parser.Parse(args)
	if helped {
		return exitDone
	}
	if err != nil {
		terminal.note("skillyard: %v\nSee `skillyard --help`.", err)
		return exitUsage
	}
	out := &errorKeeper{Writer: terminal.Out}
	if err = command.Run(terminal.writingTo(out)); err == nil {
		err = out.err
	}
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil {
		err = errInterrupted
	}
	if script, ok := command.Selected().Target.Addr().Interface().(interface{ wantsJSON() bool }); ok && script.wantsJSON() {
		terminal.failJSON(err)
	} else {
		terminal.fail(err)
	}
	if _, wrong := errors.AsType[usageError](err); wrong {
		return exitUsage
	}
	return exitRefused
}
