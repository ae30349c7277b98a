package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"skillyard/internal/foreign"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	maxDescription = 10_000
	maxNotes       = 10
	maxTags        = 20
)

var notWord = regexp.MustCompile(`[^\pL\pN]+`)

// operation is a candidate in the making.
type operation struct {
	foreign.Candidate
	doc          *document
	method, path string
	// item is the path's part of the document, and spec the operation's own.
	item, spec *object
	secrets    []foreign.Secret
}

func (o *operation) read() (err error) {
	if o.spec, err = o.doc.resolve(o.spec); err != nil {
		return err
	}
	switch {
	case !o.doc.spend(len(o.path)):
		return errTooMuch
	case o.spec == nil:
		return errors.New("it is not written as a group of fields")
	case o.method == http.MethodTrace:
		return errors.New("a TRACE would show the caller the team's credentials")
	}
	// A fragment only tells two operations on one path apart, and is never sent.
	path, _, _ := strings.Cut(o.path, "#")
	o.Endpoints.Request = &manifest.Request{Method: o.method, Path: "/" + strings.TrimPrefix(path, "/")}
	o.Idempotent = o.method == http.MethodGet || o.method == http.MethodHead
	o.describe()
	for _, step := range []func() error{o.readServer, o.readSecurity, o.readInput, o.readOutput, o.checkEndpoints} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (o *operation) describe() {
	summary := text.Clip(cmp.Or(o.spec.text("summary"), o.item.text("summary")), maxDescription)
	details := text.Clip(cmp.Or(o.spec.text("description"), o.item.text("description")), maxDescription)
	o.Title, o.Description = summary, details
	if lead := strings.TrimRight(summary, "."); !strings.HasPrefix(strings.ToLower(details), strings.ToLower(lead)) {
		o.Description = strings.TrimSpace(lead + ". " + details)
	}
	if o.Description == "" {
		o.Description = fmt.Sprintf("Send %s to %s.", o.Key, text.Clip(cmp.Or(o.doc.title, "the service"), 200))
	}
	if o.spec.flag("deprecated") {
		o.Description = "Deprecated. " + o.Description
		o.note("The document marks it as deprecated.")
	}
	for _, tag := range o.spec.list("tags") {
		if scalar(tag) != "" && len(o.Tags) < maxTags {
			o.Tags = append(o.Tags, text.Clip(scalar(tag), 100))
		}
	}
}

func (o *operation) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(o.Notes) < maxNotes && !slices.Contains(o.Notes, note) {
		o.Notes = append(o.Notes, note)
	}
}

// checkEndpoints applies the manifest's own rules now, so that a preview offers nothing that they would refuse.
func (o *operation) checkEndpoints() error {
	spec, err := json.Marshal(map[string]any{"name": "x", "version": "1.0.0", "description": "x", "required_env_vars": o.EnvVars, "endpoints": o.Endpoints})
	if err != nil {
		return err
	}
	o.doc.spend(len(spec))
	skills, findings := manifest.Read(manifest.FromParts(spec, nil, nil))
	for _, skill := range skills {
		findings = append(findings, skill.Findings...)
	}
	if wrong := findings.Errors(); len(wrong) > 0 {
		return fmt.Errorf("its request cannot be sent: %s", wrong[0].Reason)
	}
	return nil
}

// name gives out the operationIds first, so that no name made from a path takes one of them.
func (d *document) name(operations []*operation) {
	take := func(o *operation, name string) {
		if key := manifest.NameKey(name); key != "" && !d.names[key] {
			o.Name, d.names[key] = name, true
		}
	}
	for _, o := range operations {
		take(o, text.Clip(o.spec.text("operationId"), 200))
	}
	for _, o := range operations {
		if o.Name != "" {
			continue
		}
		words := notWord.ReplaceAllString(strings.ReplaceAll(text.Clip(o.path, 200), "{", "/by/"), "_")
		name := strings.ToLower(o.method) + "_" + cmp.Or(strings.Trim(words, "_"), "root")
		take(o, name)
		for n := 2; o.Name == ""; n++ {
			take(o, name+"_"+strconv.Itoa(n))
		}
		if id := o.spec.text("operationId"); id != "" {
			o.note("Another operation has the operationId %s, so this one is named after its method and path.", quote(id))
		}
	}
}
