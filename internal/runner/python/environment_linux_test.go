package python

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

func runWith(runner *Runner, program *gateway.Program, environment *gateway.Environment, input any) gateway.Reply {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	encoded, _ := json.Marshal(input)
	return runner.Run(ctx, gateway.Attempt{Program: program, Environment: environment, Input: encoded})
}

type object = map[string]any

func variables(pairs ...string) *gateway.Environment {
	environment := &gateway.Environment{Variables: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		environment.Variables[pairs[i]] = pairs[i+1]
	}
	return environment
}

func TestVariablesBelongToOneCall(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		s := newTagged("import sys\ndef run(wait=False):\n if wait: hold()\n print('noted', file=sys.stderr)\n return [os.environ.get('TOKEN'), os.environ['HOME']]")
		reply := runWith(runner, s.Program, variables("TOKEN", "earlier-sécret", "HOME", "/elsewhere"), object{})
		requireData(t, `["earlier-sécret","/tmp"]`, reply)
		require.Equal(t, "noted", strings.TrimSpace(reply.Log))

		finish := s.start(t.Context(), runner, `{"wait":true}`)
		require.False(t, strings.Contains(writableMemory(t, s.await(t, "held", 1)[0]), "earlier-s"))
		requireData(t, `[null,"/tmp"]`, finish())

		requireFailure(t, "TOKEN holds a NUL", runWith(runner, s.Program, variables("TOKEN", "a\x00b"), object{}))
	})
}

func grant(t *testing.T, dir, content string) *gateway.Environment {
	t.Helper()
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), []byte(content), 0o600))
	require.NoError(t, os.Chmod(dir, 0o777))
	require.NoError(t, os.Chmod(filepath.Join(dir, "file"), 0o666))
	return &gateway.Environment{Folders: []gateway.Folder{{Name: "data", Path: dir}}}
}

func TestGrantedFolders(t *testing.T) {
	inBothSandboxes(t, func(t *testing.T, runner *Runner) {
		closed := publicTempDir(t)
		require.NoError(t, os.Chmod(closed, 0o700))
		for _, parent := range []string{publicTempDir(t), closed} {
			dir := filepath.Join(parent, "reports, 2026")
			evaluate := func(environment *gateway.Environment, expression string) gateway.Reply {
				return runWith(runner, attempt, environment, object{"expression": expression})
			}
			const read = `open("/folders/data/file").read()`
			granted := grant(t, dir, "first")
			requireData(t, `"first"`, evaluate(granted, read))
			requireData(t, `"EROFS"`, evaluate(granted, `open("/folders/data/file", "a")`))
			requireData(t, `["data"]`, evaluate(granted, `os.listdir("/folders/data/..")`))
			requireData(t, `"ENOENT"`, evaluate(nil, read))

			require.NoError(t, os.Rename(dir, dir+".old"))
			missing := evaluate(granted, read)
			require.Equal(t, gateway.NotSent, missing.Outcome)
			require.Contains(t, missing.Err.Message, `folder "data" cannot be read: no such file`)
			requireData(t, `"second"`, evaluate(grant(t, dir, "second"), read))
		}
	})
}

func TestAVariableLeadsToFoldersWithOrWithoutTheSandbox(t *testing.T) {
	dir := t.TempDir()
	read := body("import os\nreturn open(os.environ['AGENT_SKILL_FOLDERS'] + '/data/file').read()")
	for _, runner := range []*Runner{newRunner(t, confined(), Config{}), newRunner(t, unconfined(), Config{})} {
		requireData(t, `"kept"`, runWith(runner, read, grant(t, dir, "kept"), object{}))
		runner.Close()
		require.FileExists(t, filepath.Join(dir, "file"))
	}
}

func TestOnlyOnlineChecksGetTheEnvironmentAndTheNetwork(t *testing.T) {
	runner, port := newRunner(t, confined(), Config{}), listen(t, echo)
	allow(t, runner, "127.0.0.1")
	code := "import os, socket\nassert os.environ['TOKEN'] == 'real'\nsocket.create_connection(('127.0.0.1', " + port + "))\ndef run(): pass"
	program := declaring(skill(code), "127.0.0.1:"+port)
	program.Manifest.EnvVars = []string{"TOKEN"}
	files, err := program.Files(t.Context())
	require.NoError(t, err)
	check := func(online bool) manifest.Findings {
		findings, err := runner.Check(t.Context(), manifest.Skill{Manifest: program.Manifest, Files: files}, online, variables("TOKEN", "real"))
		require.NoError(t, err)
		return findings
	}
	require.Empty(t, check(true))
	require.Contains(t, check(false)[0].Reason, "AssertionError")
	files["main.py"] = []byte(strings.Replace(code, "'real'", "'1'", 1))
	require.Contains(t, check(false)[0].Reason, "ConnectionRefusedError")
}
