package sandbox

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// ScratchBytes is the size of /tmp, the only place where confined code can write.
const ScratchBytes = 64 << 20

// Mount shows a folder of the host at Target.
type Mount struct {
	Source string
	Target string
	// Writable is only for our own programs, never for a process that runs a skill's code.
	Writable bool
	// Detour is a path in a workspace by which to reach a Source that NeedsDetour. Nothing is put there.
	Detour string
}

// Path is where a started process finds a mount.
func (s *Sandbox) Path(mount Mount) string {
	if s.off {
		return mount.Source
	}
	return mount.Target
}

// bubblewrapArgs builds a root from nothing. It has no /proc: Python does without, and many
// containers forbid mounting one.
func (s *Sandbox) bubblewrapArgs(mounts []Mount, filterFD int) []string {
	args := []string{
		"--unshare-all", "--unshare-user", "--unshare-uts", "--hostname", "sandbox",
		// When the first process of a namespace ends, the kernel kills all the others.
		"--as-pid-1",
		"--seccomp", strconv.Itoa(filterFD),
		"--setenv", "LD_LIBRARY_PATH", strings.Join(s.python.Libraries, ":"),
	}
	if s.nests {
		args = append(args, "--cap-add", "CAP_SYS_ADMIN", "--dir", "/tmp")
	} else {
		args = append(args, "--size", strconv.Itoa(ScratchBytes), "--tmpfs", "/tmp")
	}
	for _, path := range s.python.hostPaths() {
		args = append(args, "--ro-bind-try", path, path)
	}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		args = append(args, "--dev-bind", device, device)
	}
	for _, mount := range mounts {
		option := "--ro-bind"
		if mount.Writable {
			option = "--bind"
		}
		args = append(args, option, cmp.Or(mount.Detour, mount.Source), mount.Target)
	}
	return append(args, "--symlink", "/tmp", "/dev/shm", "--remount-ro", "/", "--chdir", "/", "--")
}

// hostPaths leaves out what lies inside another of the paths, since every mount slows every call.
func (p installation) hostPaths() (paths []string) {
	all := slices.Concat(p.Modules, p.Libraries, []string{p.Executable, p.loader, "/usr/share/zoneinfo"})
	slices.Sort(all)
	for _, path := range all {
		covers := func(outer string) bool { return strings.HasPrefix(path+"/", outer+"/") }
		if path != "" && !slices.ContainsFunc(paths, covers) {
			paths = append(paths, path)
		}
	}
	return paths
}
