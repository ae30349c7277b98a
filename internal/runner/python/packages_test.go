package python

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner/python/wheels"
)

const usesAlpha = "import alpha\ndef demo(): return alpha.N\n"

// privateFolder is one that the sandbox's user cannot enter, if the tests run as root.
func privateFolder(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o700))
	return dir
}

func TestPackagesAreInstalledOnceAndRecorded(t *testing.T) {
	alpha := newWheel(t, "alpha", "1.0", "from beta import N", "beta>=2")
	beta := newWheel(t, "beta", "2.0", "import moved, sys\nN = sys.hooked", "", "beta-2.0.data/purelib/moved.py", "", "hook.pth", "import sys; sys.hooked = 7")
	base := newWheel(t, "base", "3.0", "", "")
	index := newIndex(t, alpha, beta, base)
	config := Config{Packages: Packages{Dir: privateFolder(t), IndexURL: index.url, Base: []string{"base"}}}
	read := func() manifest.Skill {
		return folder(t, "", "import base, os\nassert not os.access(base.__file__, os.W_OK) and os.path.exists(base.__cached__)\n"+usesAlpha,
			"requirements.txt", "Alpha==1.0 --hash=sha256:"+alpha.sum()+"\nabsent; sys_platform == 'win32'")
	}
	runner := newRunner(t, confined(), config)
	var gate errgroup.Group
	for range 3 {
		s := read()
		gate.Go(func() error {
			findings, err := runner.Check(t.Context(), s, false, nil)
			return errors.Join(err, findings.Refusal())
		})
	}
	require.NoError(t, gate.Wait())
	runner.Close()

	index.put(newWheel(t, "beta", "2.1", "N = 8", ""))
	restarted, s := newRunner(t, confined(), config), read()
	requireFindings(t, findingsOf(t, restarted, s))
	require.Equal(t, []manifest.Package{
		{Name: "alpha", Version: "1.0", SHA256: alpha.sum()},
		{Name: "base", Version: "3.0", SHA256: base.sum()},
		{Name: "beta", Version: "2.0", SHA256: beta.sum()},
	}, s.Manifest.Packages)
	requireData(t, `7`, run(restarted, programOf(s), `{}`))
	require.Len(t, index.downloaded(), 3)

	// A replica installs the recorded set, though the index has moved on and the first call gives up.
	replica := newRunner(t, confined(), Config{Packages: Packages{IndexURL: index.url}})
	index.Lock()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	reply := runUntil(ctx, replica, programOf(s), `{}`)
	index.Unlock()
	require.Equal(t, gateway.NotSent, reply.Outcome)
	require.Eventually(t, func() bool { return len(index.downloaded()) == 6 }, patience, 10*time.Millisecond)
	requireData(t, `7`, run(replica, programOf(s), `{}`))
	require.Len(t, index.downloaded(), 6)
}

func TestTheBundlesWheelsComeFirst(t *testing.T) {
	own, index := newWheel(t, "alpha", "1.0", "N = 1", ""), newIndex(t, newWheel(t, "alpha", "9.0", "N = 9", ""))
	s := folder(t, "", usesAlpha, "requirements.txt", "alpha", "wheels/"+own.file, string(own.content))
	requireFindings(t, findingsOf(t, newRunner(t, confined(), Config{Packages: Packages{IndexURL: index.url}}), s))
	requireData(t, `1`, run(newRunner(t, unconfined(), Config{Packages: Packages{IndexURL: wheels.NoIndex}}), programOf(s), `{}`))
}

