package openapi

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/schema"
	"skillyard/internal/text"
)

const (
	maxSchemaText = 2000
	maxShownValue = 1000
	maxInlineEnum = 50
)

var (
	jsonTypes = []string{"string", "number", "integer", "boolean", "object", "array", "null"}
	number    = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	// nesting lists the keywords that hold other schemas.
	nesting = []string{
		"$ref", "properties", "patternProperties", "dependentSchemas", "allOf", "anyOf", "oneOf", "prefixItems", "items", "not", "if", "then", "else",
		"additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames", "contains",
	}
	// The admission gate takes a made-up password or token for a real one.
	credentialLike = regexp.MustCompile(`(?i)passw|secret|token|(api|access|private|app)[ _-]?key|bearer |basic |eyJ|[\w+/=-]{40}|\b(sk|rk)[-_]|AKIA|://[^/ ]+@`)
)

func (c *conversion) convert(v any) any { return c.convertPart(v, nil) }

// convertPart keeps only the keywords that JSON Schema knows. hidden names the properties that the
// schema around an allOf leaves out.
func (c *conversion) convertPart(v any, hidden map[string]bool) any {
	if allows, isBool := v.(bool); isBool {
		return allows
	}
	in, out := c.inlined(asObject(v)), objectOf()
	if c.depth++; c.depth > schema.MaxDepth {
		c.fail(fmt.Errorf("its schema is nested more than %d levels deep", schema.MaxDepth))
	}
	defer func() { c.depth-- }()
	if in.has("properties", "required", "allOf") {
		own := c.shapeOf(in).hidden
		maps.Copy(own, hidden)
		hidden = own
	}
	for _, keyword := range in.names() {
		if !c.step() {
			return out
		}
		c.doc.spend(len(in.list(keyword)))
		if value := c.keyword(in, keyword, hidden); value != nil || keyword == "const" {
			out.put(c.renamed(in, keyword), value)
		}
	}
	c.annotate(in, out)
	for _, bound := range [][2]string{{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}} {
		if in.get(bound[1]) == true && out.has(bound[0]) {
			out.put(bound[1], out.get(bound[0]))
			out = out.without(bound[0])
		}
	}
	if in.flag("nullable") {
		return orNull(out)
	}
	return out
}

// inlined writes out a reference to a short, simple schema, which reads better in place.
func (c *conversion) inlined(in *object) *object {
	if !in.has("$ref") {
		return in
	}
	target, err := c.doc.resolve(in)
	if c.fail(err); err != nil || target == nil || target.has(nesting...) || len(target.list("enum")) > maxInlineEnum {
		return in
	}
	return target
}

func (c *conversion) renamed(in *object, keyword string) string {
	switch {
	case keyword == "items" && in.list(keyword) != nil:
		return "prefixItems"
	// A discriminator, or the service's own knowledge, tells apart forms that overlap.
	case keyword == "oneOf" && !in.has("anyOf") && (in.has("discriminator") || !c.isInput()):
		return "anyOf"
	}
	return keyword
}

// keyword gives nil for what is left out, which includes a value of the wrong type.
func (c *conversion) keyword(in *object, keyword string, hidden map[string]bool) any {
	value := in.get(keyword)
	switch keyword {
	case "$ref":
		return c.refer(in.text(keyword))
	case "type":
		return typeOf(value)
	case "properties", "patternProperties", "dependentSchemas":
		return c.named(keyword, asObject(value), hidden)
	case "required":
		return requiredOf(in.list(keyword), hidden)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return c.listed(in, keyword, hidden)
	case "additionalProperties", "unevaluatedProperties":
		// A service that has gained a field since its document was written still answers honestly.
		if value == false && !c.isInput() {
			return nil
		}
		return c.convert(value)
	case "items", "not", "if", "then", "else", "unevaluatedItems", "propertyNames", "contains":
		if in.list(keyword) != nil && keyword == "items" {
			return c.listed(in, keyword, nil)
		}
		return c.convert(value)
	case "pattern":
		if c.compiles(scalar(value)) {
			return scalar(value)
		}
	case "enum":
		return enumOf(in)
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength",
		"minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains":
		if digits := in.text(keyword); number.MatchString(digits) {
			return json.Number(digits)
		}
	case "uniqueItems", "deprecated", "writeOnly", schema.SensitiveKeyword:
		if in.flag(keyword) {
			return true
		}
	case "title", "description", "format", "contentEncoding", "contentMediaType":
		if words := in.text(keyword); words != "" {
			return text.Clip(words, maxSchemaText)
		}
	case "const", "dependentRequired":
		return value
	}
	return nil
}

