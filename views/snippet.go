package views

import (
	"bytes"
	"encoding/json"
	"strings"

	"skillyard/internal/snippet"
	"skillyard/internal/text"
)

// wayToCall is one tab of snippets.
type wayToCall struct{ name, caption, code, note string }

func waysToCall(c snippet.Call) []wayToCall {
	var setKey, putKey string
	if c.Key == "" {
		setKey, putKey = "Set SKILLYARD_KEY to the key of an agent whose team subscribes.", " Put an agent's key in place of AGENT_KEY."
	}
	tool := "The skill appears as the tool " + strings.ReplaceAll(c.Skill.Name, ".", "_") + ", at the version that the subscription gives."
	return []wayToCall{
		{"curl", "In a shell", c.Curl(), setKey},
		{"Python", "Python 3, with no packages", c.Python(), setKey},
		{"LangChain", "Needs langchain-core", c.LangChain(), setKey},
		{"CLI", "With the skillyard command", c.CLI(), setKey},
		{"MCP", "In an MCP client's settings", c.MCP(), tool + putKey},
	}
}

// indented lays JSON out for reading, with its keys and numbers as they were written.
func indented(raw json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, raw, "", "  ") != nil {
		return string(raw)
	}
	return text.PlainJSON(out.String())
}
