package chat

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// Message is one turn of a conversation.
type Message struct {
	Role       string     `json:"role"`
	Content    Text       `json:"content,omitempty"`
	Refusal    string     `json:"refusal,omitempty"`
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Reasoning is not in OpenAI's API. The endpoints that send it want it back.
	Reasoning string `json:"reasoning_content,omitempty"`
}

// ToolCall is the model's request for a call.
type ToolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments Arguments `json:"arguments"`
	} `json:"function"`
	// Extra is sent back like a message's Reasoning.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// Text is a message's words, which may come as a string or as a list of parts.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, (*string)(t))
	}
	var parts []struct{ Text Text }
	err := json.Unmarshal(raw, &parts)
	for _, part := range parts {
		*t += part.Text
	}
	return err
}

// Arguments is what the model wrote as a call's input, which need not be JSON.
type Arguments string

// UnmarshalJSON also takes the object itself, which some endpoints send in place of its text.
func (a *Arguments) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(a)) != nil {
		*a = Arguments(raw)
	}
	return nil
}

// Object is the arguments as compact JSON. None at all is an empty object.
func (a Arguments) Object() (json.RawMessage, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(cmp.Or(strings.TrimSpace(string(a)), "{}"))); err != nil {
		return nil, err
	}
	if compact.Bytes()[0] != '{' {
		return nil, errors.New("it is another kind of value")
	}
	return compact.Bytes(), nil
}

const maxNameLength = 64

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// Replayable is the model's message in a form that an endpoint takes back. Endpoints refuse a history
// with a bad name, a missing or repeated id, or arguments that are not JSON, even though they wrote it.
func (m Message) Replayable() Message {
	m.Role, m.ToolCalls = "assistant", slices.Clone(m.ToolCalls)
	taken := map[string]bool{"": true}
	for i := range m.ToolCalls {
		c := &m.ToolCalls[i]
		if taken[c.ID] {
			c.ID = "call_" + rand.Text()
		}
		taken[c.ID] = true
		name := cmp.Or(notInName.ReplaceAllString(c.Function.Name, "_"), "_")
		c.Type, c.Function.Name = "function", name[:min(len(name), maxNameLength)]
		input, _ := c.Function.Arguments.Object()
		c.Function.Arguments = cmp.Or(Arguments(input), "{}")
	}
	return m
}

// Usage counts tokens, as the endpoint reports them.
type Usage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
}

// Add counts another request's tokens.
func (u *Usage) Add(more Usage) {
	u.Prompt += more.Prompt
	u.Completion += more.Completion
}

// Reply is the model's next message.
type Reply struct {
	Message      Message `json:"message"`
	FinishReason string  `json:"finish_reason"`
	Usage        Usage   `json:"-"`
}

// Unfinished says why a reply with no calls is not a whole answer, if it is not.
func (r Reply) Unfinished() error {
	switch {
	case r.Message.Refusal != "":
		return fault.New(Failed, "The model refused: %s", text.Clip(text.OneLine(r.Message.Refusal), maxQuoteChars))
	case r.FinishReason == "length":
		return fault.New(Failed, "The model's answer was cut off at its limit of tokens.")
	case r.FinishReason == "content_filter":
		return fault.New(Failed, "The endpoint's content filter held back the answer.")
	case strings.TrimSpace(string(r.Message.Content)) == "":
		return fault.New(Failed, "The model answered with no words and no call. Check that it can call tools.")
	}
	return nil
}
