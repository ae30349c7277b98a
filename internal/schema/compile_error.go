package schema

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"skillyard/internal/text"
)

const fixKeyword = "Correct it to follow JSON Schema draft 7 or 2020-12."

// commonFixes answers the mistakes that authors make most, by keyword.
var commonFixes = map[string]string{
	"type":     `Use "string", "number", "integer", "boolean", "array", "object" or "null" (in quotes), or a list of them.`,
	"required": `List each required name once, beside "properties": "required": ["text"].`,
	"items":    `Give one schema for all items, or use "prefixItems" for one schema per position.`,
	"enum":     "Give a list of the allowed values.",
	"examples": "Give a list of values.",
}

// outsideError is the address of a document that a schema tried to load.
type outsideError string

func (e outsideError) Error() string { return "outside reference to " + string(e) }

func loopError(pointer string) *Error {
	return &Error{
		Pointer: pointer,
		Reason:  "The schema refers to itself without end.",
		Fix:     `Put the "$ref" under "properties" or "items", or remove it.`,
	}
}

// explain turns the library's refusal of a schema into a place, a reason and a fix.
func (src *source) explain(err error) *Error {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return explainKeyword(deepest(failure))
	}
	if loop, ok := errors.AsType[jsonschema.InfiniteLoopError](err); ok {
		pointer, _ := src.findRef(func(string) bool { return true }, fragment(string(loop)))
		return loopError(pointer)
	}
	message := err.Error()
	if cause := errors.Unwrap(err); cause != nil {
		message = strings.TrimPrefix(cause.Error(), "jsonschema: ")
	}
	outside, isOutside := errors.AsType[outsideError](err)
	draft, _ := lookup(src.doc, "/$schema").(string)
	if strings.Contains(message, "$schema") || isOutside && strings.TrimSuffix(draft, "#") == string(outside) {
		return &Error{
			Pointer: "/$schema",
			Reason:  `"$schema" names no draft that is supported.`,
			Fix:     `Use "https://json-schema.org/draft/2020-12/schema" or "http://json-schema.org/draft-07/schema#", or leave it out.`,
		}
	}
	if isOutside {
		pointer, ref := src.findRef(func(ref string) bool {
			document, _, _ := strings.Cut(ref, "#")
			return document != "" && strings.HasSuffix(string(outside), path.Base(document))
		}, "")
		return &Error{
			Pointer: pointer,
			Reason:  fmt.Sprintf("The reference %q leads outside the schema.", text.Clip(ref, 120)),
			Fix:     `Copy what it points to into "$defs", and refer to "#/$defs/NAME".`,
		}
	}
	if target, missing := strings.CutSuffix(message, " not found"); missing {
		pointer, ref := src.findRef(func(ref string) bool { return fragment(ref) == fragment(target) }, "")
		return &Error{
			Pointer: pointer,
			Reason:  fmt.Sprintf("The reference %q points to nothing.", text.Clip(ref, 120)),
			Fix:     `Correct it, or add that definition.`,
		}
	}
	message = strings.ReplaceAll(message, baseURL, "the schema")
	return &Error{Reason: "The schema cannot be used: " + text.Clip(message, 200) + ".", Fix: fixKeyword}
}

// findRef returns the first "$ref" that matches, preferring one on the given route through the schema.
func (src *source) findRef(matches func(ref string) bool, route string) (pointer, ref string) {
	for _, candidate := range slices.Sorted(maps.Keys(src.refs)) {
		if matches(src.refs[candidate]) && (pointer == "" || strings.HasPrefix(route, candidate)) {
			pointer, ref = candidate, src.refs[candidate]
		}
	}
	return pointer, ref
}

// deepest picks the most specific cause, and the same one each time.
func deepest(failure *jsonschema.ValidationError) *jsonschema.ValidationError {
	best := failure
	for i, cause := range failure.Causes {
		leaf := deepest(cause)
		further := strings.Count(leaf.InstanceLocation, "/") - strings.Count(best.InstanceLocation, "/")
		if i == 0 || further > 0 || further == 0 && leaf.InstanceLocation < best.InstanceLocation {
			best = leaf
		}
	}
	return best
}

func explainKeyword(failure *jsonschema.ValidationError) *Error {
	pointer := plainPointer(failure.InstanceLocation)
	problem := text.Clip(failure.Message, 200)
	if pointer == "" {
		return &Error{Reason: "A schema must be an object: " + problem + ".", Fix: `Start from {"type": "object"}.`}
	}
	keyword := path.Base(pointer)
	fix, known := commonFixes[keyword]
	switch {
	case path.Base(path.Dir(pointer)) == "properties":
		fix = `Describe the property with a schema, such as {"type": "string"}.`
	case !known:
		fix = fixKeyword
	}
	return &Error{Pointer: pointer, Reason: fmt.Sprintf("%q is not valid here: %s.", text.Clip(keyword, 60), problem), Fix: fix}
}
