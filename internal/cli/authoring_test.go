package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/servertest"
)

func TestNewRefusesABadNameAndOverwritesNothing(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"two words", "../out", "a\nversion: 2.0.0", ""} {
		require.Contains(t, u.run(1, "new", name).err, "name")
	}
	u.run(2, "new", "x", "--kind", "cobol")
	u.run(2, "new", "x", "--endpoint", "https://service.example")
	left, err := os.ReadDir(".")
	require.NoError(t, err)
	require.Empty(t, left)

	u.write("mine/skill.yaml", "my work")
	require.Contains(t, u.run(1, "new", "x", "--dir", "mine").err, "skill.yaml is already there")
	require.Equal(t, "my work", u.read("mine/skill.yaml"))
	require.NoFileExists(t, "mine/main.py")
}

func TestANewSkillMDPassesAndRuns(t *testing.T) {
	u := newUser(t)
	require.Contains(t, u.run(0, "new", "status-update", "--kind", "skill-md", "--dir", "my notes").out, "skillyard try 'my notes'\n")
	require.Equal(t, "[]", u.run(0, "validate", "my notes", "--json").at("findings"))
	require.Contains(t, u.run(0, "try", "my notes/SKILL.md").out, "Write three lists")
}

func TestANewHTTPSkillPassesAndRuns(t *testing.T) {
	u := newUser(t)
	u.run(0, "new", "2nd.try", "--kind", "http")
	service := exec.CommandContext(t.Context(), "python3", "2nd.try/sample_service.py", "0")
	printed, err := service.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, service.Start())
	t.Cleanup(func() { _ = service.Wait() })
	address, err := bufio.NewReader(printed).ReadString('\n')
	require.NoError(t, err)
	u.edit("2nd.try/skill.yaml", "http://127.0.0.1:8900/", strings.TrimSpace(address))

	require.Contains(t, u.run(0, "validate", "2nd.try").out, "not run")
	require.Equal(t, "[]", u.run(0, "validate", "2nd.try", "--online", "--allow-egress", "127.0.0.1", "--json").at("findings"))
	require.Contains(t, u.run(0, "try", "2nd.try", "-i", `{"name": "world"}`, "--allow-egress", "127.0.0.1").out, "Hello, world!")
	u.run(1, "try", "2nd.try", "-i", `{"name": "world"}`)
}

func TestValidateReadsEveryKindOfPath(t *testing.T) {
	u := newUser(t)
	u.write("repo/manifests/good_v1.0.0.yaml", servertest.Spec("good", "1.0.0", ""))
	u.write("repo/executables/good_v1.0.0.py", "def good():\n    return {'fine': True}\n")
	u.write("repo/bad, 100%/skill.yaml", servertest.Spec("bad", "1.0", ""))
	u.write("repo/bad, 100%/main.py", "def execute(input_data):\n    return {}\n")
	files, err := bundle.ReadFolder("repo", bundle.LimitsFor(1<<20))
	require.NoError(t, err)
	packed, err := files.Zip()
	require.NoError(t, err)
	u.write("repo.zip", string(packed))

	require.Regexp(t, `(?s)repo/bad, 100%/skill.yaml:2: error: .*Fix: .*failed  bad.*ok      good.*2 skills checked, 1 error`, u.run(1, "validate", "repo").out)
	require.Contains(t, u.run(1, "validate", "repo", "--format", "github").out, "::error file=repo/bad%2C 100%25/skill.yaml,line=2,title=")
	zipped := u.run(1, "validate", "repo.zip", "--format", "json")
	require.Equal(t, []string{"false", "good"}, []string{zipped.at("ok"), zipped.at("items.1.name")})
	require.Contains(t, u.run(0, "validate", "repo/manifests/good_v1.0.0.yaml").out, "1 skill checked")
	require.Contains(t, u.run(1, "validate", "nowhere").err, "nowhere cannot be read")
	require.NoError(t, os.Mkdir("empty", 0o777))
	require.Equal(t, "INVALID_SKILL", u.run(1, "validate", "empty", "--json").at("error_code"))

	require.Contains(t, u.run(2, "try", "repo").err, "--skill: bad, good")
	require.Equal(t, "true", u.run(0, "try", "repo.zip", "--skill", "good").at("fine"))
	require.Contains(t, u.run(1, "try", "repo", "--skill", "bad").err, "skill.yaml:2: error")
}

