package python

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// cgroupsOf lists the folders of the calls' groups that a process is in. A host may allow none.
func cgroupsOf(pid int) (dirs []string) {
	for _, match := range regexp.MustCompile(`(?m)^\d+:([^:]*):(.*/skillyard-calls-.*)$`).FindAllStringSubmatch(procFile(pid, "cgroup"), -1) {
		dirs = append(dirs, filepath.Join("/sys/fs/cgroup", match[1], match[2]))
	}
	return dirs
}

func TestMemoryIsLimitedForTheWholeCallWhereTheHostAllows(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged(`
def run(children=0, wait=False):
    if wait: hold()
    for _ in range(children):
        filled, tell = os.pipe()
        if os.fork() == 0:
            kept = b"x" * (24 << 20)
            os.close(tell)
            time.sleep(600)
        os.close(tell)
        os.read(filled, 1)
    time.sleep(0.1 if children else 0)
    assert not children or os.waitpid(-1, os.WNOHANG)[0] == 0, "a child died"
    return children
`)
		s.Manifest.Limits.MemoryMB = 64
		finish := s.start(t.Context(), runner, `{"wait":true}`)
		groups := cgroupsOf(s.await(t, "held", 1)[0])
		requireData(t, `0`, finish())

		greedy := run(runner, s.Program, `{"children":8}`)
		if runner.launcher.cgroups == nil {
			require.Empty(t, groups)
			requireData(t, `8`, greedy)
			return
		}
		requireFailure(t, "Together, its processes ran out of memory: memory_mb is 64.", greedy)
		requireData(t, `2`, run(runner, s.Program, `{"children":2}`))
		require.NotEmpty(t, groups)
		runner.Close()
		for _, dir := range groups {
			require.NoDirExists(t, filepath.Dir(dir))
		}
	})
}
