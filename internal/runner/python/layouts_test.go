package python

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/sandbox"
)

func TestEveryLayoutPassesItsChecksAndAnswers(t *testing.T) {
	files, root := bundle.Files{}, os.DirFS("../../manifest/testdata/skills")
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(root, name)
		}
		return err
	}))
	skills, _ := manifest.Read(files)
	runner, programs := newRunner(t, confined(), Config{}), map[string]*gateway.Program{}
	for _, s := range skills {
		if s.Manifest.Kind == manifest.Python {
			require.Empty(t, findingsOf(t, runner, s), s.Source)
			programs[s.Manifest.Name] = programOf(s)
		}
	}
	requireData(t, `{"words":3,"most_frequent":["a"]}`, run(runner, programs["word_stats"], `{"text":"a b a","top":1}`))
	requireData(t, `{"sentences":["One.","二。"]}`, run(runner, programs["split_sentences"], `{"text":"One. 二。"}`))
	requireData(t, `{"valid":true,"country":"GB"}`, run(runner, programs["check_iban"], `{"iban":"GB82 WEST 1234 5698 7654 32"}`))
	requireData(t, `{"distance":1067.3,"unit":"km"}`, run(runner, programs["geo.distance.v1"], `{"from":"北京","to":"上海","unit":"km"}`))
	require.Equal(t, fault.Refusal("SKILL_REFUSED", "An IBAN is 15 to 34 letters and digits."), run(runner, programs["check_iban"], `{"iban":"x"}`).Err)
	require.Equal(t, fault.Refusal("UNKNOWN_CITY", "No city 'Oz'. Give coordinates instead."),
		run(runner, programs["geo.distance.v1"], `{"from":"Oz","to":"Paris","unit":"km"}`).Err)
}

func script(code string) *gateway.Program {
	return program(manifest.Entry{File: "app/main.py", Convention: manifest.Script}, bundle.Files{
		"app/main.py":  []byte("import io, json, os, sys\ndef say(data, **how): print(json.dumps({'status': 'success', 'data': data}, **how))\n" + code),
		"app/data.txt": []byte("beside"),
	})
}

func TestScripts(t *testing.T) {
	large := `{"n":9007199254740993,"text":"` + strings.Repeat("é", 3<<20) + `"}`
	for mode, sb := range map[string]*sandbox.Sandbox{"on": confined(), "off": unconfined()} {
		runner := newRunner(t, sb, Config{})
		for code, want := range map[string]string{
			"say([__name__, open('data.txt').read()])":                                       `["__main__","beside"]`,
			"print('{\"'); print({'a': 1}, end=''); say(1, indent=2); print('done')":         `1`,
			"say(1); say({'status': 'failed'}, indent=0); print('{\"level\": \"info\"}')":    `{"status":"failed"}`,
			"say(json.loads(os.read(0, 99))); sys.exit(3)":                                   `{"a":1}`,
			"sys.stdout = io.TextIOWrapper(sys.stdout.buffer); say('é', ensure_ascii=False)": `"é"`,
			"say(1); sys.stdout.close()":                                                     `1`,
			"import atexit; atexit.register(say, 1)":                                         `1`,
		} {
			t.Run(mode+"/"+code, func(t *testing.T) { requireData(t, want, run(runner, script(code), `{"a":1}`)) })
		}
	}
	runner := newRunner(t, confined(), Config{})
	requireData(t, large, run(runner, script("say(json.load(sys.stdin), ensure_ascii=False)"), large))
	require.Equal(t, "stray\n", run(runner, script("print('stray'); say('private')"), `{}`).Log)
	require.Equal(t, fault.Refusal("NO", "Not today."),
		run(runner, script(`print('{"status":"failed","error_code":"NO","message":"Not today."}'); sys.exit(1)`), `{}`).Err)
	for code, cause := range map[string]string{
		"print('hello')":    "printed no JSON object",
		"sys.exit(2)":       "exited with status 2",
		"1 / 0":             "ZeroDivisionError",
		"say(float('nan'))": "not JSON",
		`print('{"status":"success","data":{"status":"success"}')`: "printed no JSON object",
	} {
		requireFailure(t, cause, run(runner, script(code), `{}`))
	}
}

func TestParams(t *testing.T) {
	runner := newRunner(t, confined(), Config{})
	call := func(body string) gateway.Reply {
		entry := manifest.Entry{File: "main.py", Function: "run", Convention: manifest.Params}
		return run(runner, program(entry, bundle.Files{"main.py": []byte("async def run(p): return " + body)}), `{"success":false}`)
	}
	requireData(t, `{"success":false}`, call("ok(p)"))
	require.Equal(t, fault.Refusal("SKILL_REFUSED", "No."), call("fail('No.')").Err)
	requireFailure(t, "must return ok(data) or fail(error)", call("[1]"))
}
