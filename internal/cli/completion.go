package cli

import (
	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

// Each script has the shell run the program with the line so far in COMP_LINE.
var completionScripts = map[string]string{
	"bash": "complete -o default -o filenames -C skillyard skillyard",
	"zsh": `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
autoload -Uz bashcompinit && bashcompinit
complete -o default -C skillyard skillyard`,
	"fish": `function __skillyard_complete
    set -lx COMP_LINE (commandline --current-process --cut-at-cursor)
    skillyard
end
complete --command skillyard --no-files --arguments '(__skillyard_complete)'`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(t Terminal) error {
	t.say("%s", completionScripts[c.Shell])
	return nil
}

// offerCompletions answers a shell that is asking for them, and then has the parser exit.
func offerCompletions(parser *kong.Kong) {
	kongplete.Complete(parser, kongplete.WithPredictors(map[string]complete.Predictor{
		"path": complete.PredictFiles("*"), "folder": complete.PredictDirs("*"),
	}))
}
