package python

import (
	"encoding/json"
	"maps"
	"slices"

	"skillyard/internal/schema"
)

// inputNames lists a schema's top properties, and the names that every input holds once its
// defaults are filled in. Neither is nil.
func inputNames(raw json.RawMessage) (properties, always []string) {
	var top struct {
		Required []string `json:"required"`
	}
	_ = json.Unmarshal(raw, &top) // A faulty schema has a finding of its own.
	properties, always = []string{}, append([]string{}, top.Required...)
	for _, parameter := range schema.Parameters(raw) {
		if parameter.Depth > 0 {
			continue
		}
		if properties = append(properties, parameter.Name); parameter.Required {
			always = append(always, parameter.Name)
		}
	}
	if compiled, err := schema.Compile(raw); err == nil {
		defaults := map[string]any{}
		compiled.FillDefaults(defaults)
		always = slices.AppendSeq(always, maps.Keys(defaults))
	}
	return properties, always
}
