package python

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
)

// attempt evaluates one expression, and returns its value or the name of its errno.
var attempt = skill(`
import ctypes, errno, os, resource, socket, subprocess, sys
libc = ctypes.CDLL(None, use_errno=True)
def c(result):
    if result == -1: raise OSError(ctypes.get_errno(), "")
def is_open(fd):
    try: return bool(os.fstat(fd))
    except OSError: return False
def run(expression):
    try: return eval(expression)
    except OSError as error: return errno.errorcode[error.errno]
    except ValueError: return "refused"
`)

func TestTheHostIsOutOfReach(t *testing.T) {
	t.Setenv("SERVER_SECRET", "hidden")
	hostFile := filepath.Join(publicTempDir(t), "file")
	require.NoError(t, os.WriteFile(hostFile, nil, 0o644))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		for _, c := range [][2]string{
			{`[p for p in ("/etc/passwd", "/home", "/root", "/var", "/proc", "/sys", "/run", "/bin/sh") if os.path.exists(p)]`, `[]`},
			{fmt.Sprintf(`open(%q)`, hostFile), `"ENOENT"`},
			{`open("/new", "w")`, `"EROFS"`},
			{`open("main.py", "a")`, `"EROFS"`},
			{`open("/harness/main.py", "a")`, `"EROFS"`},
			{`open("/dev/new", "w")`, `"EROFS"`},
			{`" ".join(sorted(set(os.environ) - {"PWD"}))`, `"AGENT_SKILL_CONTEXT AGENT_SKILL_TIMEOUT_MS HOME LANG LD_LIBRARY_PATH MALLOC_ARENA_MAX PATH TMPDIR TZ"`},
			{`socket.gethostname()`, `"sandbox"`},
			{`socket.socket().connect(("127.0.0.1", ` + port + `))`, `"ECONNREFUSED"`},
			{`socket.socket(socket.AF_VSOCK)`, `"EPERM"`},
			{`[fd for fd in range(256) if is_open(fd)]`, `[0,1,2,3]`},
			{`resource.setrlimit(resource.RLIMIT_AS, (-1, -1))`, `"refused"`},
			{`c(libc.umount2(b"/tmp", 2))`, `"EPERM"`},
			{`c(libc.unshare(0x20000))`, `"EPERM"`},
			{`c(libc.ptrace(16, 1, 0, 0))`, `"EPERM"`},
			{`c(libc.shmget(0, 4096, 0o1600))`, `"EPERM"`},
			{`os.memfd_create("uncounted")`, `"EPERM"`},
			{`subprocess.check_output([sys.executable, "-c", "import ctypes; print(ctypes.CDLL(None).umount2(b'/tmp', 2))"], text=True)`, `"-1\n"`},
		} {
			input, err := json.Marshal(map[string]string{"expression": c[0]})
			require.NoError(t, err)
			reply := run(runner, attempt, string(input))
			require.Equal(t, c[1], string(reply.Data), "%s: %v", c[0], reply.Err)
		}
	})
}

func TestTheHostSeesAnUnprivilegedUser(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged("def run(): hold()")
		finish := s.start(t.Context(), runner, `{}`)
		status := procFile(s.await(t, "held", 1)[0], "status")
		require.NotRegexp(t, `(?m)^(Uid|Gid|Groups):.*\b0\b`, status)
		require.Regexp(t, `CapPrm:\s0+\n`, status)
		require.Regexp(t, `NoNewPrivs:\s1\n`, status)
		requireData(t, `null`, finish())
	})
}

