package cli

import (
	"runtime"
	"runtime/debug"

	"skillyard/internal/config"
)

type versionCommand struct{}

func (versionCommand) Run(t Terminal) error {
	t.say("skillyard %s %s/%s %s", config.Release, runtime.GOOS, runtime.GOARCH, runtime.Version())
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				t.say("commit %s", setting.Value)
			} else if setting.Key == "vcs.modified" && setting.Value == "true" {
				t.say("with changes that are not committed")
			}
		}
	}
	return nil
}
