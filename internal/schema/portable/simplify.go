package portable

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/schema"
)

// Past these, a part of the schema becomes "anything". References can otherwise multiply it without end.
const (
	maxDepth     = 16
	maxReadBytes = 1 << 20
)

var (
	annotations = []string{"title", "description"}
	// Every validator reads these alike.
	plain  = []string{"type", "const", "required", "uniqueItems"}
	bounds = []string{
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength",
		"minItems", "maxItems", "minProperties", "maxProperties",
	}
	// These help a model to write input, but validators disagree on them.
	guidance = []string{"default", "examples", "format", "pattern", "multipleOf"}
)

// simplifier only ever drops a demand, so what fitted the original fits the result.
type simplifier struct {
	keepGuidance bool
	// following holds the references being written out, to stop where a schema contains itself.
	following []string
	bytesRead int
}

func simplify(raw json.RawMessage, keepGuidance bool) object {
	s := simplifier{keepGuidance: keepGuidance, bytesRead: -len(raw)}
	return s.schema(raw, raw, 0)
}

func (s *simplifier) schema(raw, root json.RawMessage, depth int) (out object) {
	if s.bytesRead += len(raw); depth > maxDepth || s.bytesRead > maxReadBytes {
		return nil
	}
	in := readObject(raw)
	if id := read[string](in.get("$id")); id != "" && id[0] != '#' {
		root = raw
	}
	ref := read[string](in.get("$ref"))
	if ref != "" && !slices.Contains(s.following, ref) {
		s.following = append(s.following, ref)
		out = s.schema(s.resolve(ref, root), root, depth)
		s.following = s.following[:len(s.following)-1]
	}
	for _, m := range in {
		switch {
		case slices.Contains(annotations, m.name), s.keepGuidance && slices.Contains(guidance, m.name):
			out.set(m.name, m.value)
		case ref != "": // Older drafts ignore what stands beside a reference.
		case m.name == "oneOf" || m.name == "anyOf":
			out.set("anyOf", s.each(m.value, root, depth))
		default:
			if value := s.keyword(m, in, root, depth); value != nil {
				out.set(m.name, value)
			}
		}
	}
	if read[string](out.get("type")) == "array" && out.get("items") == nil {
		out.set("items", object{}.json()) // Some model APIs insist on it.
	}
	return out
}

// keyword returns the simplified value of one of in's keywords, or nil to drop it.
func (s *simplifier) keyword(m member, in object, root json.RawMessage, depth int) json.RawMessage {
	switch {
	case slices.Contains(plain, m.name),
		slices.Contains(bounds, m.name) && read[json.Number](m.value) != "",
		m.name == "enum" && len(read[[]json.RawMessage](m.value)) > 0:
		return m.value
	case m.name == "allOf":
		return s.each(m.value, root, depth)
	case m.name == "properties":
		properties := readObject(m.value)
		for i, p := range properties {
			properties[i].value = s.schema(p.value, root, depth+1).json()
		}
		return properties.json()
	case m.name == "additionalProperties" && in.get("patternProperties") == nil:
		if bytes.Equal(m.value, []byte("false")) {
			return m.value
		}
		return s.schema(m.value, root, depth+1).json()
	case m.name == "items" && in.get("prefixItems") == nil:
		return s.schema(m.value, root, depth+1).json()
	}
	return nil
}

func (s *simplifier) each(list, root json.RawMessage, depth int) json.RawMessage {
	branches := read[[]json.RawMessage](list)
	for i, branch := range branches {
		branches[i] = s.schema(branch, root, depth+1).json()
	}
	return encode(branches)
}

// resolve follows a pointer into the schema. Any other reference gives nil, which reads as "anything".
func (s *simplifier) resolve(ref string, at json.RawMessage) json.RawMessage {
	pointer, err := url.PathUnescape(ref)
	if err != nil || !strings.HasPrefix(pointer, "#/") {
		return nil
	}
	s.bytesRead += len(at) / 16
	for _, token := range schema.Tokens(pointer[1:]) {
		items := read[[]json.RawMessage](at)
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(items) {
			at = items[i]
		} else {
			at = readObject(at).get(token)
		}
	}
	return at
}
