package httpskill

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"mime/multipart"
	"net/textproto"
	"strings"
	"unicode"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

var (
	errBase64    = errors.New("is sent as a file, so it must be in base64")
	errNotForm   = errors.New("is sent as a form, so it must be an object")
	errFieldName = errors.New("is the name of a form's field, so it cannot hold a control character")
)

// setBody takes the body from one property of the input, or else from the rest that no parameter took.
func (m *message) setBody(body *manifest.RequestBody, input, rest map[string]any) (problem *fault.Error) {
	media, contentType := manifest.MediaType(body.ContentType), body.ContentType
	var value any = rest
	if body.From != "" {
		var given bool
		if value, given = input[body.From]; !given || value == nil && !manifest.IsJSONType(media) {
			return nil
		}
	}
	form, isObject := value.(map[string]any)
	switch {
	case manifest.IsJSONType(media):
		m.body = jsonOf(value)
	case media != manifest.FormType && media != manifest.MultipartType:
		var err error
		if m.body, err = bytesOf(value, body.Base64); err != nil {
			return unsendable(err, body.From)
		}
	case !isObject:
		return unsendable(errNotForm, body.From)
	case media == manifest.FormType:
		m.body, problem = urlencoded(body, form)
	default:
		m.body, contentType, problem = multipartOf(body, form)
	}
	m.header.Set("Content-Type", contentType)
	return problem
}

func bytesOf(value any, encoded bool) ([]byte, error) {
	if !encoded {
		return []byte(plain(value)), nil
	}
	text, isText := value.(string)
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	if !isText || err != nil {
		return nil, errBase64
	}
	return content, nil
}

func fieldOf(body *manifest.RequestBody, name string) manifest.FormField {
	for _, field := range body.Fields {
		if field.Name == name {
			return field
		}
	}
	return manifest.FormField{Name: name}
}

func urlencoded(body *manifest.RequestBody, form map[string]any) ([]byte, *fault.Error) {
	var pairs []pair
	for _, name := range keysOf(form) {
		field := fieldOf(body, name)
		if _, object := form[name].(map[string]any); object && field.Style == "" && field.Explode == nil {
			field.Style = manifest.StyleJSON
		}
		more, err := formPairs(name, field.Style, field.Explode, form[name])
		if err != nil {
			return nil, unsendable(err, body.From, name)
		}
		pairs = append(pairs, more...)
	}
	return []byte(joinPairs(pairs, "&")), nil
}

// multipartOf writes to memory, which cannot fail.
func multipartOf(body *manifest.RequestBody, form map[string]any) (content []byte, contentType string, problem *fault.Error) {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for _, name := range keysOf(form) {
		if strings.ContainsFunc(name, unicode.IsControl) {
			return nil, "", unsendable(errFieldName, body.From, name)
		}
		field := fieldOf(body, name)
		values, isList := form[name].([]any)
		if !isList || manifest.IsJSONType(manifest.MediaType(field.ContentType)) && !field.Base64 {
			values = []any{form[name]}
		}
		for _, value := range values {
			header, content, err := partOf(field, value)
			if err != nil {
				return nil, "", unsendable(err, body.From, name)
			}
			part, _ := writer.CreatePart(header)
			_, _ = part.Write(content)
		}
	}
	_ = writer.Close()
	return out.Bytes(), writer.FormDataContentType(), nil
}

func partOf(field manifest.FormField, value any) (header textproto.MIMEHeader, content []byte, err error) {
	disposition, contentType := multipart.FileContentDisposition(field.Name, field.Name), field.ContentType
	content, err = bytesOf(value, field.Base64)
	if field.Base64 {
		contentType = cmp.Or(contentType, "application/octet-stream")
	} else {
		disposition = `form-data; name="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(field.Name) + `"`
		if isCompound(value) || manifest.IsJSONType(manifest.MediaType(contentType)) {
			content, contentType = jsonOf(value), cmp.Or(contentType, manifest.JSONType)
		}
	}
	header = textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return header, content, err
}
