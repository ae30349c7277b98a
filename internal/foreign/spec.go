package foreign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/schema"
)

var plainKey = regexp.MustCompile(`^[A-Za-z_$][\w$-]*$`)

// Terms is what a person sets for all the skills of an import. Price is for one call.
type Terms struct {
	Category       string                  `json:"category,omitempty"`
	Price          money.Amount            `json:"price"`
	Classification manifest.Classification `json:"data_classification,omitempty"`
}

// field is a value at a path of keys in a manifest. A zero value is left out.
type field struct {
	path  []string
	value any
}

func at(value any, path ...string) field { return field{path, value} }

func (c Candidate) fields() []field {
	return []field{
		at(c.Title, "title"), at(c.Description, "description"), at(c.Tags, "tags"), at(c.Endpoints, "endpoints"), at(c.EnvVars, "required_env_vars"),
		at(c.Idempotent, "runtime_constraints", "idempotent"), at(c.InputSchema, "input_schema"), at(c.OutputSchema, "output_schema"),
	}
}

// FirstVersion returns the files of version 1.0.0 of a mended candidate.
func (c Candidate) FirstVersion(name string, terms Terms) (bundle.Files, error) {
	var cents json.Number
	if terms.Price != 0 {
		cents = json.Number((terms.Price * 100).String())
	}
	spec, err := write(&yaml.Node{Kind: yaml.MappingNode}, slices.Concat([]field{
		at(name, "name"), at("1.0.0", "version"), at(terms.Category, "category"),
		at(cents, "billing_metrics", "base_cost_cents"), at(terms.Classification, "security_policy", "data_classification"),
	}, c.fields()))
	return manifest.FromParts(spec, nil, nil), err
}

// NextVersion returns a skill's files with the fields in which the candidate differs from what it was
// before. The rest stays as its team last published it: price, limits, policies, a better description.
func (c Candidate) NextVersion(files bundle.Files, before Candidate, version string) (bundle.Files, error) {
	skills, _ := manifest.Read(files)
	var document yaml.Node
	if len(skills) != 1 || yaml.Unmarshal([]byte(manifest.Text(files[skills[0].Source])), &document) != nil || len(document.Content) == 0 {
		return nil, fault.New(fault.Conflict, "The skill's manifest cannot be edited for you. Publish the change by hand.")
	}
	changed, old := []field{at(version, "version")}, before.fields()
	for i, f := range c.fields() {
		if !sameJSON(f.value, old[i].value) {
			changed = append(changed, f)
		}
	}
	spec, err := write(document.Content[0], changed)
	next := maps.Clone(files)
	delete(next, skills[0].Source)
	next["skill.yaml"] = spec
	return next, err
}

func sameJSON(a, b any) bool {
	decoded := func(v any) any {
		encoded, _ := json.Marshal(v) // Both came from JSON.
		v, _ = schema.Decode(encoded)
		return v
	}
	return reflect.DeepEqual(decoded(a), decoded(b))
}

func write(root *yaml.Node, fields []field) ([]byte, error) {
	for _, f := range fields {
		var value *yaml.Node
		if !reflect.ValueOf(f.value).IsZero() {
			encoded, err := json.Marshal(f.value)
			if err == nil {
				_, err = schema.Decode(encoded)
			}
			if err != nil {
				return nil, fault.New(fault.InvalidSkill, "Its %s %v.", f.path[0], err)
			}
			decoder := json.NewDecoder(bytes.NewReader(encoded))
			decoder.UseNumber()
			value = nodeOf(decoder)
		}
		set(root, f.path, value)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

// set removes the key if value is nil.
func set(mapping *yaml.Node, path []string, value *yaml.Node) {
	i := 0
	for i < len(mapping.Content) && mapping.Content[i].Value != path[0] {
		i += 2
	}
	if i == len(mapping.Content) {
		if value == nil {
			return
		}
		key := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: path[0]}
		if !plainKey.MatchString(key.Value) {
			key.Style = yaml.DoubleQuotedStyle
		}
		mapping.Content = append(mapping.Content, key, &yaml.Node{Kind: yaml.MappingNode})
	}
	switch {
	case len(path) > 1:
		set(mapping.Content[i+1], path[1:], value)
	case value == nil:
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	default:
		mapping.Content[i+1] = value
	}
}

// nodeOf reads JSON that is known to be valid, keeping its order and its numbers' digits.
func nodeOf(decoder *json.Decoder) *yaml.Node {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			if item := nodeOf(decoder); token == '{' {
				set(node, []string{item.Value}, nodeOf(decoder))
			} else {
				node.Content = append(node.Content, item)
			}
		}
		_, _ = decoder.Token()
		return node
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: token}
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
}
