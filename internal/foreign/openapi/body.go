package openapi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/manifest"
)

// wholeBody is the input's property for a body that cannot be spread into fields.
const wholeBody = "body"

// bodyKind is how a body is sent. Of those that an operation takes, the lowest is used.
type bodyKind int

const (
	plainJSON bodyKind = iota
	otherJSON
	urlencoded
	multipart
	textual
	binary
	unsendable
)

func (o *operation) readBody(in *input) error {
	spec, err := o.doc.resolve(o.spec.get("requestBody"))
	content := spec.child("content")
	switch {
	case err != nil || len(content.names()) == 0:
		return err
	case o.Idempotent && spec.flag("required"):
		return fmt.Errorf("it needs a body, which a %s cannot carry", o.method)
	case o.Idempotent:
		o.note("Its optional body is left out, since a %s cannot carry one.", o.method)
		return nil
	}
	best, body := unsendable, &manifest.RequestBody{}
	var media *object
	for _, offered := range content.names() {
		// A reference that fails is reported when the schema is converted.
		schema, _ := o.doc.resolve(content.child(offered).get("schema"))
		if kind, contentType := kindOf(offered, schema); o.doc.spend(stepWork) && kind < best {
			best, body.ContentType, media = kind, contentType, content.child(offered)
		}
	}
	if best == unsendable {
		return fmt.Errorf("its body is %s, and a skill can send only JSON, a form, text or a file of one type", quote(strings.Join(content.names(), " or ")))
	}
	o.Endpoints.Request.Body = body
	whole := objectOf("type", "string", "description", strings.TrimSpace(spec.text("description")+" It is sent as "+body.ContentType+"."))
	if body.Base64 = best == binary; body.Base64 {
		whole.put("format", "binary")
	}
	if best <= multipart {
		shape := in.shapeOf(media.get("schema"))
		body.Fields = in.formFields(best, shape.properties, media.child("encoding"))
		if shape.spreads() {
			in.spread(shape)
			return nil
		}
		if whole = in.opened(media.get("schema")).without(); spec.has("description") {
			whole.put("description", spec.get("description"))
		}
		if best >= urlencoded {
			whole.put("type", "object")
		}
	}
	body.From = wholeBody
	in.add(wholeBody, in.convert(whole), spec.flag("required"))
	return nil
}

// kindOf also gives the Content-Type to send, which must not be a range such as */*.
func kindOf(offered string, schema *object) (bodyKind, string) {
	media := manifest.MediaType(offered)
	structured := schema.has("properties", "items", "allOf", "anyOf", "oneOf") || schema.has("type") && schema.text("type") != "string"
	switch open := media == "*/*" || media == "application/*"; {
	case media == manifest.JSONType:
		return plainJSON, offered
	case media == "application/*+json" || open && structured:
		return otherJSON, manifest.JSONType
	case open:
		return binary, "application/octet-stream"
	case media == "text/*":
		return textual, "text/plain"
	case media == "" || strings.Contains(media, "*"):
		return unsendable, ""
	case manifest.IsJSONType(media):
		return otherJSON, offered
	case media == manifest.FormType:
		return urlencoded, offered
	case media == manifest.MultipartType:
		return multipart, media
	case structured || strings.HasPrefix(media, "multipart/"):
		return unsendable, ""
	case manifest.IsTextType(media):
		return textual, offered
	}
	return binary, offered
}

// spread makes each field of the body a property of the input.
func (in *input) spread(s *shape) {
	for _, name := range s.properties.names() {
		if !s.hidden[name] {
			in.add(name, in.property(name, s.properties.get(name)), s.required[name])
		}
	}
	if in.others = nil; s.others != nil {
		in.others = in.convert(s.others)
	}
}

// formFields lists the fields that are not sent the usual way.
func (in *input) formFields(kind bodyKind, properties, encodings *object) (fields []manifest.FormField) {
	for _, name := range properties.names() {
		field, encoding := manifest.FormField{Name: name}, encodings.child(name)
		contentType, _, _ := strings.Cut(encoding.text("contentType"), ",")
		switch kind {
		case urlencoded:
			field.Style, field.Explode = encoding.text("style"), explodeOf(encoding)
			if field.Style == "" && manifest.IsJSONType(manifest.MediaType(contentType)) {
				field.Style = manifest.StyleJSON
			}
		case multipart:
			schema, _ := in.doc.resolve(properties.get(name))
			if schema.has("items") {
				schema, _ = in.doc.resolve(schema.get("items"))
			}
			forms := slices.Concat([]any{schema}, schema.list("anyOf"), schema.list("oneOf"))
			field.Base64 = slices.ContainsFunc(forms, func(form any) bool { return isFile(asObject(form)) })
			if contentType = cmp.Or(contentType, schema.text("contentMediaType")); !strings.Contains(contentType, "*") {
				field.ContentType = contentType
			}
		}
		if field != (manifest.FormField{Name: name}) {
			fields = append(fields, field)
		}
	}
	return fields
}

// isFile knows 3.0's way to say so, and 3.1's.
func isFile(schema *object) bool {
	media := manifest.MediaType(schema.text("contentMediaType"))
	return schema.text("format") == "binary" || schema.text("type") == "file" ||
		media != "" && !schema.has("contentEncoding") && !manifest.IsJSONType(media) && !manifest.IsTextType(media)
}
