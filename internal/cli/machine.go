package cli

import (
	"log/slog"
	"os"
	"path/filepath"

	"skillyard/internal/config"
	"skillyard/internal/runner"
	"skillyard/internal/runner/python"
)

// machine is the flags that say how skills run here. They mean what they do for serve.
type machine struct {
	AllowEgress  []string    `placeholder:"CIDR|HOST" help:"Loopback or private destinations that skills may reach."`
	Sandbox      string      `default:"on" enum:"on,off" help:"With off, the skill's code runs with your own rights."`
	Python       string      `placeholder:"PATH" predictor:"path" help:"Python interpreter for skills, if not the system's."`
	PackageIndex string      `placeholder:"URL" help:"Index of Python packages, or none to allow only a bundle's wheels/. PyPI unless given."`
	BasePackages []string    `sep:" " placeholder:"REQUIREMENT" help:"Python packages that every skill gets, with spaces between."`
	MaxCallSize  config.Size `default:"16MiB" help:"Largest request to a skill, and largest answer."`
}

const machineGroup = "This machine:"

func (m machine) runners(t Terminal) (*runner.Set, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return runner.New(runner.Config{
		SandboxOff: m.Sandbox == "off", Python: m.Python, AllowEgress: m.AllowEgress, MaxOutputBytes: int64(m.MaxCallSize),
		Packages: python.Packages{Dir: filepath.Join(cache, "skillyard", "packages"), IndexURL: m.PackageIndex, Base: m.BasePackages},
		Log:      slog.New(slog.NewTextHandler(t.Err, &slog.HandlerOptions{Level: slog.LevelError})),
	})
}
