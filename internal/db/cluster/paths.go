package cluster

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	socketName = ".s.PGSQL.5432"
	// The shortest limit among the systems we run on.
	maxSocketPath = 103
)

// pathForPostgres names something in the home folder as PostgreSQL's processes reach it. On Linux
// that is through the inherited lease, so the folders above, such as /root, can stay closed to them.
func (c *Cluster) pathForPostgres(name string) string {
	if runtime.GOOS == "linux" {
		return filepath.Join("/proc/self/fd/3", name)
	}
	return filepath.Join(c.homePath(), name)
}

// socketDir returns the home folder's path, or a short alias where a client could not use that:
// socket paths are limited in length, and a comma separates hosts.
func (c *Cluster) socketDir() (string, error) {
	home := c.homePath()
	if len(filepath.Join(home, socketName)) <= maxSocketPath && !strings.Contains(home, ",") {
		return home, nil
	}
	if runtime.GOOS == "linux" {
		folder, err := c.home.Open(".")
		if err != nil {
			return "", err
		}
		c.releases = append(c.releases, folder.Close)
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), folder.Fd()), nil
	}
	temp, err := os.MkdirTemp("", "skillyard")
	if err != nil {
		return "", err
	}
	c.releases = append(c.releases, func() error { return os.RemoveAll(temp) })
	alias := filepath.Join(temp, "db")
	return alias, os.Symlink(home, alias)
}

// socketURL spells out whatever PGPORT and its kin could otherwise change.
func socketURL(dir string) string {
	host := strings.ReplaceAll(url.QueryEscape(dir), "+", "%20")
	return "postgres:///postgres?host=" + host + "&port=5432&user=" + superuser + "&sslmode=disable"
}
