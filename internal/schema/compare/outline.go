package compare

import (
	"maps"
	"slices"

	"skillyard/internal/schema"
)

var (
	wordingKeywords = []string{"title", "description", "examples", "$comment"}
	// declaringKeywords lead to the subschemas in which an author lists a value's fields.
	declaringKeywords = []string{"$ref", "allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies"}
	unnamedKeywords   = []string{"prefixItems", "items", "additionalItems", "patternProperties", "additionalProperties"}
)

// field is one place in a value, with the subschemas that describe it in each version.
type field struct {
	path          string
	before, after nodes
	required      bool
}

// outline reports what is not a matter of which values pass: the fields declared, defaults and wording.
func (c *comparison) outline(before, after *node) {
	seen := map[[2]string]bool{}
	for queue := []field{{before: nodes{before}, after: nodes{after}}}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		key := [2]string{f.before.key(), f.after.key()}
		if len(f.before) == 0 || len(f.after) == 0 || seen[key] {
			continue
		}
		seen[key] = true
		c.budget.spend(len(f.path) / 16)
		f.before, f.after = f.before.with(&c.budget, declaringKeywords...), f.after.with(&c.budget, declaringKeywords...)
		c.annotations(f)
		queue = append(queue, c.fields(f)...)
		queue = append(queue, field{path: f.path + "/*", before: f.before.subs(unnamedKeywords...), after: f.after.subs(unnamedKeywords...)})
	}
}

// fields reports the fields that were added or removed, and returns those that stay.
func (c *comparison) fields(parent field) (kept []field) {
	before, after := parent.before.byName(&c.budget), parent.after.byName(&c.budget)
	for _, name := range sortedKeys(before) {
		path := schema.Child(parent.path, name)
		c.budget.spend(len(parent.after) + len(path)/16)
		if after[name] != nil {
			kept = append(kept, field{path, before[name], after[name], parent.after.require(name)})
			continue
		}
		c.add(Major, path, parent.after[0].pointer, "was removed")
		if len(c.removed) < maxChanges {
			c.removed = append(c.removed, path)
		}
	}
	for _, name := range sortedKeys(after) {
		if before[name] == nil {
			c.add(Minor, schema.Child(parent.path, name), after[name][0].pointer, "is new")
		}
	}
	return kept
}

func (c *comparison) annotations(f field) {
	pointer := f.after[0].pointer
	for _, keyword := range wordingKeywords {
		if !maps.Equal(c.written(f.before, keyword), c.written(f.after, keyword)) {
			c.add(Patch, f.path, pointer, "has a change to its "+keyword)
		}
	}
	before, after := c.written(f.before, "default"), c.written(f.after, "default")
	switch {
	case slices.Equal(sortedKeys(before), sortedKeys(after)):
	case len(after) > 0:
		c.add(Minor, f.path, pointer, "now defaults to "+after[sortedKeys(after)[0]])
	case f.required && c.side == Input:
		// The gateway fills in defaults first, so until now a caller could leave the field out.
		c.add(Major, f.path, pointer, "is required and no longer has a default")
	default:
		c.add(Minor, f.path, pointer, "no longer has a default")
	}
}

// written gathers the values that the nodes give an annotation, by their canonical form.
func (c *comparison) written(ns nodes, keyword string) map[string]string {
	values := map[string]string{}
	for _, n := range ns {
		if value, ok := n.written[keyword]; ok {
			c.budget.spend(weight(value))
			values[canonical(value)] = show(value)
		}
	}
	return values
}

// weight is the cost of reading a value through.
func weight(value any) int {
	total := 1
	switch value := value.(type) {
	case string:
		total += len(value) / 32
	case []any:
		for _, item := range value {
			total += weight(item)
		}
	case map[string]any:
		for name, inner := range value {
			total += weight(name) + weight(inner)
		}
	default:
		total += 4
	}
	return total
}
