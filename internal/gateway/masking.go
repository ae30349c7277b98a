package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/mask"
	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// What is kept of each text, in characters.
const (
	previewLength     = 200
	maxAttemptMessage = 300
	maxMaskedText     = 4000
	maxMaskedLog      = 16 << 10
	// Masking sees this much more, so that the cut cannot leave the start of something unmasked.
	maskMargin = 128
)

// Marks are the fields that a version's schemas mark as sensitive. Either may be nil.
type Marks struct{ Input, Output *schema.Marks }

// classification is that of the call's data, which stays as private in a call that it makes.
func (c *call) classification() manifest.Classification {
	// With no version, how sensitive the input is cannot be known.
	if c.target.Runnable == nil {
		return manifest.Restricted
	}
	class := c.target.Manifest.Security.Classification
	if c.Parent != nil && c.Parent.Classification.Sensitive() && class != manifest.Restricted {
		return c.Parent.Classification
	}
	return class
}

// endTrace leaves in the trace only what may be stored, and returns the error as it may be.
func (c *call) endTrace(ctx context.Context) *fault.Error {
	t, class := &c.trace, c.classification()
	t.Sensitive, t.Input, t.Purpose = class.Sensitive(), payloadOf(c.Input), mask.Text(t.Purpose)
	if c.result.Data != nil {
		t.Output = payloadOf(c.result.Data)
	}
	// A skill may put a marked value anywhere in a child's input, in any form.
	if class == manifest.Restricted || c.Parent != nil && c.Parent.Marked {
		t.DropPayloads(HashesOnly, c.endUser)
		return t.ErrorWithoutPayloads(c.result.Err)
	}
	if c.environment == nil && len(c.target.Manifest.EnvVars) > 0 {
		// The call ended before it needed its secrets, but its input or a cached answer may hold one.
		c.environment, _ = c.access.Environment(context.WithoutCancel(ctx), c.target.Manifest)
	}
	var inherited Marks
	if c.Parent != nil {
		inherited, c.marked = c.Parent.Marks, append(c.marked, c.Parent.Secrets...)
	}
	input := c.hideMarked(c.Input, c.target.Marks.Input, inherited.Input)
	output := c.hideMarked(c.result.Data, c.target.Marks.Output, inherited.Output)
	m := masker{c.environment, mask.NewValues(c.marked)}
	t.Input.Preview, t.Output.Preview = m.preview(input), m.preview(output)
	t.Task, t.Log, t.Purpose = m.text(t.Task, maxMaskedText), m.text(t.Log, maxMaskedLog), m.text(t.Purpose, maxMaskedText)
	for i := range t.Attempts {
		attempt := &t.Attempts[i]
		attempt.Message = m.text(attempt.Message, maxAttemptMessage)
		for j, blocked := range attempt.Blocked {
			attempt.Blocked[j] = m.text(blocked, maxMaskedText)
		}
	}
	return m.fault(c.result.Err)
}

func payloadOf(data []byte) Payload {
	sum := sha256.Sum256(data)
	return Payload{Hash: hex.EncodeToString(sum[:8]), Bytes: len(data)}
}

// hideMarked notes the values that it hides, since the task, the log or an error may repeat them.
func (c *call) hideMarked(data json.RawMessage, own, inherited *schema.Marks) json.RawMessage {
	if data == nil || cmp.Or(own, inherited) == nil {
		return data
	}
	value, err := schema.Decode(data)
	if err != nil {
		return json.RawMessage(mask.Hidden)
	}
	for _, marks := range [...]*schema.Marks{own, inherited} {
		if marks != nil {
			var held []string
			value, held = marks.Hide(value)
			c.marked = append(c.marked, held...)
		}
	}
	return encode(value)
}

type masker struct {
	secrets *Environment
	marked  mask.Values
}

func (m masker) text(s string, limit int) string {
	if s == "" {
		return ""
	}
	return text.Clip(mask.Text(text.Clip(m.marked.Hide(m.secrets.Scrub(s)), limit+maskMargin)), limit)
}

func (m masker) preview(data []byte) string {
	// Enough for a long secret that begins within the preview.
	const read = 16 << 10
	return m.text(string(data[:min(len(data), read)]), previewLength)
}

func (m masker) fault(err *fault.Error) *fault.Error {
	if err == nil {
		return nil
	}
	masked := &fault.Error{Code: err.Code, Message: m.text(err.Message, maxMaskedText), FromSkill: err.FromSkill}
	for _, d := range err.Details {
		masked.Details = append(masked.Details, fault.Detail{Path: m.text(d.Path, maxMaskedText), Message: m.text(d.Message, maxMaskedText)})
	}
	return masked
}
