package openapi

// shape is what a schema says of an object's properties, gathered through $ref and allOf.
type shape struct {
	properties *object
	// hidden holds the properties that never travel in this direction.
	required, hidden map[string]bool
	others           any
	// intricate means that it says more than can be said of each property alone.
	intricate bool
}

func (c *conversion) shapeOf(schema any) *shape {
	s := &shape{properties: objectOf(), required: map[string]bool{}, hidden: map[string]bool{}}
	seen := map[*object]bool{}
	for queue := []any{schema}; len(queue) > 0 && c.step(); queue = queue[1:] {
		part := asObject(queue[0])
		if part == nil || seen[part] {
			continue
		}
		seen[part] = true
		if part.has("$ref") {
			target, err := c.doc.lookUp(part.text("$ref"))
			queue, s.intricate = append(queue, target), s.intricate || err != nil
		}
		queue = append(queue, part.list("allOf")...)
		c.gather(s, part)
	}
	return s
}

func (c *conversion) gather(s *shape, part *object) {
	s.intricate = s.intricate || part.has("type") && typeOf(part.text("type")) != "object" || part.has("oneOf", "anyOf", "not", "if", "enum", "const",
		"minProperties", "maxProperties", "patternProperties", "propertyNames", "dependentRequired", "dependentSchemas")
	for _, keyword := range []string{"additionalProperties", "unevaluatedProperties"} {
		if s.others == nil {
			s.others = part.get(keyword)
		}
	}
	c.doc.spend(stepWork * len(part.list("required")))
	for _, name := range part.list("required") {
		s.required[scalar(name)] = true
	}
	properties := part.child("properties")
	for _, name := range properties.names() {
		schema := properties.get(name)
		if c.step() && c.hides(schema) {
			s.hidden[name] = true
		}
		if earlier := s.properties.get(name); earlier != nil {
			schema = objectOf("allOf", []any{earlier, schema})
		}
		s.properties.put(name, schema)
	}
}

// hides reports whether a property is readOnly in an input, or writeOnly in an output.
func (c *conversion) hides(schema any) bool {
	resolved, _ := c.doc.resolve(schema) // a reference that fails is reported when it is converted
	if parts := resolved.list("allOf"); len(parts) == 1 && !resolved.has(c.hiddenBy) {
		resolved, _ = c.doc.resolve(parts[0])
	}
	return resolved.flag(c.hiddenBy) || asObject(schema).flag(c.hiddenBy)
}

// spreads reports whether the properties can stand beside the parameters and mean the same.
func (s *shape) spreads() bool {
	for name := range s.required {
		if !s.properties.has(name) {
			return false
		}
	}
	for _, name := range s.properties.names() {
		if len(name) > 64 || name == "" || notProperty.MatchString(name) {
			return false
		}
	}
	return !s.intricate && len(s.properties.names()) > 0
}
