package upgrade

import (
	"fmt"
	"slices"
	"strings"
)

// node is any object of an OpenAPI document.
type node map[string]any

func (n node) at(path ...string) node {
	for _, key := range path {
		n, _ = n[key].(map[string]any)
	}
	return n
}

// list reads a value that may be one or several, as "type" is.
func (n node) list(key string) []any {
	if several, ok := n[key].([]any); ok || n[key] == nil {
		return several
	}
	return []any{n[key]}
}

// promises is a document as flat lists, by place, such as "GET /skills 200 application/json .items[].name".
type promises struct {
	document node
	// offered is what a client may rely on.
	offered map[string]bool
	// demanded is what a client must send or keep to. Each holds at a place that is offered.
	demanded map[string]string
	// allowed is, for the places that list their types or values, those lists.
	allowed map[string][]any
	// bounds is limits on a request: an upper one as it is, and a lower one negated.
	bounds map[string]float64
}

func promisesOf(document node) *promises {
	p := &promises{document, map[string]bool{}, map[string]string{}, map[string][]any{}, map[string]float64{}}
	for path := range document.at("paths") {
		for method := range document.at("paths", path) {
			p.operation(strings.ToUpper(method)+" "+path, document.at("paths", path, method))
		}
	}
	return p
}

func (p *promises) operation(name string, operation node) {
	p.offered[name], p.offered[fmt.Sprint(name, " named ", operation["operationId"])] = true, true
	for _, item := range operation.list("parameters") {
		parameter := node(item.(map[string]any))
		place := fmt.Sprint(name, " ", parameter["in"], " ", parameter["name"])
		p.schema(place, parameter.at("schema"), true, nil)
		if parameter["required"] == true {
			p.demanded[place+" is required"] = name
		}
	}
	if operation.at("requestBody")["required"] == true {
		p.demanded[name+" body is required"] = name
	}
	for media := range operation.at("requestBody", "content") {
		p.schema(name+" body "+media+" ", operation.at("requestBody", "content", media, "schema"), true, nil)
	}
	for status := range operation.at("responses") {
		p.offered[name+" "+status] = true
		for media := range operation.at("responses", status, "content") {
			p.schema(name+" "+status+" "+media+" ", operation.at("responses", status, "content", media, "schema"), false, nil)
		}
	}
}

// schema notes a value that the client sends, or else gets. within is the references that led to it.
func (p *promises) schema(place string, schema node, sent bool, within []string) {
	p.offered[place] = true
	if reference, ok := schema["$ref"].(string); ok {
		if !slices.Contains(within, reference) {
			p.schema(place, p.document.at(strings.Split(reference, "/")[1:]...), sent, append(within, reference))
		}
		return
	}
	for _, key := range []string{"type", "enum"} {
		if values := schema.list(key); values != nil {
			p.allowed[place+" "+key] = values
		}
	}
	for _, name := range schema.list("required") {
		if sent {
			p.demanded[fmt.Sprint(place, ".", name, " is required")] = place
		} else {
			p.offered[fmt.Sprint(place, ".", name, " is always there")] = true
		}
	}
	for key, sign := range map[string]float64{"maximum": 1, "maxLength": 1, "maxItems": 1, "minimum": -1, "minLength": -1, "minItems": -1} {
		if bound, ok := schema[key].(float64); ok && sent {
			p.bounds[place+" "+key], p.demanded[place+" has a "+key] = sign*bound, place
		}
	}
	if sent && schema["enum"] != nil {
		p.demanded[place+" takes only listed values"] = place
	}
	for name := range schema.at("properties") {
		p.schema(place+"."+name, schema.at("properties", name), sent, within)
	}
	for key, mark := range map[string]string{"items": "[]", "additionalProperties": ".*"} {
		if inner := schema.at(key); inner != nil {
			p.schema(place+mark, inner, sent, within)
		}
	}
}

// losses lists what a client written to the earlier document can no longer count on.
func losses(earlier, later node) (lost []string) {
	was, is := promisesOf(earlier), promisesOf(later)
	for place := range was.offered {
		if !is.offered[place] {
			lost = append(lost, "gone: "+place)
		}
	}
	for demand, place := range is.demanded {
		if _, known := was.demanded[demand]; !known && was.offered[place] {
			lost = append(lost, "new: "+demand)
		}
	}
	for place, values := range was.allowed {
		for _, value := range values {
			if now, listed := is.allowed[place]; listed && !slices.Contains(now, value) {
				lost = append(lost, fmt.Sprint("gone: ", place, " ", value))
			}
		}
	}
	for place, bound := range was.bounds {
		if now, bounded := is.bounds[place]; bounded && now < bound {
			lost = append(lost, "tighter: "+place)
		}
	}
	slices.Sort(lost)
	return lost
}
