package schema

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// baseURL only gives relative references something to resolve against. Nothing is ever fetched.
const baseURL = "https://schema.invalid/root.json"

// checker is one compiled copy of a schema, used by one goroutine at a time.
type checker struct {
	source *source
	root   *jsonschema.Schema
	// parts holds every subschema, by the library's location for it.
	parts  map[string]*part
	budget budget
}

func newChecker(src *source) (c *checker, err error) {
	defer func() {
		if recover() != nil {
			c, err = nil, &Error{Reason: "A keyword of the schema has a value of the wrong kind.", Fix: fixKeyword}
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft2020
	compiler.LoadURL = func(url string) (io.ReadCloser, error) { return nil, outsideError(url) }
	c = &checker{source: src, parts: map[string]*part{}}
	if err = compiler.AddResource(baseURL, bytes.NewReader(src.encoded)); err == nil {
		c.root, err = compiler.Compile(baseURL)
	}
	if err != nil {
		return nil, src.explain(err)
	}
	if err := c.adopt(c.root); err != nil {
		return nil, err
	}
	for _, pointer := range src.anchors {
		location := baseURL + "#"
		for _, token := range Tokens(pointer) {
			location += "/" + urlToken(token)
		}
		// One that does not compile is not a subschema, so no check can reach it.
		if anchored, err := compiler.Compile(location); err == nil {
			if err := c.adopt(anchored); err != nil {
				return nil, err
			}
		}
	}
	return c, c.refuseLoops()
}

// adopt gives s and everything under it a part.
func (c *checker) adopt(s *jsonschema.Schema) error {
	if s == nil || isBuiltIn(s.Location) { // the drafts' own schemas are shared by the whole process
		return nil
	}
	if _, done := s.Extensions[partName]; done {
		return nil
	}
	children := slices.Concat(sameValue(s), innerValues(s))
	p, err := takeOver(c, s)
	if err != nil {
		return err
	}
	c.parts[s.Location] = p
	for _, child := range children {
		if err := c.adopt(child); err != nil {
			return err
		}
	}
	return nil
}

// refuseLoops finds a subschema that applies itself to the same value, which could never finish.
func (c *checker) refuseLoops() error {
	finished := map[*jsonschema.Schema]bool{}
	var visit func(s *jsonschema.Schema) error
	visit = func(s *jsonschema.Schema) error {
		done, seen := finished[s]
		switch {
		case s == nil || done:
			return nil
		case seen:
			return loopError(fragment(s.Location))
		}
		finished[s] = false
		for _, next := range sameValue(s) {
			if err := visit(next); err != nil {
				return err
			}
		}
		finished[s] = true
		return nil
	}
	for _, p := range c.sortedParts() {
		if err := visit(p.schema); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) sortedParts() []*part {
	return slices.SortedFunc(maps.Values(c.parts), func(a, b *part) int {
		return strings.Compare(a.schema.Location, b.schema.Location)
	})
}

// sameValue lists the subschemas that apply to the very value that s does. Some may be nil.
func sameValue(s *jsonschema.Schema) []*jsonschema.Schema {
	subs := slices.Concat(
		[]*jsonschema.Schema{s.Ref, s.RecursiveRef, s.DynamicRef, s.Not, s.If, s.Then, s.Else},
		s.AllOf, s.AnyOf, s.OneOf, slices.Collect(maps.Values(s.DependentSchemas)))
	for _, dependency := range s.Dependencies {
		subs = append(subs, asSchema(dependency))
	}
	return subs
}

// innerValues lists the subschemas for a value's properties and items. Some may be nil.
func innerValues(s *jsonschema.Schema) []*jsonschema.Schema {
	tuple, _ := s.Items.([]*jsonschema.Schema)
	return slices.Concat(
		[]*jsonschema.Schema{
			s.PropertyNames, asSchema(s.AdditionalProperties), s.UnevaluatedProperties,
			asSchema(s.Items), asSchema(s.AdditionalItems), s.Items2020, s.Contains, s.UnevaluatedItems,
		},
		tuple, s.PrefixItems, slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)))
}

func asSchema(v any) *jsonschema.Schema {
	s, _ := v.(*jsonschema.Schema)
	return s
}
