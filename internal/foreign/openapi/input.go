package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/manifest"
)

const (
	maxInputBytes = 384 << 10
	maxParameters = 300
)

var (
	// Model providers refuse a tool with any other character in a property's name.
	notProperty = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	// Of parameters that share a name, the first in this order keeps it.
	places = []string{manifest.InPath, manifest.InQuery, manifest.InHeader, manifest.InCookie}
)

// input is a flat schema in the making: the parameters and the body's fields, side by side.
type input struct {
	*conversion
	properties *object
	required   []any
	// others is the schema of any further property, or nil if all are welcome.
	others any
}

func (in *input) add(name string, schema any, required bool) {
	if in.properties.put(name, schema); required {
		in.required = append(in.required, name)
	}
}

// readInput reads the body first, so that its fields keep their names and need no mapping.
func (o *operation) readInput() error {
	parameters, err := o.parameters()
	if err != nil {
		return err
	}
	body := &input{conversion: o.doc.input.begin(), properties: objectOf(), others: false}
	if err := o.readBody(body); err != nil {
		return err
	}
	all := &input{conversion: body.conversion, properties: objectOf()}
	for _, p := range parameters {
		o.addParameter(all, p, body.properties)
	}
	for _, name := range body.properties.names() {
		all.properties.put(name, body.properties.get(name))
	}
	root := objectOf("type", "object", "properties", all.properties)
	if required := append(all.required, body.required...); len(required) > 0 {
		root.put("required", required)
	}
	if body.others != nil {
		root.put("additionalProperties", body.others)
	}
	o.InputSchema, err = all.finish(root, "input", maxInputBytes, o.note)
	return err
}

// parameters gives those of the path and the operation that a caller may set, in the order of places.
func (o *operation) parameters() (all []*object, err error) {
	listed := slices.Concat(o.item.list("parameters"), o.spec.list("parameters"))
	variables := manifest.PathVariable.FindAllStringSubmatch(o.Endpoints.Request.Path, maxParameters+1)
	if len(listed) > maxParameters || len(variables) > maxParameters {
		return nil, fmt.Errorf("it has more than %d parameters", maxParameters)
	}
	// These stand for any that the document forgot to declare.
	var implied []any
	for _, found := range variables {
		implied = append(implied, objectOf("name", found[1], "in", manifest.InPath))
	}
	for _, written := range append(implied, listed...) {
		p, err := o.doc.resolve(written)
		if err != nil {
			return nil, err
		}
		name, in := p.text("name"), placeOf(p)
		switch {
		case in == "body" || in == "formdata":
			return nil, fmt.Errorf(`its parameter %s is "in: %s", which is Swagger 2.0; OpenAPI 3 has "requestBody"`, quote(name), in)
		case name == "":
			return nil, errors.New(`one of its parameters lacks a "name"`)
		case !slices.Contains(places, in):
			return nil, fmt.Errorf(`its parameter %s has %s as its "in", which must be path, query, header or cookie`, quote(name), quote(in))
		case !o.isCallers(name, in):
			continue
		}
		same := func(other *object) bool {
			return placeOf(other) == in && (other.text("name") == name || in == manifest.InHeader && strings.EqualFold(other.text("name"), name))
		}
		if i := slices.IndexFunc(all, same); i >= 0 {
			all[i] = p
		} else {
			all = append(all, p)
		}
	}
	slices.SortStableFunc(all, func(a, b *object) int { return slices.Index(places, placeOf(a)) - slices.Index(places, placeOf(b)) })
	return all, nil
}

// isCallers is false for what the gateway or a credential fills in, and for what has no place in the path.
func (o *operation) isCallers(name, in string) bool {
	e := &o.Endpoints
	switch header := http.CanonicalHeaderKey(name); {
	case in == manifest.InPath:
		return strings.Contains(e.Request.Path, "{"+name+"}")
	case in == manifest.InQuery:
		return e.Request.Query[name] == ""
	case in == manifest.InCookie:
		return !strings.Contains("; "+e.Headers["Cookie"], "; "+name+"=")
	case e.Headers[header] != "":
		return false
	case header == "Authorization" && len(o.EnvVars) == 0:
		o.note("Its Authorization parameter is left out. Describe it as a security scheme, and a team secret will fill it.")
		return false
	case header == "Authorization" || manifest.IsManagedHeader(header):
		o.note("The header %s is not part of the input, since the gateway sets it.", header)
		return false
	}
	return true
}

func (o *operation) addParameter(in *input, spec, bodyFields *object) {
	p := manifest.Parameter{Name: spec.text("name"), In: placeOf(spec), Style: spec.text("style"), Explode: explodeOf(spec)}
	written := spec.get("schema")
	if content := spec.child("content"); len(content.names()) > 0 {
		media := content.names()[0]
		if written = content.child(media).get("schema"); manifest.IsJSONType(manifest.MediaType(media)) {
			p.Style, written = manifest.StyleJSON, asObject(written).without()
		}
	}
	if written == nil {
		written = objectOf("type", "string")
	}
	taken := func(name string) bool { return in.properties.has(name) || bodyFields.has(name) }
	plain := cmp.Or(strings.Trim(notProperty.ReplaceAllString(p.Name, "_"), "_"), p.In)
	if !notProperty.MatchString(p.Name) {
		plain = p.Name
	}
	name := plain
	for n := 1; taken(name); n++ {
		if name = p.In + "_" + plain; n > 1 {
			name += "_" + strconv.Itoa(n)
		}
	}
	if name != p.Name {
		p.From = name
		o.note("The %s parameter %s is %s in the input.", p.In, quote(p.Name), quote(name))
	}
	described := asObject(written).without()
	for _, key := range []string{"description", "example", "deprecated"} {
		if spec.has(key) {
			described.put(key, spec.get(key))
		}
	}
	required, schema := p.In == manifest.InPath || spec.flag("required"), in.property(name, described)
	// The service has no use for the default of what it requires, so it is the caller's.
	if converted := asObject(schema); required && converted != nil && described.has("default") {
		converted.put("default", described.get("default"))
	}
	in.add(name, schema, required)
	o.Endpoints.Request.Parameters = append(o.Endpoints.Request.Parameters, p)
}

func explodeOf(spec *object) *bool {
	if !spec.has("explode") {
		return nil
	}
	return new(spec.flag("explode"))
}

func placeOf(parameter *object) string { return strings.ToLower(parameter.text("in")) }
