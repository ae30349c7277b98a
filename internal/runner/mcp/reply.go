package mcpskill

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	fastjson "github.com/segmentio/encoding/json"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

const (
	refusalCode     = "TOOL_ERROR"
	maxMessageChars = 500
)

func (l link) replyOf(native json.RawMessage) gateway.Reply {
	var result struct {
		Content    json.RawMessage `json:"content"`
		Structured json.RawMessage `json:"structuredContent"`
		IsError    bool            `json:"isError"`
		Type       string          `json:"resultType"`
		Meta       struct {
			Units *int64 `json:"skillyard/units"`
		} `json:"_meta"`
	}
	// The message that it came in was checked, so it does not nest too deeply for the faster parser.
	_, err := fastjson.Parse(native, &result, fastjson.DontCopyRawMessage)
	structured := len(result.Structured) > 0 && string(result.Structured) != "null"
	listed := bytes.HasPrefix(result.Content, []byte("["))
	reply := gateway.Reply{Outcome: gateway.Succeeded, Data: result.Structured, Units: result.Meta.Units, Native: native}
	switch {
	case err == nil && result.Type != "" && result.Type != "complete":
		return failure(gateway.Failed, "The skill's tool asked for more input, which a call cannot give.")
	case err != nil || !listed && !structured && !result.IsError:
		return failure(gateway.Failed, "The skill's MCP server answered with something that is not a tool's result.")
	case result.IsError:
		return l.refusal(native, result.Content)
	case reply.Units != nil && *reply.Units < 0:
		return failure(gateway.Failed, "The skill's count in skillyard/units is below zero.")
	case !structured:
		reply.Data = append(append([]byte(`{"content":`), result.Content...), '}')
	}
	return reply
}

// refusal hides credentials, since a tool's error often quotes the request that it made.
func (l link) refusal(native, content json.RawMessage) gateway.Reply {
	var blocks []struct{ Text string }
	_ = json.Unmarshal(content, &blocks) // Without text there is still a message.
	var words strings.Builder
	for _, block := range blocks {
		words.WriteString(block.Text + "\n")
	}
	message := text.Clip(l.credentials.Hide(strings.TrimSpace(words.String())), maxMessageChars)
	reply := gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(refusalCode, cmp.Or(message, "The tool reported an error, with no message."))}
	if hidden := []byte(l.credentials.Hide(string(native))); json.Valid(hidden) {
		reply.Native = hidden
	}
	return reply
}
