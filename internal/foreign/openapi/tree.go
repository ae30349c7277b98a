package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/schema"
)

const maxReferenceChain = 32

// object is a JSON object in its author's order. A nil one is empty, so that a part of the
// document that is missing or of the wrong type reads as if it said nothing.
type object struct {
	order   []string
	members map[string]any
}

// objectOf takes keys and values by turns.
func objectOf(pairs ...any) *object {
	o := &object{members: map[string]any{}}
	for i := 0; i < len(pairs); i += 2 {
		o.put(scalar(pairs[i]), pairs[i+1])
	}
	return o
}

func asObject(v any) *object {
	o, _ := v.(*object)
	return o
}

func (o *object) put(key string, v any) {
	if _, known := o.members[key]; !known {
		o.order = append(o.order, key)
	}
	o.members[key] = v
}

// without returns a copy.
func (o *object) without(keys ...string) *object {
	rest := objectOf()
	for _, name := range o.names() {
		if !slices.Contains(keys, name) {
			rest.put(name, o.members[name])
		}
	}
	return rest
}

func (o *object) names() []string {
	if o == nil {
		return nil
	}
	return o.order
}

func (o *object) get(key string) any {
	if o == nil {
		return nil
	}
	return o.members[key]
}

// has reports whether any of the keys has a value other than null.
func (o *object) has(keys ...string) bool {
	for _, key := range keys {
		if o.get(key) != nil {
			return true
		}
	}
	return false
}

func (o *object) child(key string) *object { return asObject(o.get(key)) }

func (o *object) text(key string) string { return strings.TrimSpace(scalar(o.get(key))) }

func (o *object) flag(key string) bool { return o.text(key) == "true" }

func (o *object) list(key string) []any {
	items, _ := o.get(key).([]any)
	return items
}

// scalar also reads numbers and booleans, which is what YAML makes of text such as 3.0 without quotes.
func scalar(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number, bool:
		return fmt.Sprint(v)
	}
	return ""
}

// decode reads JSON that is known to be valid.
func decode(raw []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var next func() any
	next = func() any {
		token, _ := decoder.Token()
		if _, opens := token.(json.Delim); !opens {
			return token
		}
		items := []any{}
		for decoder.More() {
			items = append(items, next())
		}
		if end, _ := decoder.Token(); end == json.Delim('}') {
			return objectOf(items...)
		}
		return items
	}
	return next()
}

// encode appends a value's JSON. Once past limit it stops, and what it returns is only good for its length.
func encode(out []byte, v any, limit int) []byte {
	if len(out) > limit {
		return out
	}
	switch v := v.(type) {
	case *object:
		out = append(out, '{')
		for _, key := range v.names() {
			out = append(encode(append(encode(out, key, limit), ':'), v.members[key], limit), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case []any:
		out = append(out, '[')
		for _, item := range v {
			out = append(encode(out, item, limit), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case json.RawMessage:
		return append(out, v...)
	}
	written, _ := json.Marshal(v) // a scalar always encodes
	return append(out, written...)
}

// lookUp finds what one reference points at.
func (d *document) lookUp(ref string) (any, error) {
	fragment, inside := strings.CutPrefix(ref, "#")
	if !inside {
		return nil, fmt.Errorf("it refers to %s, and references that leave the document are not followed", quote(ref))
	}
	if !d.spend(stepWork + len(ref)) {
		return nil, errTooMuch
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	var at any = d.root
	for _, token := range schema.Tokens(fragment) {
		items, _ := at.([]any)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(items) {
			at = items[i]
		} else {
			at = asObject(at).get(token)
		}
	}
	if at == nil || !strings.HasPrefix(fragment, "/") {
		return nil, fmt.Errorf("it refers to %s, which is not in the document", quote(ref))
	}
	return at, nil
}

// resolve follows references to the object at their end. What is written beside one wins.
func (d *document) resolve(v any) (*object, error) {
	o := asObject(v)
	for hops := 0; o.has("$ref"); hops++ {
		if hops == maxReferenceChain {
			return nil, fmt.Errorf("its reference %s leads round in a circle", quote(o.text("$ref")))
		}
		found, err := d.lookUp(o.text("$ref"))
		if err != nil {
			return nil, err
		}
		target := asObject(found)
		if len(o.order) > 1 {
			d.spend(stepWork * (len(target.names()) + len(o.order)))
			target = target.without()
			for _, key := range o.without("$ref").order {
				target.put(key, o.members[key])
			}
		}
		o = target
	}
	return o, nil
}
