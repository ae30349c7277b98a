package cluster

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

const oldestMajor = 14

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
	var servers []string
	if server, err := exec.LookPath("postgres"); err == nil {
		servers = append(servers, server)
	}
	for _, place := range installPlaces {
		matches, _ := filepath.Glob(filepath.Join(place, "postgres"))
		servers = append(servers, matches...)
	}
	best, bestMajor := "", oldestMajor-1
	for _, server := range servers {
		server, err := filepath.EvalSymlinks(server)
		if err != nil {
			continue
		}
		if found := c.majorOf(ctx, server); found > bestMajor && (major == 0 || found == major) {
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
	return "", fmt.Errorf("found no PostgreSQL server, version %d or later: install one with deploy/setup.sh, or pass --database-url", oldestMajor)
}

// majorOf is 0 for a program that the cluster's user cannot run, such as one in root's home.
func (c *Cluster) majorOf(ctx context.Context, server string) int {
	out, _ := c.command(ctx, server, "--version").Output()
	match := versionPattern.FindSubmatch(out)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}
