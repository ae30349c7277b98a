package httpskill

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/schema"
)

var (
	errControl = errors.New("is sent as a header, so it cannot hold a line break or control character")
	errSegment = errors.New(`is part of the address, so it cannot be missing, empty, "." or ".."`)
)

// message is what an attempt sends, but for its credentials.
type message struct {
	method string
	target *url.URL
	// header is nil for a skill whose input is simply POSTed.
	header http.Header
	body   []byte
}

// compose turns an input into the request that a manifest describes. Its error is the caller's fault.
func compose(request *manifest.Request, endpoint *url.URL, raw []byte) (message, *fault.Error) {
	decoded, err := schema.Decode(raw)
	if err != nil {
		return message{}, fault.New(fault.InvalidInput, "The input %s.", err)
	}
	input, _ := decoded.(map[string]any)
	target, rest := *endpoint, maps.Clone(input)
	m := message{method: request.Method, target: &target, header: http.Header{"Accept": {cmp.Or(request.Accept, manifest.JSONType)}}}
	pairs := map[string][]pair{}
	for _, p := range request.Parameters {
		value := input[p.Source()]
		delete(rest, p.Source())
		switch {
		case value == nil || p.In == manifest.InPath:
		case p.In == manifest.InHeader:
			var text string
			text, err = headerText(p, value)
			m.header.Set(p.Name, text)
		default:
			var more []pair
			if more, err = formPairs(p.Name, p.Style, p.Explode, value); err == nil {
				err = checkNames(more, p, request, endpoint)
			}
			pairs[p.In] = append(pairs[p.In], more...)
		}
		if err != nil {
			return m, unsendable(err, p.Source())
		}
	}
	if query := joinPairs(pairs[manifest.InQuery], "&"); query != "" {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+query, "&")
	}
	if cookies := joinPairs(pairs[manifest.InCookie], "; "); cookies != "" {
		m.header.Set("Cookie", cookies)
	}
	if problem := extendPath(&target, request, input); problem != nil || request.Body == nil {
		return m, problem
	}
	return m, m.setBody(request.Body, input, rest)
}

// checkNames keeps the keys of an exploded object from standing in for another value of the request.
func checkNames(pairs []pair, own manifest.Parameter, request *manifest.Request, endpoint *url.URL) error {
	for _, p := range pairs {
		if p.name == own.Name {
			continue
		}
		_, fixed := request.Query[p.name]
		other := func(other manifest.Parameter) bool { return other.In == own.In && other.Name == p.name }
		if fixed || endpoint.RawQuery != "" && endpoint.Query().Has(p.name) || slices.ContainsFunc(request.Parameters, other) {
			return fmt.Errorf("cannot have the key %q, which is the name of another value in the request", p.name)
		}
	}
	return nil
}

// extendPath fills in the template a segment at a time, so that no value can add, drop or climb one.
func extendPath(target *url.URL, request *manifest.Request, input map[string]any) *fault.Error {
	if request.Path == "" {
		return nil
	}
	segments := strings.Split(request.Path, "/")
	for i, template := range segments {
		filled, source, end := "", "", 0
		for _, at := range manifest.PathVariable.FindAllStringSubmatchIndex(template, -1) {
			p := pathParameter(request, template[at[2]:at[3]])
			source = p.Source()
			text := pathText(p, input[source])
			if text == "" || input[source] == nil {
				return unsendable(errSegment, source)
			}
			filled, end = filled+literal(template[end:at[0]])+text, at[1]
		}
		if segments[i] = filled + literal(template[end:]); source != "" && (segments[i] == "." || segments[i] == "..") {
			return unsendable(errSegment, source)
		}
	}
	target.RawPath = strings.TrimSuffix(target.EscapedPath(), "/") + strings.Join(segments, "/")
	target.Path, _ = url.PathUnescape(target.RawPath) // every part of it is escaped
	return nil
}

func pathParameter(request *manifest.Request, name string) manifest.Parameter {
	for _, p := range request.Parameters {
		if p.In == manifest.InPath && p.Name == name {
			return p
		}
	}
	return manifest.Parameter{Name: name}
}

// literal escapes a template's own text. Left as it is, one space in it would make net/url
// escape the whole path afresh, and turn a value's %2F back into a slash.
func literal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune("!$&'()*+,;=:@%", r) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(string(r)))
		}
	}
	return out.String()
}

// unsendable is the error for a value that fits the schema but not the request.
func unsendable(err error, names ...string) *fault.Error {
	path := ""
	for _, name := range names {
		if name != "" {
			path = schema.Child(path, name)
		}
	}
	problem := fault.New(fault.InvalidInput, "The input is not valid: %s: %s.", path, err)
	problem.Details = []fault.Detail{{Path: path, Message: err.Error()}}
	return problem
}
