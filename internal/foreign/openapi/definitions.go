package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// converter writes the document's schemas as JSON Schema 2020-12, for inputs or for outputs.
// It converts each one that is referred to once, however many operations reach it.
type converter struct {
	doc *document
	// hiddenBy is the keyword of a property that does not travel in this direction.
	hiddenBy    string
	definitions map[string]*definition
	names       map[string]bool
	// verdicts remembers whether each finished schema compiles, since operations often share one.
	verdicts map[string]error
}

// definition is one entry of $defs. It has no conversion until an operation reaches it.
type definition struct {
	*conversion
	ref, name string
	json      json.RawMessage
}

// conversion is what converting one schema came across.
type conversion struct {
	*converter
	reaches []*definition
	notes   []string
	depth   int
	err     error
}

func newConverter(d *document, hiddenBy string) *converter {
	return &converter{doc: d, hiddenBy: hiddenBy, definitions: map[string]*definition{}, names: map[string]bool{}, verdicts: map[string]error{}}
}

func (c *converter) begin() *conversion { return &conversion{converter: c} }

func (c *converter) isInput() bool { return c == c.doc.input }

func (c *conversion) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *conversion) step() bool {
	if !c.doc.spend(stepWork) {
		c.fail(errTooMuch)
	}
	return c.err == nil
}

// refer gives the place in $defs of what a reference points at.
func (c *conversion) refer(ref string) string {
	d := c.definitions[ref]
	if d == nil {
		base := cmp.Or(notProperty.ReplaceAllString(text.Clip(path.Base(ref), 100), "_"), "schema")
		d = &definition{ref: ref, name: base}
		for n := 2; c.names[d.name] && c.step(); n++ {
			d.name = base + "_" + strconv.Itoa(n)
		}
		c.definitions[ref], c.names[d.name] = d, true
	}
	c.reaches = append(c.reaches, d)
	return "#/$defs/" + d.name
}

// finish writes a converted schema with the definitions that it reaches, and checks that it compiles.
func (c *conversion) finish(root *object, what string, limit int, note func(string, ...any)) (json.RawMessage, error) {
	defs, size := objectOf(), 0
	for i := 0; i < len(c.reaches) && size <= limit && c.step(); i++ {
		d := c.reaches[i]
		if defs.has(d.name) {
			continue
		}
		if d.conversion == nil {
			d.conversion = c.begin()
			target, err := c.doc.lookUp(d.ref)
			d.fail(err)
			d.json = encode(nil, d.convert(target), limit)
		}
		defs.put(d.name, d.json)
		c.fail(d.err)
		c.reaches, c.notes, size = append(c.reaches, d.reaches...), append(c.notes, d.notes...), size+len(d.json)
	}
	if c.err != nil {
		return nil, c.err
	}
	if root = root.without(); len(defs.order) > 0 {
		root.put("$defs", defs)
	}
	raw := encode(nil, root, limit)
	switch {
	case !c.doc.spend(len(raw)):
		return nil, errTooMuch
	case len(raw) > limit:
		return nil, fmt.Errorf("its %s schema is larger than %d KiB", what, limit>>10)
	}
	verdict, known := c.verdicts[string(raw)]
	if !known {
		_, verdict = schema.Compile(raw)
		c.verdicts[string(raw)] = verdict
	}
	if problem, wrong := errors.AsType[*schema.Error](verdict); wrong {
		return nil, fmt.Errorf("its %s schema is not valid at %s. %s", what, quote(cmp.Or(problem.Pointer, "/")), strings.TrimSuffix(problem.Reason, "."))
	}
	for _, sentence := range c.notes {
		note("%s", sentence)
	}
	return raw, nil
}

// opened replaces a bare reference by its target, so that the top of a schema says what it is.
func (c *conversion) opened(v any) *object {
	o := asObject(v)
	if len(o.names()) == 1 {
		resolved, err := c.doc.resolve(o)
		c.fail(err)
		return resolved
	}
	return o
}
