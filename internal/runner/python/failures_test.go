package python

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/sandbox"
)

// body is a skill that runs the given lines, unless it is asked to behave.
func body(lines string) *gateway.Program {
	return skill("import os, sys, signal, time\ndef run(behave=False):\n if behave: return 'well'\n " + strings.ReplaceAll(lines, "\n", "\n "))
}

func TestFailuresNameTheirCauseAndLeaveTheInterpreterWell(t *testing.T) {
	runner := newRunner(t, confined(), Config{MaxOutputBytes: 1 << 20})
	for _, c := range []struct{ name, code, cause string }{
		{"exception", "raise ValueError('bad é\\0')", "raised ValueError: bad é\uFFFD."},
		{"unprintable exception", "class E(Exception):\n def __str__(self): return 1 / 0\nraise E", "raised E"},
		{"recursion", "return run()", "RecursionError"},
		{"exit", "sys.exit(3)", "exited with status 3"},
		{"clean exit", "exit()", "exited with status 0"},
		{"exit with a message", "sys.exit('no settings')", "no settings"},
		{"abrupt exit", "os._exit(7)", "exited with status 7"},
		{"segmentation fault", "import ctypes\nctypes.string_at(0)", "SIGSEGV"},
		{"abort", "os.abort()", "SIGABRT"},
		{"killed", "os.kill(os.getpid(), 9)", "SIGKILL"},
		{"crash that leaves a child", "if os.fork() == 0: time.sleep(600)\nos._exit(4)", "exited with status 4"},
		{"fork bomb", "while True: os.fork()", "64 processes"},
		{"thread bomb", "import threading\nwhile True: threading.Thread(target=time.sleep, args=[600]).start()", "threads"},
		{"one large allocation", "bytearray(300 << 20)", "memory_mb is 256"},
		{"many small allocations", "kept = []\nwhile True: kept.append(str(len(kept)) * 50)", "memory_mb is 256"},
		{"large file", "with open('/tmp/a', 'wb') as f:\n while True: f.write(bytes(1 << 20))", "64 MiB of scratch"},
		{"many files", "for i in range(65):\n with open(f'/tmp/{i}', 'wb') as f: f.write(bytes(1 << 20))", "64 MiB of scratch"},
		{"many empty files", "for i in range(5000): open(f'/tmp/{i}', 'w').close()", "scratch"},
		{"open files", "[open('/dev/null') for _ in range(300)]", "256 files"},
		{"flood", "while True: print('x' * 1000)", "printed more than 4 MiB"},
		{"flood, then a result", "sys.stderr.write('x' * (5 << 20))", "printed more than 4 MiB"},
		{"large result", "return 'x' * (1 << 20)", "larger than 1 MiB"},
		{"NaN", "return {'a': float('nan')}", "no NaN"},
		{"set", "return {1}", "not JSON: Object of type set"},
		{"cycle", "a = []\na.append(a)\nreturn a", "not JSON: Circular"},
		{"deep result", "a = []\nfor _ in range(200000): a = [a]\nreturn a", "not JSON"},
		{"garbled channel", "os.write(3, b'garbage')", "file descriptor"},
		{"closed channel", "os.close(3)", "exited with status 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply := run(runner, body(c.code), `{}`)
			requireFailure(t, c.cause, reply)
			require.NotContains(t, reply.Err.Message, "Traceback")
			requireData(t, `"well"`, run(runner, body(c.code), `{"behave":true}`))
		})
	}
}

func TestCodeThatCannotLoad(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	for code, cause := range map[string]string{
		"def run(:":        "SyntaxError",
		"\x00":             "null bytes",
		"import requests":  "No module named 'requests'",
		"":                 "main.py defines no function named run",
		"def run(a): pass": "missing 1 required positional argument: 'a'",
	} {
		requireFailure(t, cause, run(runner, skill(code), `{}`))
	}
	missing := skill("")
	missing.Manifest.Entry.File = "gone/main.py"
	requireFailure(t, "no file gone/main.py", run(runner, missing, `{}`))
}

func TestInputTooLargeForTheSkillsMemory(t *testing.T) {
	small := skill("def run(text): return 1")
	small.Manifest.Limits.MemoryMB = 24
	reply := run(newRunner(t, confined(), Config{}), small, `{"text":"`+strings.Repeat("x", 15<<20)+`"}`)
	requireFailure(t, "memory_mb is 24", reply)
}

func TestLogKeepsTheTailAndTheTraceback(t *testing.T) {
	reply := run(newRunner(t, confined(), Config{}), body("print('first' + 'é' * 50000)\nprint('last', end='')\n1 / 0"), `{}`)
	requireFailure(t, "ZeroDivisionError", reply)
	require.NotContains(t, reply.Log, "first")
	require.NotContains(t, reply.Log, "harness")
	require.Contains(t, reply.Log, "last")
	require.Contains(t, reply.Log, `File "/skill/main.py", line 6, in run`)
	require.Less(t, len(reply.Log), maxLog+10)
}

func TestLoopsTimeOut(t *testing.T) {
	for _, sb := range []*sandbox.Sandbox{confined(), unconfined()} {
		runner := newRunner(t, sb, Config{})
		for _, code := range []string{"print('begun')\nwhile True: pass", "def run():\n print('begun')\n while True: pass"} {
			// A busy machine may need longer to reach the loop.
			var reply gateway.Reply
			for wait := 100 * time.Millisecond; reply.Log == "" && wait < patience; wait *= 2 {
				ctx, cancel := context.WithTimeout(t.Context(), wait)
				reply = runUntil(ctx, runner, skill(code), `{}`)
				cancel()
			}
			require.Equal(t, gateway.Unknown, reply.Outcome)
			require.Equal(t, fault.Timeout, reply.Err.Code)
			require.Equal(t, "begun\n", reply.Log)
		}
	}
}

func TestCPUTimeIsLimitedEvenWithoutADeadline(t *testing.T) {
	spin := body("while True: pass")
	spin.Manifest.Limits.TimeoutMS = 1
	requireFailure(t, "2 seconds of CPU time", run(newRunner(t, confined(), Config{}), spin, `{}`))
}

func TestNotSent(t *testing.T) {
	requireNotSent := func(code fault.Code, reply gateway.Reply) {
		t.Helper()
		require.Equal(t, gateway.NotSent, reply.Outcome)
		require.Equal(t, code, reply.Err.Code)
	}
	runner, good := newRunner(t, confined(), Config{}), body("return 1")

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	requireNotSent(fault.Timeout, runUntil(ended, runner, good, `{}`))

	unreachable := *good
	unreachable.Files = func(context.Context) (bundle.Files, error) { return nil, errors.New("the database is down") }
	requireNotSent(fault.Unavailable, run(runner, &unreachable, `{}`))
	requireData(t, `1`, run(runner, good, `{}`))

	runner.Close()
	requireNotSent(fault.Unavailable, run(runner, good, `{}`))

	reply := run(New(sandbox.New(sandbox.Config{Python: "/no/python"}), Config{}), good, `{}`)
	requireNotSent(fault.Unavailable, reply)
	require.Contains(t, reply.Err.Message, "Install the python3 package")
}
