package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

const (
	pidFile      = dataName + "/postmaster.pid"
	maxLogBytes  = 16 << 20
	logTailLines = 8
)

// readNumber reads the first line of a file in the home folder.
func (c *Cluster) readNumber(name string) (int, error) {
	content, err := c.home.ReadFile(name)
	if err != nil {
		return 0, err
	}
	line, _, _ := strings.Cut(string(content), "\n")
	return strconv.Atoi(line)
}

// disarmPidFiles keeps PostgreSQL from mistaking another process, which has since been given the
// old pid, for a running copy of itself. It treats its parent's pid as stale, so we write ours. The
// rest of the file stays, because it lets PostgreSQL check that nobody uses the old shared memory.
func (c *Cluster) disarmPidFiles() error {
	if err := c.home.RemoveAll(socketName + ".lock"); err != nil {
		return err
	}
	content, err := c.home.ReadFile(pidFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, rest, _ := strings.Cut(string(content), "\n")
	return c.home.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", os.Getpid(), rest), 0o600)
}

// openLog sets a large log aside first.
func (c *Cluster) openLog() (*os.File, error) {
	if info, err := os.Stat(c.logPath()); err == nil && info.Size() > maxLogBytes {
		if err := os.Rename(c.logPath(), c.logPath()+".old"); err != nil {
			return nil, err
		}
	}
	return os.OpenFile(c.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}

func (c *Cluster) logTail() string {
	content, err := os.ReadFile(c.logPath())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(content)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
	return strings.ReplaceAll(tail, c.pathForPostgres(""), c.homePath())
}
