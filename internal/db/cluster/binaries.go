package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

// OldestMajor is the oldest PostgreSQL that the schema works on.
const OldestMajor = 14

// installPlaces are where packages put the server's programs when they keep them off PATH.
var installPlaces = []string{
	"/usr/lib/postgresql/*/bin",     // Debian, Ubuntu
	"/usr/pgsql-*/bin",              // Red Hat, from the PostgreSQL project
	"/usr/libexec/postgresql*",      // Alpine
	"/usr/lib/postgresql[0-9]*/bin", // SUSE
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
	"/usr/local/pgsql/bin",
	"/usr/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns the folder that holds the programs of that major version, or of the newest for 0.
func (c *Cluster) findBinaries(ctx context.Context, major int) (string, error) {
	best, bestMajor := "", OldestMajor-1
	for _, server := range installed("postgres") {
		// This passes over a program that the cluster's user cannot run, such as one in root's home.
		if found := majorOf(c.command(ctx, server, "--version")); found > bestMajor && (major == 0 || found == major) {
			best, bestMajor = filepath.Dir(server), found
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case best != "":
		return best, nil
	case major != 0:
		return "", fmt.Errorf("the data in %s needs PostgreSQL %d, which is not installed: install it, or upgrade the data with pg_upgrade", c.homePath(), major)
	}
	return "", fmt.Errorf("found no PostgreSQL server, version %d or later: install one with deploy/setup.sh, or pass --database-url", OldestMajor)
}

// FindClient returns the oldest program of that name, such as pg_dump, whose major version is at least
// this one. What a newer one writes, an older server may not understand.
func FindClient(ctx context.Context, name string, atLeast int) (path string, major int, err error) {
	for _, program := range installed(name) {
		if found := majorOf(exec.CommandContext(ctx, program, "--version")); found >= atLeast && (path == "" || found < major) {
			path, major = program, found
		}
	}
	if path == "" {
		return "", 0, fmt.Errorf("found no %s of PostgreSQL %d or later: install PostgreSQL's client programs (postgresql-client-%[2]d on Debian), or put them on PATH", name, atLeast)
	}
	return path, major, nil
}

func installed(name string) (programs []string) {
	var found []string
	if program, err := exec.LookPath(name); err == nil {
		found = append(found, program)
	}
	for _, place := range installPlaces {
		matches, _ := filepath.Glob(filepath.Join(place, name))
		found = append(found, matches...)
	}
	for _, program := range found {
		// Debian links its clients to one wrapper, which picks a version by itself.
		if program, err := filepath.EvalSymlinks(program); err == nil && filepath.Base(program) != "pg_wrapper" {
			programs = append(programs, program)
		}
	}
	return programs
}

// majorOf is 0 for a program that does not run.
func majorOf(version *exec.Cmd) int {
	out, _ := version.Output()
	match := versionPattern.FindSubmatch(out)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}