func (c *conversion) named(keyword string, schemas *object, hidden map[string]bool) any {
	out := objectOf()
	for _, name := range schemas.names() {
		if keyword == "properties" && hidden[name] || keyword == "patternProperties" && !c.compiles(name) {
			continue
		}
		out.put(name, c.property(name, schemas.get(name)))
	}
	return out
}

func (c *conversion) property(name string, v any) any {
	converted := c.convert(v)
	if o := asObject(converted); o.has("examples") && credentialLike.MatchString(name) {
		return o.without("examples")
	}
	return converted
}

func (c *conversion) listed(in *object, keyword string, hidden map[string]bool) any {
	var out []any
	for _, part := range in.list(keyword) {
		switch o := asObject(part); {
		case keyword == "allOf":
			part = c.asParent(part, in)
		// By the letter this allows anything, but generators write it to mean null.
		case c.isInput() && len(o.names()) == 1 && o.flag("nullable"):
			part = objectOf("type", "null")
		}
		out = append(out, c.convertPart(part, hidden))
	}
	if out == nil {
		return nil
	}
	return out
}

// asParent cuts the loop of a schema that extends a parent whose oneOf lists that very schema.
func (c *conversion) asParent(part any, child *object) any {
	if !asObject(part).has("$ref") {
		return part
	}
	parent, _ := c.doc.resolve(part)
	for _, keyword := range []string{"oneOf", "anyOf"} {
		for _, form := range parent.list(keyword) {
			if resolved, _ := c.doc.resolve(form); c.step() && resolved == child && !parent.has("allOf") {
				return parent.without(keyword)
			}
		}
	}
	return part
}

// annotate adds what helps an agent to write an input. A default is only told of: the gateway would
// fill it in, and a PATCH would then reset the fields that the caller left alone.
func (c *conversion) annotate(in, out *object) {
	if !c.isInput() {
		return
	}
	say := func(sentence string) { out.put("description", strings.TrimSpace(out.text("description")+" "+sentence)) }
	if isFile(in) {
		out.put("type", "string")
		out.put("contentEncoding", "base64")
		say("Give the file's content in base64.")
	}
	if shown := encode(nil, in.get("default"), maxShownValue); in.has("default") && len(shown) <= maxShownValue {
		say("Default: " + string(shown) + ".")
	}
	examples := in.list("examples")
	if in.has("example") {
		examples = []any{in.get("example")}
	}
	if len(examples) > 0 {
		if shown := encode(nil, examples, maxShownValue); len(shown) <= maxShownValue && !credentialLike.Match(shown) {
			out.put("examples", examples)
		}
	}
}

func (c *conversion) compiles(pattern string) bool {
	fine, known := c.doc.patterns[pattern]
	if !known {
		_, err := schema.Compile(encode(nil, objectOf("pattern", pattern), MaxBytes))
		fine = err == nil
		c.doc.patterns[pattern] = fine
	}
	if !fine {
		c.notes = append(c.notes, "The pattern "+quote(pattern)+" is not a JavaScript regular expression, so it is not checked.")
	}
	return fine
}

func typeOf(value any) any {
	if one := strings.ToLower(scalar(value)); slices.Contains(jsonTypes, one) {
		return one
	}
	listed, _ := value.([]any)
	var types []any
	for _, t := range listed {
		if t == nil {
			t = "null" // written without quotes in YAML
		}
		if slices.Contains(jsonTypes, scalar(t)) && !slices.Contains(types, t) {
			types = append(types, t)
		}
	}
	if types == nil {
		return nil
	}
	return types
}

func requiredOf(names []any, hidden map[string]bool) any {
	var required []any
	seen := map[string]bool{}
	for _, written := range names {
		if name := scalar(written); !hidden[name] && !seen[name] {
			required, seen[name] = append(required, name), true
		}
	}
	if required == nil {
		return nil
	}
	return required
}

// enumOf makes text again of the choices of a string that YAML read as numbers or booleans.
func enumOf(in *object) any {
	choices := slices.Clone(in.list("enum"))
	for i, choice := range choices {
		if in.text("type") == "string" && scalar(choice) != "" {
			choices[i] = scalar(choice)
		}
	}
	if len(choices) == 0 {
		return nil
	}
	return choices
}

// orNull is 3.0's nullable.
func orNull(s *object) *object {
	if s.has("$ref", "allOf", "anyOf", "oneOf", "not", "const") {
		either := objectOf("anyOf", []any{s.without("description"), objectOf("type", "null")})
		if s.has("description") {
			either.put("description", s.get("description"))
		}
		return either
	}
	if types := s.list("type"); types != nil {
		s.put("type", typeOf(append(types, "null")))
	} else if s.has("type") {
		s.put("type", typeOf([]any{s.get("type"), "null"}))
	}
	if choices := s.list("enum"); choices != nil && !slices.Contains(choices, nil) {
		s.put("enum", append(choices, nil))
	}
	return s
}
