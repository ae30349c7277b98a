package mcp

import (
	"bytes"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/gateway"
)

// result is a tool's result. The SDK's own type would round large numbers, and drop what it does not know.
type result struct {
	sdk.ResultBase
	content []json.RawMessage
	// fields is everything else.
	fields map[string]any
}

func newResult() *result {
	return &result{ResultBase: sdk.ResultBase{Meta: sdk.Meta{}}, content: []json.RawMessage{}, fields: map[string]any{}}
}

// MarshalJSON writes the result as MCP has it.
func (r *result) MarshalJSON() ([]byte, error) {
	r.fields["content"], r.fields["_meta"] = r.content, r.Meta
	return encode(r.fields), nil
}

func (r *result) addText(text string) {
	r.content = append(r.content, encode(struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}{"text", text}))
}

// encode is for values that always encode. It leaves <, > and & as they are, for a model to read.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

func resultOf(call *gateway.Result) *result {
	r := passedThrough(call.Native)
	switch {
	case r != nil && (call.Err == nil || call.Err.FromSkill):
	case call.Err != nil:
		r = failed(call.Err, call.Outcome)
	default:
		r = succeeded(call.Data)
	}
	if call.Err != nil {
		r.Meta[metaPrefix+"error_code"] = call.Err.Code
	}
	r.Meta[metaPrefix+"status"] = call.Status()
	r.Meta[metaPrefix+"call_id"], r.Meta[metaPrefix+"trace_id"] = call.CallID.String(), call.TraceID
	r.Meta[metaPrefix+"version"], r.Meta[metaPrefix+"cost"] = call.Version, call.Cost.String()
	if call.Outcome == gateway.Cached {
		r.Meta[metaPrefix+"cached"] = true
	}
	if call.Mark != "" {
		r.Meta[metaPrefix+"mark"] = call.Mark
	}
	if call.Replayed {
		r.Meta[metaPrefix+"replayed"] = true
	}
	if len(call.Hints) > 0 {
		r.Meta[metaPrefix+"hints"] = call.Hints
		r.addText(strings.Join(call.Hints, "\n"))
	}
	return r
}

func succeeded(data json.RawMessage) *result {
	r := newResult()
	data = encode(data)
	r.addText(string(data))
	r.fields["structuredContent"] = data
	if !bytes.HasPrefix(data, []byte("{")) {
		// Most revisions allow only an object here.
		r.fields["structuredContent"] = map[string]json.RawMessage{"result": data}
	}
	return r
}

// passedThrough reads an MCP skill's own result, or returns nil if there is none.
func passedThrough(native json.RawMessage) *result {
	var fields, meta map[string]json.RawMessage
	if len(native) == 0 || json.Unmarshal(native, &fields) != nil {
		return nil
	}
	r := newResult()
	for name, value := range fields {
		switch name {
		case "content":
			if string(value) != "null" && json.Unmarshal(value, &r.content) != nil {
				return nil
			}
		case "_meta":
			_ = json.Unmarshal(value, &meta) // Anything but an object is left out.
		case "resultType": // It belongs to the revision that the skill's server speaks.
		default:
			r.fields[name] = value
		}
	}
	for key, value := range meta {
		// A skill does not get to say what a call cost, or who is answering.
		if !strings.HasPrefix(key, metaPrefix) && key != sdk.MetaKeyServerInfo {
			r.Meta[key] = value
		}
	}
	return r
}
