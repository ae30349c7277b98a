// Package portable rewrites a schema into the plain subset that MCP clients and model APIs all take.
// The result describes; it is the original that is enforced.
package portable

import (
	"bytes"
	"encoding/json"
	"slices"
)

var (
	objectType = json.RawMessage(`"object"`)
	// Model APIs refuse these at the top of a tool's schema.
	notAtTop = []string{"allOf", "anyOf", "enum", "const"}
)

// Input returns a schema of type object, with the fields of any alternatives at its top laid side by side.
func Input(raw json.RawMessage) json.RawMessage {
	top := simplify(raw, true)
	mergeBranches(&top)
	if top.get("properties") == nil {
		top.set("properties", object{}.json())
	}
	top.set("type", objectType)
	return top.json()
}

// Output returns a schema that accepts whatever the original accepts, or nil if that would not be
// an object with named fields.
func Output(raw json.RawMessage) json.RawMessage {
	top := simplify(raw, false)
	if read[string](top.get("type")) != "object" || len(readObject(top.get("properties"))) == 0 {
		return nil
	}
	top.remove(notAtTop...)
	return top.json()
}

func mergeBranches(s *object) {
	properties, required := readObject(s.get("properties")), read[[]string](s.get("required"))
	for _, keyword := range []string{"allOf", "anyOf"} {
		for _, raw := range read[[]json.RawMessage](s.get(keyword)) {
			branch := readObject(raw)
			mergeBranches(&branch)
			for _, p := range readObject(branch.get("properties")) {
				switch known := properties.get(p.name); {
				case known == nil:
					properties.set(p.name, p.value)
				case keyword == "anyOf" && !bytes.Equal(known, p.value):
					properties.set(p.name, object{{"anyOf", encode([]json.RawMessage{known, p.value})}}.json())
				}
			}
			for _, name := range read[[]string](branch.get("required")) {
				if keyword == "allOf" && !slices.Contains(required, name) {
					required = append(required, name)
				}
			}
		}
	}
	s.remove(notAtTop...)
	if len(properties) > 0 {
		s.set("properties", properties.json())
	}
	if len(required) > 0 {
		s.set("required", encode(required))
	}
}
