package schema

import (
	"encoding/json"
	"strings"
)

// object is a JSON object that remembers the order of its keys. A nil one is empty.
type object struct {
	keys   []string
	values map[string]any
}

func (o *object) get(key string) any {
	v, _ := o.find(key)
	return v
}

func (o *object) find(key string) (any, bool) {
	if o == nil {
		return nil, false
	}
	v, ok := o.values[key]
	return v, ok
}

func (o *object) set(key string, v any) {
	if o.values == nil {
		o.values = map[string]any{}
	}
	if _, ok := o.values[key]; !ok {
		o.keys = append(o.keys, key)
	}
	o.values[key] = v
}

func (o *object) names() []string {
	if o == nil {
		return nil
	}
	return o.keys
}

func (o *object) text(key string) string {
	s, _ := o.get(key).(string)
	return s
}

func (o *object) list(key string) []any {
	items, _ := o.get(key).([]any)
	return items
}

func (o *object) child(key string) *object {
	inner, _ := o.get(key).(*object)
	return inner
}

// MarshalJSON keeps the order of the keys.
func (o *object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o.keys))
	for i, key := range o.keys {
		members[i] = encode(key) + ":" + encode(o.values[key])
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// readOrdered reads JSON that is known to be valid.
func readOrdered(decoder *json.Decoder) any {
	token, _ := decoder.Token()
	switch token {
	case json.Delim('{'):
		o := &object{}
		for decoder.More() {
			key, _ := readOrdered(decoder).(string)
			o.set(key, readOrdered(decoder))
		}
		_, _ = decoder.Token()
		return o
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			items = append(items, readOrdered(decoder))
		}
		_, _ = decoder.Token()
		return items
	}
	return token
}