func TestCallsShareNothing(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged(`
import json, tempfile
seen = []
def run(secret=None):
    if secret:
        seen.append(secret)
        json.left = os.environ["LEFT"] = secret
        open("/tmp/left", "w").close()
        open("/dev/shm/left-too", "w").close()
        hold()
        return sorted(os.listdir(tempfile.gettempdir()))
    assert os.getpid() == 2, "signals are sent only inside a namespace of the call's own"
    for pid in (1, *range(3, 200)):
        for number in (signal.SIGINT, signal.SIGCHLD, signal.SIGSTOP, signal.SIGKILL):
            try: os.kill(pid, number)
            except ProcessLookupError: pass
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.kill(0, signal.SIGTERM)
    return [seen, hasattr(json, "left"), "LEFT" in os.environ, os.listdir("/tmp")]
`)
		finish := s.start(t.Context(), runner, `{"secret":"s"}`)
		s.await(t, "held", 1)
		requireData(t, `[[],false,false,[]]`, run(runner, s.Program, `{}`))
		requireData(t, `["left","left-too"]`, finish())
		requireData(t, `[[],false,false,[]]`, run(runner, s.Program, `{}`))
	})
}

func TestNoPayloadIsLeftInInheritedMemory(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	s := newTagged("def run(text):\n print(text)\n if text.startswith('own'): hold()\n return text")
	requireData(t, `"earlier-payload"`, run(runner, s.Program, `{"text":"earlier-payload"}`))
	finish := s.start(t.Context(), runner, `{"text":"own-payload"}`)
	memory := writableMemory(t, s.await(t, "held", 1)[0])
	require.True(t, strings.Contains(memory, "own-payload"), "the search must be able to find a payload")
	require.False(t, strings.Contains(memory, "earlier-payload"))
	requireData(t, `"own-payload"`, finish())
}

func writableMemory(t *testing.T, pid int) string {
	t.Helper()
	memory, err := os.Open("/proc/" + strconv.Itoa(pid) + "/mem")
	require.NoError(t, err)
	defer func() { _ = memory.Close() }()
	var all strings.Builder
	for region := range strings.Lines(procFile(pid, "maps")) {
		var from, to int64
		if _, err := fmt.Sscanf(region, "%x-%x rw", &from, &to); err == nil {
			content := make([]byte, to-from)
			_, err := memory.ReadAt(content, from)
			require.NoError(t, err)
			all.Write(content)
		}
	}
	return all.String()
}

func TestRandomNumbersDifferBetweenCalls(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	for _, source := range []string{"random.random()", "ssl.RAND_bytes(16).hex()", "uuid.uuid4().hex"} {
		dice := skill("import random, ssl, uuid\ndef run(): return " + source)
		first, second := run(runner, dice, `{}`), run(runner, dice, `{}`)
		require.Equal(t, gateway.Succeeded, second.Outcome)
		require.NotEqual(t, first.Data, second.Data)
	}
}

func TestOneCallsProcessesDoNotUseUpAnothers(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged(`
def run(wait=False):
    count = 0
    try:
        while count < 200:
            if os.fork() == 0: time.sleep(600)
            count += 1
    except BlockingIOError:
        if wait: hold()
    return 60 < count < 64
`)
		finish := s.start(t.Context(), runner, `{"wait":true}`)
		s.await(t, "held", 1)
		requireData(t, `true`, run(runner, s.Program, `{}`))
		requireData(t, `true`, finish())
	})
}

func TestScratchSpaceIsLimitedInBothSandboxes(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		fill := body("for i in range(65):\n with open(f'/tmp/{i}', 'wb') as f: f.write(bytes(1 << 20))")
		requireFailure(t, "64 MiB of scratch", run(runner, fill, `{}`))
	})
}

func TestOffStillHasACleanEnvironmentAndItsOwnScratch(t *testing.T) {
	t.Setenv("SERVER_SECRET", "hidden")
	runner := newRunner(t, unconfined(), Config{})
	reply := run(runner, body("import tempfile\nassert 'SERVER_SECRET' not in os.environ\nreturn tempfile.mkdtemp()"), `{}`)
	require.Contains(t, string(reply.Data), "skillyard-sandbox-")
	require.NoDirExists(t, filepath.Dir(strings.Trim(string(reply.Data), `"`)))
}
