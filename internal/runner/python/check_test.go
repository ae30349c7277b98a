package python

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/bundle"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

const (
	sound  = "def demo(): return 1\n"
	inputs = "input_schema: {type: object, required: [a], properties: {a: {}, b: {default: 1}, c: {}}}\n"
)

// folder reads the skill "demo" from the folder s/ of a bundle. more holds pairs of a path and its content.
func folder(t testing.TB, fields, code string, more ...string) manifest.Skill {
	t.Helper()
	files := bundle.Files{"s/skill.yaml": []byte("name: demo\nversion: 1.0.0\ndescription: A demo.\n" + fields), "s/demo.py": []byte(code)}
	for i := 0; i < len(more); i += 2 {
		files["s/"+more[i]] = []byte(more[i+1])
	}
	skills, _ := manifest.Read(files)
	require.Len(t, skills, 1)
	require.Empty(t, skills[0].Findings.Errors())
	return skills[0]
}

func programOf(s manifest.Skill) *gateway.Program {
	return &gateway.Program{Manifest: s.Manifest, Digest: s.Files.Digest(), Files: func(context.Context) (bundle.Files, error) { return s.Files, nil }}
}

func findingsOf(t testing.TB, runner *Runner, s manifest.Skill) manifest.Findings {
	t.Helper()
	findings, err := runner.Check(t.Context(), s, false, nil)
	require.NoError(t, err)
	return findings
}

// requireFindings takes one pattern for each finding, which reads "severity rule file:line: reason fix".
func requireFindings(t testing.TB, findings manifest.Findings, patterns ...string) {
	t.Helper()
	var all []string
	for _, f := range findings {
		require.NotEmpty(t, f.Fix)
		all = append(all, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f))
	}
	require.Len(t, all, len(patterns))
	for i, pattern := range patterns {
		require.Regexp(t, "(?s)^"+pattern, all[i])
	}
}

// checkEach takes code, and a pattern for its one finding or "" for none.
func checkEach(t *testing.T, fields, after string, cases map[string]string, more ...string) {
	runner := newRunner(t, confined(), Config{})
	for code, want := range cases {
		t.Run(code, func(t *testing.T) {
			patterns := strings.FieldsFunc(want, func(r rune) bool { return r == '\n' })
			requireFindings(t, findingsOf(t, runner, folder(t, fields, code+"\n"+after, more...)), patterns...)
		})
	}
}

func TestSignatures(t *testing.T) {
	decorated := func(wraps, wrapper, parameters string) string {
		return "import functools\ndef d(f):\n " + wraps + "\n " + wrapper + "\n return w\n@d\ndef demo(" + parameters + "): pass"
	}
	const wraps, forwards = "@functools.wraps(f)", "def w(*a, **k): return f(*a, **k)"
	checkEach(t, inputs, "", map[string]string{
		"async def demo(a, b, *, c=None, d=1): pass":                          "",
		"def demo(a, *rest, **more): pass":                                    "",
		"\ndef demo(a, b, c): pass":                                           "error signature s/demo.py:2: demo needs the argument c,",
		"def demo(a, b): pass":                                                "error signature s/demo.py:1: The schema has the property 'c'",
		"def demo(a, /, **more): pass":                                        "error signature .* by position only",
		"def demo(**more): yield":                                             "error signature .* generator",
		"demo = 3":                                                            "error signature .* no function named demo",
		"def execute(data, extra=1): pass":                                    "",
		"def execute(a, b): pass":                                             "error signature .* one argument",
		"def execute(): pass":                                                 "error signature .* one argument",
		decorated(wraps, forwards, "a, b, c"):                                 "error signature s/demo.py:7: demo needs the argument c,",
		decorated("", forwards, "a, b"):                                       "error signature s/demo.py:7: .* 'c'",
		decorated(wraps, "def w(**k): return f(1, **k)", "db, a, b, c=0"):     "",
		decorated(wraps, "def w(**k): k['db'] = 1; f(**k)", "db, a, b, c=0"):  "",
		decorated(wraps, "def w(a, b, c=0): return f([a, b, c])", "together"): "",
		decorated(wraps, "def w(a, b, c): return f([a, b, c])", "together"):   "error signature .* argument c,",
	})
	checkEach(t, "input_schema: {type: object, properties: {n: {type: integer, default: many}}}\n", "", map[string]string{
		"def demo(n): pass": "error signature .* argument n,",
	})
}

