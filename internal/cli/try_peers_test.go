package cli_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestTryRunsTheDependenciesThatItIsGiven(t *testing.T) {
	u := newUser(t)
	u.write("both/shout.yml", servertest.Spec("shout", "1.0.0", "dependencies: [{skill_name: greet, max_version: 1.*.*}]"))
	u.write("both/shout.py", "from skillyard import execute_skill\ndef execute(i):\n    return {'text': execute_skill('greet', i)['text'].upper()}\n")
	for path, version := range map[string]string{"both": "1.2.0", "newer": "1.10.0", "next": "2.0.0"} {
		u.write(path+"/greet.yml", servertest.Spec("greet", version, "input_schema: {type: object, required: [name]}"))
		u.write(path+"/greet.py", "def execute(i):\n    return {'text': '"+path+" ' + i['name']}\n")
	}
	const input = `{"name": "you"}`
	require.JSONEq(t, `{"text": "BOTH YOU"}`, u.run(0, "try", "both", "--skill", "shout", "--input", input).out)
	require.JSONEq(t, `{"text": "NEWER YOU"}`, u.run(0, "try", "both", "--skill", "shout", "--with", "newer", "--with", "next", "--input", input).out)
	require.Contains(t, u.run(1, "try", "both/shout.yml", "--with", "next", "--input", input, "--json").out, "--with")
	require.Equal(t, "INVALID_INPUT", u.run(1, "try", "both", "--skill", "shout", "--input", "{}", "--json").at("error_code"))
}
