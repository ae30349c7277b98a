package web

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"

	"skillyard/internal/app/publishing"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/views"
)

const (
	// carryLimit keeps a carried bundle, encoded, within formLimit, so that another can be chosen beside it.
	carryLimit = 700 << 10
	firstRows  = 2
)

// sentBundle is the file that was just chosen, or else the one that the form carried from its check.
// Carrying it means that any replica can take the next step, and that a check stores nothing.
func sentBundle(v *visit) (archive []byte, next views.CarriedBundle, err error) {
	file, header, err := v.Request().FormFile("bundle")
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		next = views.CarriedBundle{Name: v.FormValue("carried_name"), Base64: v.FormValue("carried")}
		if archive, err = base64.StdEncoding.DecodeString(next.Base64); err != nil {
			return nil, views.CarriedBundle{}, fault.Field("bundle", "The bundle did not arrive whole. Choose it again.")
		}
		return archive, next, nil
	} else if err != nil {
		return nil, next, err
	}
	archive, err = io.ReadAll(file)
	if next.Name = header.Filename; len(archive) <= carryLimit {
		next.Base64 = base64.StdEncoding.EncodeToString(archive)
	}
	return archive, next, errors.Join(err, file.Close())
}

// pasted undoes the CRLF that browsers put at the end of a textarea's lines.
func pasted(v *visit, field string) []byte {
	return []byte(strings.ReplaceAll(v.FormValue(field), "\r\n", "\n"))
}

func typedHTTPSkill(v *visit) publishing.HTTPSkill {
	skill := publishing.HTTPSkill{
		Name: v.FormValue("name"), Version: v.FormValue("version"), Description: v.FormValue("description"), Category: v.FormValue("category"),
		URL: v.FormValue("url"), Price: v.FormValue("price"), TimeoutSeconds: v.FormValue("timeout"),
	}
	for row := range parameterRows(v) {
		part := func(name string) string { return v.FormValue(publishing.ParameterField(row, name)) }
		skill.Parameters = append(skill.Parameters, publishing.Parameter{
			Name: part("name"), Type: part("type"), Description: part("description"), Required: part("required") != "",
		})
	}
	return skill
}

// parameterRows counts the rows that were sent, and one more if it was asked for.
func parameterRows(v *visit) (rows int) {
	for v.form.Values.Has(publishing.ParameterField(rows, "name")) {
		rows++
	}
	if v.form.Values.Get("do") == views.AddRow {
		rows++
	}
	return max(rows, firstRows)
}

var fieldsByPointer = map[string]string{"/name": "name", "/version": "version", "/description": "description", "/category": "category", "/endpoints/http": "url"}

// markField puts the first error about a field of the HTTP form beside that field.
func markField(v *visit, findings manifest.Findings) {
	for _, f := range findings.Errors() {
		if field := fieldsByPointer[f.Path]; field != "" {
			v.form.Field, v.form.Problem = field, f.Reason+" "+f.Fix
			return
		}
	}
}
