// Package openapi reads an OpenAPI 3.0 or 3.1 document into one candidate for each operation.
// It reads the document's text and nothing else: no reference ever leads to a file or the network.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/fault"
	"skillyard/internal/foreign"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	maxMiB = 8
	// MaxBytes is the size of the largest document.
	MaxBytes = maxMiB << 20
	// maxWork is counted in bytes of schema, with each step through the document as stepWork of them.
	maxWork     = 64 << 20
	stepWork    = 16
	maxReadTime = 30 * time.Second
)

var (
	methods   = []string{"get", "put", "post", "delete", "patch", "head", "options", "trace"}
	supported = regexp.MustCompile(`^3(\.[01](\.|$)|$)`)

	errTooMuch = errors.New("the document's schemas are more than one reading allows; import this part from a smaller document")
)

// Options is what a person may say about a document.
type Options struct {
	// BaseURL replaces the document's servers. If it has no path, a relative server is added to it.
	BaseURL string
	// Secrets maps the Key of a foreign.Secret to the name of one of the team's secrets. It also
	// chooses among an operation's ways to sign in: one whose secrets are named here wins.
	Secrets map[string]string
	// SecretSuffix ends the name of each secret that Secrets does not name.
	SecretSuffix string
}

// document is one reading in progress.
type document struct {
	Options
	root          *object
	title         string
	input, output *converter
	// patterns remembers whether each one compiles, and names holds the keys of the names given out.
	patterns, names map[string]bool
	work            int
	reading         foreign.Reading
}

// Read lists a document's operations, in its own order. An operation that cannot become a skill is
// skipped, with the reason. An error is a fault about the field "openapi", "base_url" or "secrets".
//
// A secret in the reading whose Name is empty is optional: no candidate uses it until Options names it.
func Read(content []byte, options Options) (foreign.Reading, error) {
	return readBy(time.Now, content, options)
}

func readBy(now func() time.Time, content []byte, options Options) (foreign.Reading, error) {
	if err := options.check(); err != nil {
		return foreign.Reading{}, err
	}
	root, err := parse(content)
	if err != nil {
		return foreign.Reading{}, err
	}
	title := root.child("info").text("title")
	d := &document{Options: options, root: root, title: norm.NFC.String(text.OneLine(title)), patterns: map[string]bool{}, names: map[string]bool{}}
	d.input, d.output, d.reading.Title = newConverter(d, "readOnly"), newConverter(d, "writeOnly"), title
	operations := d.operations()
	if len(operations)+len(d.reading.Skipped) > foreign.MaxCandidates {
		return foreign.Reading{}, refusal("The document has more than %d operations. Split it into smaller ones.", foreign.MaxCandidates)
	}
	if len(operations)+len(d.reading.Skipped) == 0 {
		return foreign.Reading{}, refusal(`The document has no operations under "paths".`)
	}
	d.name(operations)
	homeless, deadline := 0, now().Add(maxReadTime)
	for _, o := range operations {
		if now().After(deadline) {
			d.work = maxWork
		}
		if err := o.read(); err != nil {
			d.skip(o.Key, err)
			if errors.Is(err, errNoServer) {
				homeless++
			}
			continue
		}
		d.reading.Candidates = append(d.reading.Candidates, o.Candidate)
		d.need(o.secrets)
	}
	if homeless > 0 && len(d.reading.Candidates) == 0 {
		return foreign.Reading{}, fault.Field("base_url", "The document does not give its server's full address. Give a base URL, such as https://api.example.com.")
	}
	return d.reading, nil
}

func (o *Options) check() error {
	if o.BaseURL = strings.TrimSpace(o.BaseURL); o.BaseURL != "" && !isWebAddress(o.BaseURL) {
		return fault.Field("base_url", "Write the base URL in full and with no password, such as https://api.example.com/v1.")
	}
	for _, key := range slices.Sorted(maps.Keys(o.Secrets)) {
		// The name is not repeated, since it may be the secret itself, pasted by mistake.
		if name := o.Secrets[key]; name != "" && (!manifest.IsVariableName(name) || manifest.IsReservedVariable(name)) {
			return fault.Field("secrets", "For %s, give the name of a team secret, such as PETS_API_KEY, and not its value.", quote(key))
		}
	}
	return nil
}

func parse(content []byte) (*object, error) {
	if len(content) > MaxBytes {
		return nil, fault.New(fault.TooLarge, "The document is larger than %d MiB. Split it into smaller ones.", maxMiB)
	}
	raw, problem := manifest.Document(content, maxMiB)
	if problem != nil && strings.HasPrefix(manifest.Text(content), "//") {
		return nil, refusal("Line 1 is a comment, which JSON does not allow. Remove it.")
	} else if problem != nil {
		return nil, refusal("Line %d: %s %s", problem.Line, problem.Reason, problem.Fix)
	}
	root := asObject(decode(raw))
	switch version := root.text("openapi"); {
	case root.has("swagger"):
		return nil, refusal("This is a Swagger %s document. Convert it to OpenAPI 3.0 or 3.1, and import that.", text.Clip(root.text("swagger"), 10))
	case version == "":
		return nil, refusal(`This is not an OpenAPI document: it has no "openapi" field at its top. Give the document's own text, in YAML or JSON.`)
	case !supported.MatchString(version):
		return nil, refusal("The document is OpenAPI %s. Only 3.0 and 3.1 can be read.", text.Clip(version, 20))
	}
	return root, nil
}

// operations stops once it has found too many.
func (d *document) operations() (all []*operation) {
	paths, webhooks := d.root.child("paths"), d.root.child("webhooks")
	if paths.has("$ref") {
		var err error
		if paths, err = d.resolve(paths); err != nil {
			d.skip("paths", err)
		}
	}
	for _, path := range paths.names() {
		if strings.HasPrefix(path, "x-") || len(all)+len(d.reading.Skipped) > foreign.MaxCandidates {
			continue
		}
		item, err := d.resolve(paths.get(path))
		if err != nil {
			d.skip(path, err)
		}
		for _, key := range item.names() {
			if method := strings.ToUpper(key); d.spend(stepWork) && slices.Contains(methods, strings.ToLower(key)) {
				o := &operation{doc: d, method: method, path: path, item: item, spec: item.child(key)}
				o.Key = method + " " + path
				all = append(all, o)
			}
		}
	}
	for _, name := range webhooks.names() {
		d.skip("webhook "+name, errors.New("a webhook is a request that the service sends, not one that it answers"))
	}
	return all
}

// skip makes a sentence of the error.
func (d *document) skip(key string, err error) {
	reason := strings.TrimSuffix(cmp.Or(err.Error(), "it cannot be read"), ".")
	d.reading.Skipped = append(d.reading.Skipped, foreign.Skipped{Key: key, Reason: strings.ToUpper(reason[:1]) + reason[1:] + "."})
}

// spend reports whether the reading may go on. References let a small document ask for any amount of work.
func (d *document) spend(work int) bool {
	d.work += work
	return d.work < maxWork
}

func refusal(format string, args ...any) error { return fault.Field("openapi", format, args...) }

func quote(s string) string { return fmt.Sprintf("%q", text.Clip(s, 120)) }
