package portable

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var plainName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// PlainNames is for Anthropic's API, which refuses a whole request over one top-level field with a
// name such as "$top" or "城市". It takes such fields out of a schema from Input, and returns words
// that describe them, so that a model can still send them under their real names.
func PlainNames(input json.RawMessage) (schema json.RawMessage, words string) {
	top := readObject(input)
	required := read[[]string](top.get("required"))
	var kept object
	var moved []string
	for _, p := range readObject(top.get("properties")) {
		if plainName.MatchString(p.name) {
			kept = append(kept, p)
			continue
		}
		need := "optional"
		if slices.Contains(required, p.name) {
			need = "required"
		}
		moved = append(moved, string(encode(p.name))+" ("+need+"): "+string(p.value))
	}
	if moved == nil {
		return input, ""
	}
	top.set("properties", kept.json())
	top.remove("additionalProperties", "required")
	if required = slices.DeleteFunc(required, func(name string) bool { return !plainName.MatchString(name) }); len(required) > 0 {
		top.set("required", encode(required))
	}
	return top.json(), "It also takes these fields, under exactly these names:\n" + strings.Join(moved, "\n")
}
