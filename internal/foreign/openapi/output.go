package openapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	"skillyard/internal/manifest"
)

const (
	maxOutputBytes = 192 << 10
	maxAccepted    = 10
	anyAnswer      = `{"description":"Whatever the service answers."}`
)

// The forms in which the HTTP runner gives an answer that is not JSON.
var (
	anyForm   = decode([]byte(anyAnswer))
	emptyForm = decode([]byte(`{"type":"object","required":["status"],"properties":{
		"status":{"type":"integer","description":"The HTTP status of an answer with no content."}}}`))
	contentForm = decode([]byte(`{"type":"object","properties":{
		"content_type":{"type":"string","description":"The answer's media type."},
		"text":{"type":"string","description":"The answer, if it is text."},
		"base64":{"type":"string","contentEncoding":"base64","description":"The answer, if it is a file."}}}`))
)

// readOutput never costs the operation: a schema that cannot be used gives way to one that accepts anything.
func (o *operation) readOutput() error {
	c := o.doc.output.begin()
	var forms []any
	var accepted []string
	for _, written := range o.successes() {
		response, err := o.doc.resolve(written.spec)
		c.fail(err)
		found, types := o.formsOf(written.status, response.child("content"))
		for _, form := range found {
			// Two references to one schema resolve to one object.
			if form = c.opened(form); !slices.Contains(forms, form) {
				forms = append(forms, form)
			}
		}
		accepted = append(accepted, types...)
	}
	if slices.ContainsFunc(accepted, manifest.IsJSONType) {
		accepted = slices.DeleteFunc(accepted, func(media string) bool { return !manifest.IsJSONType(media) })
	}
	slices.Sort(accepted)
	if accepted = slices.Compact(accepted); !slices.Equal(accepted, []string{manifest.JSONType}) {
		o.Endpoints.Request.Accept = cmp.Or(strings.Join(accepted[:min(len(accepted), maxAccepted)], ", "), "application/json, */*;q=0.8")
	}
	root := anyForm
	if len(forms) == 1 {
		root = forms[0]
	} else if len(forms) > 1 {
		root = objectOf("anyOf", forms)
	}
	var err error
	if o.OutputSchema, err = c.finish(asObject(c.convert(root)), "output", maxOutputBytes, o.note); err != nil && !errors.Is(err, errTooMuch) {
		o.note("Its answers are not checked: %s.", err)
		o.OutputSchema, err = []byte(anyAnswer), nil
	}
	return err
}

type response struct {
	status string
	spec   any
}

func (o *operation) successes() (all []response) {
	responses := o.spec.child("responses")
	for _, status := range responses.names() {
		if o.doc.spend(stepWork) && len(status) == 3 && status[0] == '2' {
			all = append(all, response{status, responses.get(status)})
		}
	}
	return all
}

// formsOf gives the schemas that one response's data may have, and the media types to ask for.
func (o *operation) formsOf(status string, content *object) (forms []any, types []string) {
	var data *object
	for _, offered := range content.names() {
		media := manifest.MediaType(offered)
		if o.doc.spend(stepWork) && media != "" && media != "*/*" {
			types = append(types, media)
		}
		if media == manifest.JSONType || data == nil && (manifest.IsJSONType(media) || media == "*/*") {
			data = objectOf("media", media, "schema", content.child(offered).get("schema"))
		}
	}
	schema, _ := o.doc.resolve(data.get("schema")) // a reference that fails is reported when it is converted
	switch {
	case o.method == http.MethodHead || status == "204" || status == "205":
		return []any{emptyForm}, types
	case data == nil && len(types) > 0:
		return []any{contentForm}, types
	// Silence on the content is no promise that there is none.
	case data.child("schema") == nil || data.text("media") == "*/*" && schema.text("type") == "string":
		return []any{anyForm}, types
	// Services often send a string without its quotes.
	case schema.text("type") == "string":
		return []any{data.get("schema"), contentForm}, types
	}
	return []any{data.get("schema")}, types
}
