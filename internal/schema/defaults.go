package schema

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"skillyard/internal/fault"
)

// A copied value weighs more than a checked one, since it also takes memory.
const (
	stepsPerCopy       = 10
	copiedBytesPerStep = 16
)

// defaults is what one subschema fills in, worked out on first use.
type defaults struct {
	// always holds the subschema and all that it includes through "$ref" and "allOf".
	always []*part
	values map[string]any
}

// FillDefaults gives each missing property of v its default, in place, and reports whether it did.
// It follows "$ref", "allOf", properties and items, and the one alternative that v's type allows.
// On the way it respells 2.0 as 2 where an integer is wanted, since most languages would read a float.
func (s *Schema) FillDefaults(v any) (changed bool) {
	// If this is cut off, Validate still judges whatever was filled in.
	_ = s.borrow(v, func(c *checker) { c.fill(c.root, v, &changed) })
	return changed
}

// BadDefaults lists the defaults that break their own schema, which FillDefaults leaves out.
// Each path points into the schema.
func (s *Schema) BadDefaults() (bad []fault.Detail) {
	err := s.borrow(s.source.doc, func(c *checker) {
		for _, p := range c.sortedParts() {
			if v, ok := p.writtenDefault(); ok {
				if details := c.validate(p.schema, c.completed(p.schema, v)); details != nil {
					bad = append(bad, fault.Detail{Path: fragment(p.schema.Location) + "/default", Message: details[0].Message})
				}
			}
		}
	})
	if err != nil {
		bad = append(bad, fault.Detail{Message: "The defaults could not be checked: " + err.Error() + "."})
	}
	return bad
}

func (c *checker) fill(s *jsonschema.Schema, v any, changed *bool) {
	properties, isObject := v.(map[string]any)
	items, isArray := v.([]any)
	if partOf(s) == nil || !isObject && !isArray {
		return
	}
	d := c.defaultsOf(partOf(s))
	for _, p := range d.always {
		c.budget.spend(1 + len(properties) + len(items))
		for name, value := range properties {
			if whole, ok := asInteger(p.schema.Properties[name], value); ok {
				properties[name] = whole
			}
			c.fill(p.schema.Properties[name], value, changed)
			others, _ := p.schemasFor(name)
			for _, other := range others {
				c.fill(other, value, changed)
			}
		}
		for i, item := range items {
			if whole, ok := asInteger(p.itemSchema(i), item); ok {
				items[i] = whole
			}
			c.fill(p.itemSchema(i), item, changed)
		}
		c.fill(onlyAlternative(p.schema, typeOf(v)), v, changed)
	}
	for name, value := range d.values {
		if _, given := properties[name]; isObject && !given {
			properties[name], *changed = c.clone(value), true
		}
	}
}

func asInteger(s *jsonschema.Schema, v any) (json.Number, bool) {
	number, ok := v.(json.Number)
	if !ok || !strings.ContainsAny(string(number), ".eE") || !slices.ContainsFunc(partOf(s).included(nil), func(p *part) bool {
		return slices.Contains(p.schema.Types, "integer") && !slices.Contains(p.schema.Types, "number")
	}) {
		return "", false
	}
	exact, ok := new(big.Rat).SetString(string(number))
	if !ok || !exact.IsInt() {
		return "", false
	}
	return json.Number(exact.Num().String()), true
}

func (c *checker) defaultsOf(p *part) *defaults {
	if p.defaults != nil {
		return p.defaults
	}
	// Until the values are set, a default that contains its own schema finds none, which ends the recursion.
	p.defaults = &defaults{always: p.included(nil)}
	finished := false
	defer func() {
		if !finished {
			p.defaults = nil
		}
	}()
	schemas := map[string][]*jsonschema.Schema{}
	for _, included := range p.defaults.always {
		for name, property := range included.schema.Properties {
			schemas[name] = append(schemas[name], property)
		}
	}
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		if v, ok := c.soundDefault(schemas[name]); ok {
			values[name] = v
		}
	}
	p.defaults.values, finished = values, true
	return p.defaults
}

// soundDefault finds the first default among a property's schemas, if it fits them all.
func (c *checker) soundDefault(schemas []*jsonschema.Schema) (any, bool) {
	for _, s := range schemas {
		for _, p := range partOf(s).included(nil) {
			if v, ok := p.writtenDefault(); ok {
				v = c.completed(s, v)
				return v, !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return s.Validate(v) != nil })
			}
		}
	}
	return nil, false
}

// completed copies a default and fills in the defaults inside it.
func (c *checker) completed(s *jsonschema.Schema, v any) any {
	v = c.clone(v)
	c.fill(s, v, new(bool))
	return v
}

func (p *part) writtenDefault() (any, bool) {
	written, _ := lookup(p.checker.source.doc, fragment(p.schema.Location)).(map[string]any)
	v, ok := written["default"]
	return v, ok
}

func (p *part) included(found []*part) []*part {
	if p == nil || slices.Contains(found, p) {
		return found
	}
	p.checker.budget.spend(1)
	found = partOf(p.schema.Ref).included(append(found, p))
	for _, sub := range p.schema.AllOf {
		found = partOf(sub).included(found)
	}
	return found
}

func (p *part) itemSchema(i int) *jsonschema.Schema {
	tuple, rest := p.schema.PrefixItems, p.items
	if older, ok := p.schema.Items.([]*jsonschema.Schema); ok {
		tuple, rest = older, asSchema(p.schema.AdditionalItems)
	}
	if i < len(tuple) {
		return tuple[i]
	}
	return rest
}

// onlyAlternative is the branch of "anyOf" or "oneOf" that a value of this type must take, or nil.
func onlyAlternative(s *jsonschema.Schema, typeName string) *jsonschema.Schema {
	possible := slices.DeleteFunc(slices.Concat(s.AnyOf, s.OneOf), func(branch *jsonschema.Schema) bool {
		return slices.ContainsFunc(partOf(branch).included(nil), func(p *part) bool {
			return p.schema.Types != nil && !slices.Contains(p.schema.Types, typeName)
		})
	})
	if len(possible) != 1 {
		return nil
	}
	return possible[0]
}

func (c *checker) clone(v any) any {
	c.budget.spend(stepsPerCopy)
	switch v := v.(type) {
	case string:
		c.budget.spend(len(v) / copiedBytesPerStep)
	case map[string]any:
		copied := make(map[string]any, len(v))
		for name, value := range v {
			copied[name] = c.clone(value)
		}
		return copied
	case []any:
		copied := make([]any, len(v))
		for i, item := range v {
			copied[i] = c.clone(item)
		}
		return copied
	}
	return v
}