func TestTryJudgesACallAsTheGatewayDoes(t *testing.T) {
	u := newUser(t)
	u.run(0, "new", "greet")
	try := func(status int, input string) result {
		return u.run(status, "try", "greet", "--input", input, "--json")
	}

	u.write("in.json", "\ufeff{\"name\": \"file\"}\r\n")
	answer := try(0, "@in.json")
	require.Equal(t, []string{"success", "Hello, file!", "greet"}, []string{answer.at("status"), answer.at("data.message"), answer.at("metadata.skill")})
	u.typed = `{"name": "pipe", "greeting": "Hi"}`
	require.Equal(t, "Hi, pipe!", try(0, "-").at("data.message"))

	require.Equal(t, "/name", try(1, `{"name": 1}`).at("details.0.path"))
	require.Equal(t, "INVALID_INPUT", try(1, `{name: 1}`).at("error_code"))
	require.Equal(t, "BLANK_NAME", try(1, `{"name": " "}`).at("error_code"))
	u.write("greet/main.py", "def execute(input_data):\n    return {'message': 1}\n")
	require.Equal(t, "SCHEMA_MISMATCH", try(1, `{"name": "x"}`).at("error_code"))
	u.write("greet/main.py", "def execute(input_data):\n    return 1 / 0\n")
	require.Contains(t, try(1, `{"name": "x"}`).err, "ZeroDivisionError")
	u.write("greet/main.py", "import time\ndef execute(input_data):\n    time.sleep(600)\n")
	u.edit("greet/skill.yaml", "timeout_ms: 5000", "timeout_ms: 200")
	require.Equal(t, "TIMEOUT", try(1, `{"name": "x"}`).at("error_code"))
}

func TestDiff(t *testing.T) {
	u := newUser(t)
	u.run(0, "new", "greet", "--dir", "old")
	u.run(0, "new", "greet", "--dir", "new")
	require.Contains(t, u.run(0, "diff", "old", "new").out, "The schemas say the same.")

	u.edit("new/skill.yaml", "default: Hello", "default: Hi")
	u.run(1, "diff", "old", "new")
	u.edit("new/skill.yaml", "1.0.0", "1.0.1")
	require.Contains(t, u.run(1, "diff", "old", "new").out, "minor  The input field /greeting now defaults to \"Hi\".\nThis needs a minor version")
	u.edit("new/skill.yaml", "1.0.1", "1.1.0")
	u.run(0, "diff", "old", "new")
	u.run(1, "diff", "new", "old")

	u.edit("new/skill.yaml", "required: [name]", "required: [name, greeting]")
	changed := u.run(1, "diff", "old/skill.yaml", "new", "--json")
	require.Equal(t, []string{"major", "/greeting"}, []string{changed.at("needs"), changed.at("changes.0.path")})
}

func TestCompletion(t *testing.T) {
	u := newUser(t)
	u.write("greet/skill.yaml", "")
	require.Contains(t, u.run(0, "completion", "bash").out, "-C skillyard skillyard")
	u.run(2, "completion", "cmd")
	for line, offered := range map[string]string{
		"skillyard val":             "validate\n",
		"skillyard call x --idem":   "--idempotency-key\n",
		"skillyard new x --kind sk": "skill-md\n",
		"skillyard try greet/sk":    "greet/skill.yaml\n",
	} {
		t.Setenv("COMP_LINE", line)
		require.Equal(t, offered, u.run(0).out, line)
	}
}
