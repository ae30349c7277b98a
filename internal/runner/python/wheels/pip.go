package wheels

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// exitNoPip is download.py's status when Python has no pip.
const exitNoPip = 77

//go:embed download.py
var downloadScript string

var (
	indexTrouble = regexp.MustCompile(`Retrying \(Retry|Max retries exceeded|Could not fetch URL|ReadTimeoutError|HTTP error \d|ProtocolError`)
	errorLine    = regexp.MustCompile(`(?m)^ERROR: (.*)|^ {4}(\S+ \S+ depends on .*|The user requested .*)`)
	hashMismatch = regexp.MustCompile(`(?s)DO NOT MATCH THE HASHES.*?\n\s+(\S+==\S+)`)
	cameFrom     = regexp.MustCompile(`\(from [^)]*\)`)
	// Settings that say how to reach an index, and not which.
	connectionSettings = []string{"PIP_CERT", "PIP_CLIENT_CERT", "PIP_PROXY", "PIP_TRUSTED_HOST", "PIP_TIMEOUT", "PIP_RETRIES"}
)

// failure is why a set of requirements cannot be had, in pip's or the unpacker's words.
type failure struct {
	text string
	// parents names the requirements that led to the failing one.
	parents  string
	conflict bool
	// changed is the pinned requirement whose wheel has another hash.
	changed string
}

func (f *failure) Error() string { return f.text }

// download gives a new folder with the wheels. The bundle's own are tried alone first, so that a
// public package of the same name cannot take their place.
func (s *Store) download(ctx context.Context, requirements []string, wheels bundle.Files, options ...string) (string, error) {
	workspace, err := s.workspace()
	if err != nil {
		return "", err
	}
	return workspace.Build(func(downloads string) error {
		home := filepath.Join(downloads, ".pip")
		defer discard(home)
		if err := errors.Join(
			os.MkdirAll(filepath.Join(home, "wheels"), 0o700),
			os.WriteFile(filepath.Join(home, "requirements.txt"), []byte(strings.Join(requirements, "\n")), 0o600),
		); err != nil {
			return err
		}
		for name, content := range wheels {
			if err := os.WriteFile(filepath.Join(home, "wheels", name), content, 0o600); err != nil {
				return err
			}
		}
		if len(wheels) > 0 && s.config.IndexURL != NoIndex && s.pip(ctx, home, NoIndex, options) == nil {
			return nil
		}
		return s.pip(ctx, home, s.config.IndexURL, options)
	})
}

func (s *Store) pip(ctx context.Context, home, index string, options []string) error {
	python, _ := s.sandbox.Python()
	args := append([]string{"-I", "-B", "-X", "utf8", "-c", downloadScript, "download", "--only-binary=:all:", "--no-cache-dir", "--no-input",
		"--disable-pip-version-check", "--no-color", "--progress-bar=off", "--find-links=wheels", "--dest=..", "--requirement=requirements.txt"}, options...)
	cmd := exec.CommandContext(ctx, python, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = home, append(pipVariables(index), "TMPDIR="+home), time.Second
	output, err := cmd.CombinedOutput()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return fault.New(fault.Unavailable, "Downloading the skill's packages did not finish.").Because(ctx.Err())
	case !exited:
		return err
	case exit.ExitCode() == exitNoPip:
		return fault.New(fault.Unavailable, "Python packages cannot be installed: %s has no pip. "+
			"Install the python3-pip package on the server, or run deploy/setup.sh there.", python)
	case index != NoIndex && indexTrouble.Match(output):
		return fault.New(fault.Unavailable, "The Python package index did not answer. Try again, or check the server's index setting.").
			Because(fmt.Errorf("pip: %s", text.Clip(string(output), 2000)))
	}
	return readFailure(strings.ReplaceAll(string(output), home+"/", ""))
}

func readFailure(output string) *failure {
	f := &failure{conflict: strings.Contains(output, "ResolutionImpossible"), parents: strings.Join(cameFrom.FindAllString(output, -1), " ")}
	var sentences []string
	for _, match := range errorLine.FindAllStringSubmatch(output, -1) {
		if line := strings.TrimSpace(match[1] + match[2]); !strings.HasPrefix(line, "ResolutionImpossible") && line != "Exception:" {
			sentences = append(sentences, strings.TrimSuffix(text.Clip(line, 400), ".")+".")
		}
	}
	if sentences == nil {
		all := strings.Split(strings.TrimSpace(output), "\n")
		sentences = all[len(all)-1:]
	}
	f.text = text.Clip(strings.Join(sentences, " "), 1000)
	if match := hashMismatch.FindStringSubmatch(output); match != nil {
		f.changed = match[1]
	}
	return f
}

// pipVariables passes the index as a variable, since any user can read a command line.
func pipVariables(index string) []string {
	if index == "" {
		return os.Environ()
	}
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "PIP_") && !slices.Contains(connectionSettings, name)
	})
	variables = append(variables, "PIP_CONFIG_FILE="+os.DevNull)
	if index == NoIndex {
		return append(variables, "PIP_NO_INDEX=1")
	}
	if address, err := url.Parse(index); err == nil && address.Scheme == "http" { // pip would otherwise ignore it.
		variables = append(variables, "PIP_TRUSTED_HOST="+address.Host)
	}
	return append(variables, "PIP_INDEX_URL="+index)
}
