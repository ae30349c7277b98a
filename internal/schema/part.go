package schema

import (
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

const (
	partName = "skillyard"
	// ownKeyword marks an error whose message is already ours.
	ownKeyword = "own"
	// A long string costs a step for this many bytes.
	bytesPerStep = 1 << 16
)

// part extends one compiled subschema. It charges the budget, and takes over the keywords for which
// the library has the wrong regular expressions or would collect an error for each of a million items.
type part struct {
	checker *checker
	schema  *jsonschema.Schema

	pattern   *pattern
	patterned []patternedProperty
	// additional is the schema for properties not otherwise named; closed forbids them.
	additional *jsonschema.Schema
	closed     bool
	items      *jsonschema.Schema

	defaults *defaults
}

type patternedProperty struct {
	pattern *pattern
	schema  *jsonschema.Schema
}

func takeOver(c *checker, s *jsonschema.Schema) (*part, error) {
	p := &part{checker: c, schema: s, additional: asSchema(s.AdditionalProperties), items: s.Items2020}
	if s.Pattern != nil {
		var err error
		if p.pattern, err = compilePattern(s.Pattern.String(), fragment(s.Location)+"/pattern"); err != nil {
			return nil, err
		}
	}
	for key, sub := range s.PatternProperties {
		compiled, err := compilePattern(key.String(), fragment(s.Location)+"/patternProperties")
		if err != nil {
			return nil, err
		}
		p.patterned = append(p.patterned, patternedProperty{compiled, sub})
	}
	if allowed, ok := s.AdditionalProperties.(bool); ok && allowed {
		p.additional = &jsonschema.Schema{Always: &allowed}
	} else {
		p.closed = ok
	}
	if all := asSchema(s.Items); all != nil {
		p.items, s.Items = all, nil
	}
	s.Pattern, s.PatternProperties, s.AdditionalProperties, s.Items2020 = nil, nil, nil, nil
	s.Extensions = map[string]jsonschema.ExtSchema{partName: p}
	return p, nil
}

func partOf(s *jsonschema.Schema) *part {
	if s == nil {
		return nil
	}
	p, _ := s.Extensions[partName].(*part)
	return p
}

// Validate is called by the library after its own keywords.
func (p *part) Validate(ctx jsonschema.ValidationContext, v any) error {
	var failures []error
	steps := 1
	switch v := v.(type) {
	case string:
		steps += len(v) / bytesPerStep
		if p.pattern != nil && !p.pattern.matches(v, &p.checker.budget) {
			failures = append(failures, ctx.Error(ownKeyword, "must match the pattern %s", p.pattern))
		}
	case []any:
		steps += len(v)
		failures = p.validateItems(ctx, v)
	case map[string]any:
		steps += len(v)
		failures = p.validateProperties(ctx, v)
	}
	p.checker.budget.spend(steps)
	if p.schema.Enum != nil && len(p.schema.Enum) == 0 {
		failures = append(failures, ctx.Error(ownKeyword, "is not allowed"))
	}
	if len(failures) == 0 {
		return nil
	}
	return jsonschema.ValidationError{}.Group(ctx.Error("", ""), failures...)
}

func (p *part) validateItems(ctx jsonschema.ValidationContext, items []any) (failures []error) {
	if p.items == nil {
		return nil
	}
	for i := len(p.schema.PrefixItems); i < len(items) && len(failures) < maxDetails; i++ {
		ctx.EvaluatedItem(i)
		if err := ctx.Validate(p.items, "items", items[i], strconv.Itoa(i)); err != nil {
			failures = append(failures, err)
		}
	}
	return failures
}

func (p *part) validateProperties(ctx jsonschema.ValidationContext, properties map[string]any) (failures []error) {
	if p.additional == nil && !p.closed && p.patterned == nil {
		return nil
	}
	for name, value := range properties {
		if len(failures) >= maxDetails {
			break
		}
		// An empty token would mean "the same value" to the library.
		token := urlToken(name)
		if token == "" {
			token = emptyName
		}
		subs, known := p.schemasFor(name)
		if !known && p.closed {
			unknown := ctx.Error(ownKeyword, "%s", unknownField(p.schema))
			unknown.InstanceLocation += "/" + token
			failures = append(failures, unknown)
		}
		for _, sub := range subs {
			ctx.EvaluatedProp(name)
			if err := ctx.Validate(sub, "additionalProperties", value, token); err != nil {
				failures = append(failures, err)
			}
		}
	}
	return failures
}

// schemasFor gives the schemas, besides the one under "properties", that a property must fit.
func (p *part) schemasFor(name string) (subs []*jsonschema.Schema, known bool) {
	for _, candidate := range p.patterned {
		if candidate.pattern.matches(name, &p.checker.budget) {
			subs = append(subs, candidate.schema)
		}
	}
	known = subs != nil || p.schema.Properties[name] != nil
	if !known && p.additional != nil {
		subs = append(subs, p.additional)
	}
	return subs, known
}
