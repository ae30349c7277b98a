package mcp

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"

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
func (r *result) MarshalJSON() ([]byte, error) { return r.appendTo(nil), nil }

// appendTo copies raw values unchecked, since each was made by encode or cut from what was parsed.
func (r *result) appendTo(out []byte) []byte {
	r.fields["content"], r.fields["_meta"] = r.content, map[string]any(r.Meta)
	out, _ = fastjson.Append(slices.Grow(out, 512), r.fields, fastjson.SortMapKeys|fastjson.TrustRawMessage) // A result always encodes.
	return out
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
	// Compacting also refuses what nests too deeply for the faster parser.
	var compact bytes.Buffer
	if len(native) == 0 || json.Compact(&compact, native) != nil || !cutUp(compact.Bytes(), &fields) {
		return nil
	}
	r := newResult()
	for name, value := range fields {
		switch name {
		case "content":
			if string(value) != "null" && !cutUp(value, &r.content) {
				return nil
			}
		case "_meta":
			cutUp(value, &meta) // Anything but an object is left out.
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

func cutUp(data []byte, into any) bool {
	_, err := fastjson.Parse(data, into, fastjson.DontCopyRawMessage)
	return err == nil
}
