package manifest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const maxParameters = 300

var (
	// pathForm is a path once its variables are taken out.
	pathForm = regexp.MustCompile(`^/([^?#{}%\\\x00-\x1f\x7f]|%[[:xdigit:]]{2})*$`)
	styles   = map[string][]string{
		InPath:   {StyleSimple, StyleLabel, StyleMatrix, StyleJSON},
		InQuery:  {StyleForm, StyleSpace, StylePipe, StyleDeep, StyleJSON},
		InHeader: {StyleSimple, StyleJSON},
		InCookie: {StyleForm, StyleJSON},
	}
)

// IsManagedHeader reports whether the gateway decides a header, so that no parameter may be it.
func IsManagedHeader(name string) bool {
	name = http.CanonicalHeaderKey(name)
	return slices.Contains(managedHeaders, name) || slices.Contains([]string{"Accept", "Accept-Encoding", "Cookie", "Expect", "Traceparent"}, name)
}

func (v value) request() *Request {
	if !v.isMapping() {
		return nil
	}
	path, body := v.field("path"), v.field("body")
	q := &Request{
		Method: v.field("method").require("GET").oneOf("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"),
		Path:   path.text(maxLine), Query: v.field("query").fixedQuery(), Accept: v.field("accept").line(), Body: body.body(),
	}
	if q.Path != "" && !pathForm.MatchString(PathVariable.ReplaceAllString(q.Path, "x")) {
		path.refuse("cannot be "+quote(q.Path), `Start it with "/", write a variable as {name}, and put a query under "parameters" or "query".`)
	}
	for _, item := range v.field("parameters").items(maxParameters) {
		if item.isMapping() {
			q.Parameters = append(q.Parameters, item.parameter(q))
		}
	}
	for _, found := range PathVariable.FindAllStringSubmatch(q.Path, -1) {
		if !q.has(InPath, found[1]) {
			path.mustBeInput(found[1])
			q.Parameters = append(q.Parameters, Parameter{Name: found[1], In: InPath})
		}
	}
	if q.Method == http.MethodGet || q.Method == http.MethodHead {
		if !v.r.limit("idempotent").given() {
			v.r.m.Limits.Idempotent = true
		}
		if body.given() {
			body.refuse("cannot be sent with "+q.Method, `Use another method, or send the values as "parameters".`)
		}
	}
	v.warnOfUnsent(q)
	return q
}

func (q *Request) has(in, name string) bool {
	return slices.ContainsFunc(q.Parameters, func(p Parameter) bool {
		return p.In == in && (p.Name == name || in == InHeader && strings.EqualFold(p.Name, name))
	})
}

func (v value) parameter(q *Request) Parameter {
	name := v.field("name").require("limit")
	p := Parameter{Name: name.line(), In: v.field("in").require("query").oneOf(InPath, InQuery, InHeader, InCookie), From: v.field("from").line()}
	style := v.field("style")
	if p.Explode = v.field("explode").optionalFlag(); p.Name == "" || p.In == "" {
		return p
	}
	p.Style = style.oneOf(styles[p.In]...)
	v.mustBeInput(p.Source())
	switch {
	case q.has(p.In, p.Name):
		name.refuse("is given twice", "Keep one of them.")
	case p.In == InPath && !strings.Contains(q.Path, "{"+p.Name+"}"):
		name.refuse("is not in the path", "Write {"+p.Name+"} where it belongs in the path.")
	case (p.In == InHeader || p.In == InCookie) && !headerForm.MatchString(p.Name):
		name.refuse(fmt.Sprintf("cannot be %s, which is not a %s's name", quote(p.Name), p.In), `Use letters, digits and "-".`)
	case p.In == InHeader && IsManagedHeader(p.Name):
		name.refuse("is a header that the gateway sets", "Remove it.")
	case v.r.m.Endpoints.fixes(q, p):
		name.refuse("is also sent with a fixed value, which no caller may replace", "Keep one of them.")
	}
	return p
}

