package steps

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"

	"skillyard/internal/schema"
)

// template is JSON text with holes. Its keys stay in the author's order.
type template []piece

// piece is either text or a hole.
type piece struct {
	text string
	hole *sentence
}

// template adds a value, which the manifest's reader found to be JSON.
func (c *compiler) template(t template, value json.RawMessage, pointer string) template {
	decoder := json.NewDecoder(bytes.NewReader(value))
	first, _ := decoder.Token()
	if written, ok := first.(string); ok {
		return append(t, piece{hole: c.sentence(written, pointer)})
	}
	opening, ok := first.(json.Delim)
	if !ok {
		return append(t, piece{text: string(value)})
	}
	t = append(t, piece{text: opening.String()})
	for i := 0; decoder.More(); i++ {
		name, lead := strconv.Itoa(i), comma(nil, i > 0)
		if opening == '{' {
			key, _ := decoder.Token()
			name, _ = key.(string)
			lead = append(appendString(lead, name), ':')
		}
		var item json.RawMessage
		if decoder.Decode(&item) != nil {
			break
		}
		t = c.template(append(t, piece{text: string(lead)}), item, schema.Child(pointer, name))
	}
	if opening == '{' {
		return append(t, piece{text: "}"})
	}
	return append(t, piece{text: "]"})
}

func (t template) render(ctx context.Context, scope *Scope) (out json.RawMessage, err error) {
	for _, p := range t {
		if p.hole == nil {
			out = append(out, p.text...)
			continue
		}
		if out, err = p.hole.appendJSON(ctx, out, scope); err != nil {
			return nil, err
		}
		if len(out) > maxBytes {
			return nil, &Error{p.hole.pointer, errTooLarge}
		}
	}
	return out, nil
}
