package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const (
	cgroupMount = "/sys/fs/cgroup"
	// serverLeaf is where the server goes under version 2, which lets no group with processes have limited children.
	serverLeaf  = "skillyard-server"
	controllers = "+memory +cpu"
)

// dialect is what differs between the two versions of cgroups.
type dialect struct {
	// door is the file to which a process writes 0 to join.
	door, memoryLimit, memoryEvents, swap string
	// prepare readies the groups that hold all of a runner's calls.
	prepare func(dirs []string) error
}

var (
	// Joining through "tasks" spares a lock on every process of the host.
	version1 = dialect{"tasks", "memory.limit_in_bytes", "memory.oom_control", "memory.swappiness", func(dirs []string) error {
		// The server's threads each have a share, so the calls together get one for each core.
		return writeControl(dirs[1], "cpu.shares", strconv.Itoa(1024*runtime.NumCPU()))
	}}
	version2 = dialect{"cgroup.procs", "memory.max", "memory.events", "memory.swap.max", func(dirs []string) error {
		return writeControl(dirs[0], "cgroup.subtree_control", controllers)
	}}
)

// ownCgroups finds where calls' groups can go, memory's first. That is always inside the server's
// own groups, so the limits on the server bind its skills too.
func ownCgroups() ([]string, dialect, error) {
	listing, err := os.ReadFile("/proc/self/cgroup")
	if err != nil {
		return nil, dialect{}, err
	}
	paths := map[string]string{}
	for line := range strings.Lines(string(listing)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			for controller := range strings.SplitSeq(fields[1], ",") {
				paths[controller] = filepath.Join(cgroupMount, controller, fields[2])
			}
		}
	}
	if paths["memory"] != "" && paths["cpu"] != "" {
		return []string{paths["memory"], paths["cpu"]}, version1, nil
	}
	dir, err := delegated(paths[""])
	return []string{dir}, version2, err
}

// delegated makes room in a version 2 group, if that holds only the server and what it started.
func delegated(dir string) (string, error) {
	if filepath.Base(dir) == serverLeaf {
		dir = filepath.Dir(dir)
	}
	if offered := readControl(dir, "cgroup.controllers"); !slices.Contains(offered, "memory") || !slices.Contains(offered, "cpu") {
		return "", errors.New("the server's cgroup has no memory and cpu controllers")
	}
	members := readControl(dir, "cgroup.procs")
	for _, pid := range members {
		if !isOurs(pid) {
			return "", errors.New("the server shares its cgroup with other programs")
		}
	}
	err := os.MkdirAll(filepath.Join(dir, serverLeaf), 0o750)
	for _, pid := range members {
		_ = writeControl(filepath.Join(dir, serverLeaf), "cgroup.procs", pid) // One that stays makes the next step fail.
	}
	return dir, errors.Join(err, writeControl(dir, "cgroup.subtree_control", controllers))
}

func isOurs(pid string) bool {
	for pid != strconv.Itoa(os.Getpid()) {
		status := readControl(filepath.Join("/proc", pid), "status")
		at := slices.Index(status, "PPid:")
		if at < 0 {
			return false
		}
		pid = status[at+1]
	}
	return true
}

// readControl gives a file's words, or none.
func readControl(dir, name string) []string {
	content, _ := os.ReadFile(filepath.Join(dir, name)) //nolint:gosec // The kernel's files.
	return strings.Fields(string(content))
}

func writeControl(dir, name string, value any) error {
	return os.WriteFile(filepath.Join(dir, name), fmt.Append(nil, value), 0o600)
}
