package schema

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var notInComponentName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Components rewrites a schema in draft 2020-12 for an OpenAPI document's #/components/schemas: the
// schema under name, and each of its definitions under a name that starts with that.
func Components(raw json.RawMessage, name string) map[string]json.RawMessage {
	root, ok := readOutline(raw).root.(*object)
	if !ok {
		return map[string]json.RawMessage{name: raw}
	}
	targets := referenceTargets(root)
	eachSubschema(root, "", func(s *object, _ string) { modernise(s) })

	parts := &object{}
	parts.set(name, root)
	for _, keyword := range []string{"$defs", "definitions"} {
		for _, key := range root.child(keyword).names() {
			component := name + "_" + notInComponentName.ReplaceAllString(key, "_")
			if parts.get(component) != nil {
				component += "-" + strconv.Itoa(len(parts.keys))
			}
			parts.set(component, root.child(keyword).get(key))
		}
		root.remove(keyword)
	}
	places := map[*object]string{}
	for _, component := range parts.keys {
		eachSubschema(parts.get(component), "/components/schemas/"+component, func(s *object, pointer string) { places[s] = pointer })
	}
	for from, target := range targets {
		if to, ok := target.(*object); ok && places[to] != "" {
			from.set("$ref", "#"+(&url.URL{Fragment: places[to]}).EscapedFragment())
			continue
		}
		from.remove("$ref")
		if target == false {
			from.set("not", &object{})
		}
	}
	components := map[string]json.RawMessage{}
	for _, component := range parts.keys {
		components[component] = json.RawMessage(encode(parts.get(component)))
	}
	return components
}

// referenceTargets finds what each reference means, by pointer, anchor or $id.
func referenceTargets(root *object) map[*object]any {
	named := map[string]any{}
	references := map[*object]*url.URL{}
	var visit func(s *object, base *url.URL)
	visit = func(s *object, base *url.URL) {
		if id, err := base.Parse(s.text("$id")); err == nil && (s == root || s.text("$id") != "") {
			named[id.String()] = s
			base = withFragment(id, "")
		}
		for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
			if anchor := s.text(keyword); anchor != "" {
				named[withFragment(base, anchor).String()] = s
			}
		}
		for _, keyword := range []string{"$dynamicRef", "$recursiveRef", "$ref"} {
			if to, err := base.Parse(s.text(keyword)); err == nil && s.text(keyword) != "" {
				references[s] = to
			}
		}
		eachChild(s, "", func(child *object, _ string) { visit(child, base) })
	}
	visit(root, &url.URL{Scheme: "schema", Host: "skill", Path: "/root"})
	targets := map[*object]any{}
	for from, to := range references {
		if targets[from] = named[to.String()]; strings.HasPrefix(to.Fragment, "/") {
			targets[from] = lookup(named[withFragment(to, "").String()], to.Fragment)
		}
	}
	return targets
}

func withFragment(address *url.URL, fragment string) *url.URL {
	changed := *address
	changed.Fragment, changed.RawFragment = fragment, ""
	return &changed
}

// modernise respells older drafts' keywords, and drops those that would change what a reference means.
func modernise(s *object) {
	for _, keyword := range []string{"$schema", "$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef"} {
		s.remove(keyword)
	}
	upgradeExclusive(s.values, "minimum", "exclusiveMinimum")
	upgradeExclusive(s.values, "maximum", "exclusiveMaximum")
	s.keys = slices.DeleteFunc(s.keys, func(key string) bool { _, kept := s.values[key]; return !kept })
	if tuple := s.list("items"); tuple != nil {
		s.set("prefixItems", tuple)
		s.remove("items")
		if rest := s.get("additionalItems"); rest != nil {
			s.set("items", rest)
			s.remove("additionalItems")
		}
	}
	for _, field := range s.child("dependencies").names() {
		keyword, needs := "dependentSchemas", s.child("dependencies").get(field)
		if _, names := needs.([]any); names {
			keyword = "dependentRequired"
		}
		if s.child(keyword) == nil {
			s.set(keyword, &object{})
		}
		s.child(keyword).set(field, needs)
	}
	s.remove("dependencies")
}

func (o *object) remove(key string) {
	delete(o.values, key)
	o.keys = slices.DeleteFunc(o.keys, func(k string) bool { return k == key })
}

func eachSubschema(v any, pointer string, visit func(*object, string)) {
	if s, ok := v.(*object); ok {
		visit(s, pointer)
		eachChild(s, pointer, func(child *object, at string) { eachSubschema(child, at, visit) })
	}
}

// eachChild visits the subschemas directly inside s, but not data that only looks like one.
func eachChild(s *object, pointer string, visit func(*object, string)) {
	offer := func(v any, at string) {
		if child, ok := v.(*object); ok {
			visit(child, at)
		}
	}
	for _, keyword := range s.keys {
		at := Child(pointer, keyword)
		switch keyword {
		case "const", "enum", "default", "examples", "example", "dependentRequired":
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
			for _, name := range s.child(keyword).names() {
				offer(s.child(keyword).get(name), Child(at, name))
			}
		default:
			offer(s.get(keyword), at)
			for i, item := range s.list(keyword) {
				offer(item, Child(at, strconv.Itoa(i)))
			}
		}
	}
}