func TestAFailedInstallNamesTheRequirementAndLeavesNothing(t *testing.T) {
	index := newIndex(t, newWheel(t, "fine", "1.0", "", ""), newWheel(t, "needy", "1.0", "", "absent"),
		newWheel(t, "climber", "1.0", "", "", "../out.py", ""),
		wheel{"source-1.0.tar.gz", nil}, wheel{"torn-1.0-py3-none-any.whl", []byte("torn")})
	index.put(newWheel(t, "pointer", "1.0", "", "source @ "+index.url+"/source-1.0.tar.gz"))
	dir := t.TempDir()
	runner := newRunner(t, confined(), Config{Packages: Packages{Dir: dir, IndexURL: index.url}})
	for line, want := range map[string]string{
		"source":  "source cannot be installed: .*No matching distribution",
		"needy":   "needy cannot be installed: .*absent",
		"pointer": "pointer cannot be installed: .*by URL",
		"climber": "climber cannot be installed: .*leads out of its folder",
		"torn":    "torn cannot be installed",
		"fine==1.0 --hash=sha256:" + (wheel{}).sum(): "fine==1.0 cannot be installed: .*not among its hashes",
		"-e .": "The option -e is not allowed",
	} {
		t.Run(line, func(t *testing.T) {
			s := folder(t, "", usesAlpha, "requirements.txt", "other; python_version < '3'\n"+line)
			requireFindings(t, findingsOf(t, runner, s), "error packages s/requirements.txt:2: "+want)
			require.Empty(t, s.Manifest.Packages)
		})
	}
	require.NotContains(t, index.downloaded(), "source-1.0.tar.gz")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestTheOperatorsMistakesAreNotTheSkills(t *testing.T) {
	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer gone.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	t.Setenv("PIP_RETRIES", "1")
	_, err := newRunner(t, confined(), Config{Packages: Packages{IndexURL: gone.URL}}).
		Check(t.Context(), folder(t, "", sound, "requirements.txt", "alpha"), false, nil)
	require.ErrorContains(t, err, "index did not answer")
	_, err = newRunner(t, confined(), Config{Packages: Packages{IndexURL: wheels.NoIndex, Base: []string{"absent"}}}).
		Check(t.Context(), folder(t, "", sound), false, nil)
	require.ErrorContains(t, err, "base package absent cannot be installed")
}

func TestDriftRefusesToLoadAndIsToldOnce(t *testing.T) {
	index, dir := newIndex(t, newWheel(t, "alpha", "1.0", "N = 1", "")), t.TempDir()
	s := folder(t, "", usesAlpha, "requirements.txt", "alpha")
	requireFindings(t, findingsOf(t, newRunner(t, confined(), Config{Packages: Packages{Dir: dir, IndexURL: index.url}}), s))
	requireDrift := func(want string) {
		t.Helper()
		var told []string
		runner := newRunner(t, confined(), Config{
			Packages: Packages{Dir: dir, IndexURL: index.url},
			OnDrift:  func(_ context.Context, _ *gateway.Program, reason string) { told = append(told, reason) },
		})
		for range 2 {
			reply := run(runner, programOf(s), `{}`)
			require.Equal(t, gateway.NotSent, reply.Outcome)
			require.Equal(t, fault.SkillFailed, reply.Err.Code)
			require.Contains(t, reply.Err.Message, want)
		}
		require.Equal(t, []string{want}, told)
	}
	installed, err := filepath.Glob(filepath.Join(dir, "*/*/files/alpha.py"))
	require.NoError(t, err)
	require.Len(t, installed, 1)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(installed[0]), "more.py"), nil, 0o600))
	requireDrift("The file more.py was added to the installed ones.")
	require.NoError(t, os.WriteFile(installed[0], []byte("N = 2"), 0o600))
	requireDrift("The installed file alpha.py has changed.")
	require.NoError(t, os.Remove(installed[0]))
	requireDrift("The installed file alpha.py is gone.")

	dir = t.TempDir()
	index.put(newWheel(t, "alpha", "1.0", "N = 2", ""))
	requireDrift("The wheel of alpha==1.0 no longer has the recorded SHA-256.")
	index = newIndex(t, newWheel(t, "alpha", "2.0", "N = 2", ""))
	requireDrift("The index no longer has a wheel of alpha==1.0.")
}

func TestPytestRunsTheTestsWhenItIsAPackage(t *testing.T) {
	// The stand-in reports a failure through the hook that pytest calls.
	pytest := newWheel(t, "pytest", "8.0", `import runpy
from types import SimpleNamespace as S
def main(args, plugins):
    try: runpy.run_path(args[-1])["test_a"]("fixture")
    except AssertionError as error:
        plugins[0].pytest_exception_interact(S(name="test_a", path=args[-1]), S(when="call", excinfo=S(value=error)))
    return 1`, "")
	s := folder(t, "", sound, "requirements.txt", "pytest", "wheels/"+pytest.file, string(pytest.content),
		"tests/test_it.py", "import pytest\ndef test_a(given): assert not given, given")
	requireFindings(t, findingsOf(t, newRunner(t, confined(), Config{Packages: Packages{IndexURL: wheels.NoIndex}}), s),
		"error test-failed s/tests/test_it.py:2: test_a failed: AssertionError: fixture")
}