func TestLoading(t *testing.T) {
	checkEach(t, "runtime_constraints: {timeout_ms: 100}\nrequired_env_vars: [PORT]\n", sound, map[string]string{
		"import os\nint(os.environ['PORT'])": "",
		"import os\nos.environ['OTHER']":     "error does-not-load s/demo.py:2: .*required_env_vars",
		"\nx = = 1":                          "error does-not-load s/demo.py:2: .*SyntaxError",
		"\nreturn":                           "error does-not-load s/demo.py:2: .*outside function",
		"import raises":                      "error does-not-load s/raises.py:2: .*ZeroDivisionError",
		"import time\ntime.sleep(60)":        "error does-not-load s/demo.py:2: .*still loading after 2 seconds",
		"\nexit()":                           "error does-not-load s/demo.py:2: .*exits",
		"import os\nos._exit(0)":             "error does-not-load s/demo.py:1: .*exited with status 0",
		"import token\nassert token.OWN":     "",
	}, "raises.py", "\n1 / 0", "token.py", "OWN = 1", "fnmatch.py", "raise SystemExit")
}

func TestAScriptIsCompiledButNotRun(t *testing.T) {
	s := folder(t, "", sound+"1 / 0")
	s.Manifest.Entry.Convention = manifest.Script
	requireFindings(t, findingsOf(t, newRunner(t, confined(), Config{}), s))
}

func TestMissingModules(t *testing.T) {
	checkEach(t, "", sound, map[string]string{
		"import absent.part":                                                           "error missing-module s/demo.py:1: .*absent.*requirements.txt",
		"def f():\n from absent import x":                                              "error missing-module s/demo.py:2:",
		"def f():\n import json.absent":                                                "error missing-module s/demo.py:2:",
		"def f():\n import lib.absent":                                                 "error missing-module s/demo.py:2:",
		"def f():\n __import__('absent')":                                              "error missing-module s/demo.py:2:",
		"def f():\n import os.path, xml.etree.ElementTree, skillyard, lib.a":           "",
		"try: import absent\nexcept (OSError, ImportError): pass":                      "",
		"try: import absent\nexcept Exception: absent = None":                          "",
		"try: import json\nexcept ImportError: import absent":                          "",
		"def f():\n try: import absent\n except ImportError: import gone":              "error missing-module s/demo.py:3: .*gone",
		"def f():\n try: import absent; absent.go()\n except Exception: pass":          "error missing-module s/demo.py:2:",
		"try:\n def f(): import absent\nexcept ImportError: pass":                      "error missing-module s/demo.py:2:",
		"import typing as ty\nif ty.TYPE_CHECKING: import absent":                      "",
		"import sys\nif sys.platform == 'win32': import winreg":                        "",
		"import contextlib\nwith contextlib.suppress(ImportError): import x":           "",
		"import sys\nsys.path.append('lib')\nimport b\ndef f(): from lib import a, b ": "",
	}, "lib/__init__.py", "", "lib/a.py", "from . import b\nfrom .b import B", "lib/b.py", "B = 1", "tests/helper.py", "import absent")
	checkEach(t, "", sound, map[string]string{
		"def f(): from lib import a": "error missing-module s/lib/a.py:2:",
		"":                           "warning missing-module s/lib/a.py:2: .*does not import this file",
	}, "lib/a.py", "\nimport absent")
}

func TestCommands(t *testing.T) {
	const second = "error runs-commands s/demo.py:2: The code uses "
	checkEach(t, "", sound, map[string]string{
		"import subprocess as s\ndef f(): s.run([])":                                    second + "subprocess.run",
		"from os import system as go\ndef f(): go('')":                                  second + "os.system",
		"from os import *\ndef f(): execvp('', [])":                                     second + "os.execvp",
		"import os.path; o = os\ndef f(): o.spawnl()":                                   second + "os.spawnl",
		"import os\ndef f(): getattr(os, 'popen')('')":                                  second + "os.popen",
		"\ndef f(): __import__('os').system('')":                                        second + "os.system",
		"\nimport pty":                                                                  second + "pty",
		"\ndef f(x): return map(eval, x)":                                               second + "eval",
		"import builtins\ndef f(x): builtins.exec(x)":                                   second + "exec",
		"\ndef f(x): __import__(x)":                                                     second + "__import__",
		"class A:\n def compile(self, x): compile(x)":                                   second + "compile",
		"def f(eval): eval()\ndef g(x): eval(x)":                                        second + "eval",
		"import re, ast\nre.compile('eval(x)') # exec(x)\nast.literal_eval('1')":        "",
		"from re import compile\ncompile('')":                                           "",
		"import platform\ndef f(model, os): model.eval(), os.system, platform.system()": "",
		"def eval(x): pass\neval(1)":                                                    "",
		"def f(): import tests.util":                                                    "error runs-commands s/tests/util.py:1:",
	}, "tests/util.py", "import subprocess")
}

