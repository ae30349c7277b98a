package python

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
)

const standard = "from agent_skills_governance.utils import standardize_output as out\n"

func TestResults(t *testing.T) {
	exact := `{"n":9007199254740993,"huge":` + strings.Repeat("7", 5000) + `,"text":"北京 é 🙂 \u0000 \ud800","x":0.1}`
	large := `{"text":"` + strings.Repeat("é", 4<<20) + `"}`
	cases := []struct{ name, code, input, want string }{
		{"extra keys are dropped", "def run(a, *, b=0): return a + b", `{"a":1,"b":2,"c":4}`, `3`},
		{"values survive exactly", "def run(**all): return all", exact, exact},
		{"large input", "def run(**all): return all", large, large},
		{"decorated", "import functools\n@functools.cache\ndef run(a): return a", `{"a":1,"b":2}`, `1`},
		{"async", "import asyncio\nasync def run(a):\n await asyncio.sleep(0)\n return a", `{"a":1}`, `1`},
		{"standard output", standard + "def run(): return out(status='success', data=[1])", `{}`, `[1]`},
		{"a status key is data", "def run(): return {'status': 'error', 'data': 1}", `{}`, `{"status":"error","data":1}`},
		{"stray prints", "import os\nprint('{')\ndef run():\n os.write(1, b'\\xff')\n return 1", `{}`, `1`},
		{"closed streams", "import os, sys\ndef run():\n sys.stdout.close()\n os.close(2)\n return 1", `{}`, `1`},
		{"main guard", "def run(): return 1\nif __name__ == '__main__': raise SystemExit", `{}`, `1`},
		{"byte order mark and CRLF", "\ufeffdef run():\r\n return 'é'\r\n", `{}`, `"é"`},
		{"declared encoding", "# coding: latin-1\ndef run(): return '\xe9'", `{}`, `"é"`},
		{"a large file", strings.Repeat("# padding\n", 50_000) + "def run(): return 1", `{}`, `1`},
		{"only the first process answers", "import os\ndef run():\n if os.fork() == 0: return 'child'\n os.wait()\n return 'parent'", `{}`, `"parent"`},
		{"threads", "from concurrent.futures import ThreadPoolExecutor as P\ndef run(): return sum(P(8).map(abs, range(9)))", `{}`, `36`},
		{"processes", "import multiprocessing as m\ndef f(x): return x\ndef run(): return m.get_context('fork').Pool(2).map(f, [1])", `{}`, `[1]`},
		{"compiled modules", "import sqlite3, ssl, zlib, lzma, decimal, zoneinfo\ndef run(): return zoneinfo.ZoneInfo('Asia/Tokyo').key", `{}`, `"Asia/Tokyo"`},
		{
			"context",
			"import json, os\ndef run(): return [json.loads(os.environ['AGENT_SKILL_CONTEXT']), os.environ['AGENT_SKILL_TIMEOUT_MS']]",
			`{}`, `[{"trace_id":"trace-1","user_id":"user-1","timeout_ms":60000},"60000"]`,
		},
	}
	for mode, sb := range map[string]*sandbox.Sandbox{"on": confined(), "off": unconfined()} {
		runner := newRunner(t, sb, Config{})
		for _, c := range cases {
			t.Run(mode+"/"+c.name, func(t *testing.T) { requireData(t, c.want, run(runner, skill(c.code), c.input)) })
		}
	}
}

func TestExecuteWithSiblingsAndData(t *testing.T) {
	reply := run(newRunner(t, confined(), Config{}), program(
		manifest.Entry{File: "executables/stats_v1.0.0.py", Convention: manifest.Execute},
		bundle.Files{
			"executables/stats_v1.0.0.py": []byte("import token, lib.util\ndef execute(data): return [data, token.A, lib.util.B, open('c.txt').read()]"),
			"executables/token.py":        []byte("A = 'shadows the standard library'"),
			"lib/util.py":                 []byte("B = 2"),
			"c.txt":                       []byte("é"),
		}), `{"k":1}`)
	requireData(t, `[{"k":1},"shadows the standard library",2,"é"]`, reply)
}

func TestTheBundleCannotReplaceWhatTheParentImports(t *testing.T) {
	planted := []byte("raise SystemExit('imported')")
	files := bundle.Files{"main.py": []byte("def run(): return 1")}
	for _, name := range []string{"ctypes", "json", "socket", "struct", "skillyard", "sitecustomize"} {
		files[name+".py"] = planted
	}
	requireData(t, `1`, run(newRunner(t, confined(), Config{}), program(skill("").Manifest.Entry, files), `{}`))
}

func TestRefusals(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	const raise = "def run(): raise SkillRefusal('NO', 'Not today.')"
	for _, code := range []string{
		raise,
		"from skillyard import SkillRefusal\n" + raise,
		"from gateway.skill_executor import SkillRefusal\n" + raise,
		"from agent_skills_governance.utils import SkillRefusal\n" + raise,
		standard + "def run(): return out(status='error', error_code='NO', error_message='Not today.')",
	} {
		reply := run(runner, skill(code), `{}`)
		require.Equal(t, gateway.Refused, reply.Outcome, code)
		require.Equal(t, fault.Refusal("NO", "Not today."), reply.Err)
	}
	reply := run(runner, skill(standard+"def run(): return out('error')"), `{}`)
	require.Equal(t, fault.Refusal("REFUSED", "The skill refused the call."), reply.Err)
}

func TestUnits(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	counted := skill(standard + "def run(units): return out('success', 1, metadata={'units': units})")
	for input, want := range map[string]*int64{`7`: new(int64(7)), `0`: new(int64(0)), `2.0`: new(int64(2)), `null`: nil} {
		reply := run(runner, counted, `{"units":`+input+`}`)
		requireData(t, `1`, reply)
		require.Equal(t, want, reply.Units)
	}
	for _, input := range []string{`-1`, `1.5`, `"3"`, `true`, `1e30`} {
		requireFailure(t, "metadata.units must be a whole number", run(runner, counted, `{"units":`+input+`}`))
	}
}
