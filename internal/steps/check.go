package steps

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillyard/internal/manifest"
	"skillyard/internal/schema"
)

// Versions gives the versions that a step's skill may turn out to be, or none if they are not known.
type Versions map[string][]*manifest.Manifest

// Check finds the references that can never hold, and warns of fields that no schema lists.
func (p *Plan) Check(versions Versions) []Problem {
	c := checker{compiler: compiler{Plan: p}, input: outlineOf(p.manifest.InputSchema), results: map[string][]outline{}}
	for i, step := range p.Steps {
		var takes []outline
		for _, m := range versions[step.Skill] {
			takes, c.results[step.ID] = append(takes, outlineOf(m.InputSchema)), append(c.results[step.ID], outlineOf(m.OutputSchema))
		}
		if step.Asks() {
			c.results[step.ID] = []outline{outlineOf(json.RawMessage(approvedSchema))}
		}
		c.fits(step.Input, fmt.Sprintf("/steps/%d/input", i), "The input of "+step.Skill, takes)
	}
	c.fits(p.manifest.Output, "/output", "The output", []outline{outlineOf(p.manifest.OutputSchema)})
	for _, e := range p.expressions {
		for _, r := range e.references() {
			c.reference(e, r)
		}
	}
	return slices.Compact(c.problems)
}

type checker struct {
	compiler
	input   outline
	results map[string][]outline
}

func (c *checker) reference(e *expression, r reference) {
	if r.path[0] == "input" {
		c.field(e.pointer, "The input", r.path[1:r.needed], []outline{c.input})
		return
	}
	if len(r.path) == 1 {
		return
	}
	id := r.path[1]
	var ids []string
	for _, step := range c.Steps {
		ids = append(ids, step.ID)
	}
	switch i := slices.Index(ids, id); {
	case i < 0:
		c.refuse(e.pointer, fmt.Sprintf("%s names the step %q, and there is none.", e, id), fmt.Sprintf("The nearest is %q.", manifest.Nearest(id, ids)))
	case i >= e.earlier:
		c.refuse(e.pointer, fmt.Sprintf("%s names the step %q, which has not run by then.", e, id), "Name an earlier step, or change their order.")
	case r.needed > 2:
		c.field(e.pointer, fmt.Sprintf("The result of the step %q", id), r.path[2:r.needed], c.results[id])
	}
}

// field reports a path that is in doubt under every one of the schemas.
func (c *checker) field(pointer, subject string, path []string, schemas []outline) {
	if len(schemas) == 0 {
		return
	}
	least, at, known := schemas[0].follow(path)
	for _, other := range schemas[1:] {
		v, _, _ := other.follow(path)
		least = min(least, v)
	}
	if least == possible {
		return
	}
	name, fix := strings.Join(path[:at+1], "."), "Correct the name, or the schema."
	if len(known) > 0 {
		fix = fmt.Sprintf("The nearest field is %q.", manifest.Nearest(path[at], known))
	}
	if least == ruledOut {
		c.refuse(pointer, fmt.Sprintf("%s cannot have %q: its schema rules that out.", subject, name), fix)
		return
	}
	c.problems = append(c.problems, Problem{manifest.Warning, pointer, fmt.Sprintf("%s may not have %q: its schema does not list it.", subject, name), fix})
}

// fits compares the keys of a mapping with the schemas of where it goes.
func (c *checker) fits(mapping json.RawMessage, pointer, subject string, schemas []outline) {
	var given map[string]json.RawMessage
	if json.Unmarshal(mapping, &given) != nil || len(schemas) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		c.field(schema.Child(pointer, name), subject, []string{name}, schemas)
	}
	required, _ := schemas[0]["required"].([]any)
	for _, field := range required {
		name, _ := field.(string)
		if given[name] == nil && !slices.ContainsFunc(schemas, func(o outline) bool { return !o.needs(name) }) {
			c.refuse(pointer, fmt.Sprintf("%s needs %q.", subject, name), "Add it.")
		}
	}
}
