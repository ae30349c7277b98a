package chattest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheEndpointRefusesWhatARealOneDoes(t *testing.T) {
	const user, result = `{"role": "user", "content": "x"}`, `{"role": "tool", "tool_call_id": "a", "content": "x"}`
	asks := func(name, arguments string) string {
		return `{"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": {"name": "` + name + `", "arguments": "` + arguments + `"}}]}`
	}
	for rest, want := range map[string]string{
		`[` + asks("f", "{}") + `,` + result + `]`:              "",
		`[` + user + `,` + result + `]`:                         "must be a response",
		`[` + asks("f", "{}") + `]`:                             "must be followed",
		`[` + asks("f", "{}") + `,` + user + `,` + result + `]`: "must be followed",
		`[` + asks("a.b", "{}") + `,` + result + `]`:            "tool_calls[0]",
		`[` + asks("f", "{") + `,` + result + `]`:               "tool_calls[0]",
		`[` + user + `], "tools": []`:                           "'tools'",
		`[` + user + `], "tools": [{"type": "function", "function": {"name": "a.b", "parameters": {"type": "object"}}}]`: "tools[0]",
	} {
		var request Request
		require.NoError(t, json.Unmarshal([]byte(`{"model": "scripted", "messages": `+rest+`}`), &request))
		require.Contains(t, request.Fault(), want, rest)
		require.Equal(t, want == "", request.Fault() == "", rest)
	}
}