// fixes reports whether the manifest itself gives a parameter's value.
func (e *Endpoints) fixes(q *Request, p Parameter) (fixed bool) {
	switch p.In {
	case InQuery:
		_, fixed = q.Query[p.Name]
	case InHeader:
		name := http.CanonicalHeaderKey(p.Name)
		_, fixed = e.Headers[name]
		fixed = fixed || name == "Authorization" && (e.OAuth.TokenURL != "" || e.Basic.Username != "")
	case InCookie:
		fixed = strings.Contains(";"+strings.ReplaceAll(e.Headers["Cookie"], " ", ""), ";"+p.Name+"=")
	}
	return fixed
}

func (v value) fixedQuery() map[string]string {
	if !v.isMapping() || len(v.node.keys) == 0 {
		return nil
	}
	if len(v.node.keys) > maxList {
		v.refuse(fmt.Sprintf("has more than %d entries", maxList), "Send fewer values.")
		return nil
	}
	query := map[string]string{}
	for _, name := range v.node.keys {
		query[name] = v.child(name, v.node.fields[name]).require("some text").template()
	}
	return query
}

func (v value) body() *RequestBody {
	if !v.isMapping() {
		return nil
	}
	from, encoded, fields := v.field("from"), v.field("base64"), v.field("fields")
	b := &RequestBody{ContentType: cmp.Or(v.field("content_type").contentType(), JSONType), From: from.line(), Base64: encoded.flag()}
	media := MediaType(b.ContentType)
	form := media == FormType || media == MultipartType
	switch built := form || IsJSONType(media); {
	case built && b.Base64:
		encoded.refuse("is not for JSON or a form", `Remove it. For a file in a multipart form, put it under "fields".`)
	case !built:
		from.require("content")
	}
	if b.From != "" {
		from.mustBeInput(b.From)
	}
	if fields.given() && !form {
		fields.refuse("is only for a form", "Remove it, or set the content type to "+FormType+" or "+MultipartType+".")
		return b
	}
	for _, item := range fields.items(maxParameters) {
		if !item.isMapping() {
			continue
		}
		f := FormField{Name: item.field("name").require("file").line()}
		if media == FormType {
			f.Style, f.Explode = item.field("style").oneOf(styles[InQuery]...), item.field("explode").optionalFlag()
		} else {
			f.ContentType, f.Base64 = item.field("content_type").contentType(), item.field("base64").flag()
		}
		b.Fields = append(b.Fields, f)
	}
	return b
}

func (v value) contentType() string {
	s := v.line()
	if media := MediaType(s); s != "" && (media == "" || strings.Contains(media, "*")) {
		v.refuse("cannot be "+quote(s), "Write one media type, such as application/json.")
		return ""
	}
	return s
}

func (v value) line() string {
	s := v.text(maxLine)
	if strings.ContainsFunc(s, unicode.IsControl) {
		v.refuse("holds a line break or control character", "Write it on one line.")
	}
	return s
}

func (v value) optionalFlag() *bool {
	if !v.given() {
		return nil
	}
	return new(v.flag())
}

// inputProperties is nil unless the input schema lists all of its properties in one place.
func (r *reader) inputProperties() *node {
	input := r.places["/input_schema"]
	if input == nil || input.has("$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties") {
		return nil
	}
	return input.fields["properties"]
}

func (v value) mustBeInput(name string) {
	if properties := v.r.inputProperties(); properties != nil && !properties.has(name) {
		v.refuse("takes "+quote(name)+", which is not in the input schema", `Add it to the schema's "properties", or name the right one with "from".`)
	}
}

func (v value) warnOfUnsent(q *Request) {
	properties := v.r.inputProperties()
	if properties == nil || q.Body != nil && q.Body.From == "" {
		return
	}
	for _, name := range properties.keys {
		if (q.Body == nil || q.Body.From != name) && !slices.ContainsFunc(q.Parameters, func(p Parameter) bool { return p.Source() == name }) {
			v.report(Warning, "unsent-input", "The input's "+quote(name)+" is not sent anywhere.", `Add it to "parameters", or give the request a "body".`)
		}
	}
}