func TestBundledTests(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	const unit = "import unittest, demo\nclass T(unittest.TestCase):\n def test_a(self):\n  "
	for code, want := range map[string][]string{
		unit + "self.assertEqual(demo.demo(), 1)":                                           nil,
		unit + "self.skipTest('later')":                                                     nil,
		unit + "self.assertEqual(demo.demo(), 2)":                                           {"error test-failed s/tests/test_it.py:4: test_a failed: AssertionError: 1 != 2"},
		unit + "with self.subTest(): demo.broken()":                                         {"error test-failed s/tests/test_it.py:4: .*ZeroDivisionError"},
		"def test_a(): pass\nasync def test_b(): assert 1 == 2":                             {"error test-failed s/tests/test_it.py:2: test_b failed: .*assert 1 == 2"},
		"class TestA:\n def setup_method(s): s.n = 1\n def test_a(s): assert s.n == 2, s.n": {"error test-failed s/tests/test_it.py:3: .*AssertionError: 1"},
		"\nimport absent":            {"error test-failed s/tests/test_it.py:2: .*requirements.txt"},
		"\nimport pytest":            {"warning not-run s/tests/test_it.py:2: .*needs pytest"},
		"def test_a(tmp_path): pass": {"warning not-run s/tests/test_it.py:1: test_a"},
		"import subprocess, sys\ndef test_a(): subprocess.run([sys.executable, 'demo.py'], check=True)": nil,
	} {
		t.Run(code, func(t *testing.T) {
			requireFindings(t, findingsOf(t, runner, folder(t, "", sound+"def broken(): 1 / 0", "tests/test_it.py", code)), want...)
		})
	}
	requireFindings(t, findingsOf(t, runner, folder(t, "", sound, "tests/__init__.py", "", "tests/util.py", "", "tests/test_it.py", "from . import util")))
	runner.testTime = time.Second
	requireFindings(t, findingsOf(t, runner, folder(t, "", sound, "tests/test_it.py", unit+"while True: pass")), "error test-failed .*still running after 1 seconds")
}

func TestProbes(t *testing.T) {
	const probe = "health_probe: {command: python demo.py --test, expected_stdout_contains: WELL}\n"
	checkEach(t, probe, sound, map[string]string{
		"import sys\nif sys.argv[1:] == ['--test']: print('WELL'); exit()": "",
		"print('ill')": `warning probe-failed s/skill.yaml:4: The probe did not print "WELL". Its output: ill`,
		"if __name__ == '__main__': print('WELL'); 1 / 0": "warning probe-failed .*status 1, not 0.*ZeroDivisionError",
	})
	s := folder(t, "health_probe: {command: python -m demo, expected_exit_code: 3}\n", sound+"print(__name__); exit(3)")
	result, err := newRunner(t, confined(), Config{}).Probe(t.Context(), programOf(s), nil)
	require.NoError(t, err)
	require.Equal(t, ProbeResult{Output: "__main__\n"}, result)
}

func TestWhatNeedsTheOutsideRunsOnlyOnRequest(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	for _, need := range []string{"required_env_vars: [KEY]", "security_policy: {egress: [example.com]}", "dependencies: [{skill_name: other}]"} {
		s := folder(t, "health_probe: {command: python demo.py, expected_exit_code: 1}\n"+need, sound, "tests/test_it.py", "assert False")
		requireFindings(t, findingsOf(t, runner, s), "advice not-run s/tests/test_it.py:1:", "advice not-run s/skill.yaml:4:")
		findings, err := runner.Check(t.Context(), s, true, nil)
		require.NoError(t, err)
		requireFindings(t, findings, "error test-failed", "warning probe-failed")
	}
}

func TestChecksLeaveLiveInterpretersAlone(t *testing.T) {
	runner, live := newRunner(t, confined(), Config{MaxInterpreters: 1}), skill("def run(): return 1")
	requireData(t, `1`, run(runner, live, `{}`))
	warm := runner.pool.members[0].server
	for i := range trialCapacity + 2 {
		s := folder(t, "", fmt.Sprintf("def demo(): return %d", i))
		requireFindings(t, findingsOf(t, runner, s))
		checked := runner.pool.members[len(runner.pool.members)-1]
		requireData(t, fmt.Sprint(i), runner.Run(t.Context(), gateway.Attempt{Trial: true, Program: programOf(s), Input: []byte(`{}`)}))
		require.Same(t, checked, runner.pool.members[len(runner.pool.members)-1], "the example uses the check's interpreter")
	}
	require.Len(t, runner.pool.members, 1+trialCapacity)
	require.Same(t, warm, runner.pool.members[0].server)
}

// BenchmarkCheck times one skill's checks and one example, three skills at a time.
func BenchmarkCheck(b *testing.B) {
	runner := newRunner(b, confined(), Config{})
	var gate errgroup.Group
	gate.SetLimit(3)
	for i := range b.N {
		s := folder(b, inputs, fmt.Sprintf("import re\ndef demo(a, b=1, c=0): return %d", i))
		gate.Go(func() error {
			findings, err := runner.Check(b.Context(), s, false, nil)
			return errors.Join(err, findings.Refusal(), replyError(runner.Run(b.Context(), gateway.Attempt{Trial: true, Program: programOf(s), Input: []byte(`{"a":1}`)})))
		})
	}
	require.NoError(b, gate.Wait())
}
