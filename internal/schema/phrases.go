package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"skillyard/internal/text"
)

const maxListed = 12

// describe words one failed keyword. It never repeats the caller's value, which may be long or private.
func describe(s *jsonschema.Schema, keyword, path string, v any, message string) []problem {
	keyword, argument, _ := strings.Cut(keyword, "/")
	phrase := "does not fit the schema"
	switch {
	case s == nil:
	case keyword == ownKeyword:
		phrase = message
	case keyword == "type":
		return []problem{wrongType(path, s.Types, v)}
	case keyword == "const":
		return []problem{wrongValue(path, s.Constant)}
	case keyword == "enum":
		return []problem{wrongValue(path, s.Enum)}
	case keyword == "required":
		return missing(path, s.Required, v, "is required")
	case keyword == "dependentRequired" || keyword == "dependencies":
		given := Tokens(plainPointer("/" + argument))[0]
		names, _ := s.Dependencies[given].([]string)
		return missing(path, slices.Concat(names, s.DependentRequired[given]), v, fmt.Sprintf("is required when %q is given", given))
	default:
		phrase = limitPhrase(s, keyword, v)
	}
	return []problem{{path: path, keyword: keyword, phrase: phrase}}
}

func limitPhrase(s *jsonschema.Schema, keyword string, v any) string {
	count := func(bound string, limit int, noun string) string {
		return fmt.Sprintf("must have %s %s, and has %d", bound, plural(limit, noun), size(v))
	}
	switch keyword {
	case "minLength":
		return count("at least", s.MinLength, "character")
	case "maxLength":
		return count("at most", s.MaxLength, "character")
	case "minItems":
		return count("at least", s.MinItems, "item")
	case "maxItems":
		return count("at most", s.MaxItems, "item")
	case "additionalItems":
		tuple, _ := s.Items.([]*jsonschema.Schema)
		return count("at most", len(tuple), "item")
	case "minProperties":
		return count("at least", s.MinProperties, "field")
	case "maxProperties":
		return count("at most", s.MaxProperties, "field")
	case "minimum":
		return "must be at least " + decimal(s.Minimum)
	case "maximum":
		return "must be at most " + decimal(s.Maximum)
	case "exclusiveMinimum":
		return "must be more than " + decimal(s.ExclusiveMinimum)
	case "exclusiveMaximum":
		return "must be less than " + decimal(s.ExclusiveMaximum)
	case "multipleOf":
		return "must be a multiple of " + decimal(s.MultipleOf)
	case "uniqueItems":
		return "must not hold the same item twice"
	case "minContains":
		return `must have at least ` + plural(s.MinContains, "item") + ` of the kind under "contains"`
	case "maxContains":
		return `must have at most ` + plural(s.MaxContains, "item") + ` of the kind under "contains"`
	case "oneOf":
		return "fits more than one of the allowed forms, and must fit exactly one"
	case "not":
		return `has a form that the schema rules out with "not"`
	}
	return "is not allowed"
}

func missing(path string, names []string, v any, phrase string) (problems []problem) {
	given, _ := v.(map[string]any)
	for _, name := range names {
		if _, ok := given[name]; !ok {
			problems = append(problems, problem{path: Child(path, name), keyword: "required", phrase: phrase})
		}
	}
	return problems
}

func wrongType(path string, types []string, v any) problem {
	var wanted []string
	for _, t := range types {
		if !slices.Contains(wanted, withArticle(t)) {
			wanted = append(wanted, withArticle(t))
		}
	}
	got := withArticle(typeOf(v))
	if got == "a number" && slices.Contains(types, "integer") {
		got = "a fraction"
	}
	return problem{path: path, keyword: "type", types: types, phrase: "must be " + strings.Join(wanted, " or ") + ", not " + got}
}

func wrongValue(path string, values []any) problem {
	phrase := "must be "
	if len(values) > 1 {
		phrase += "one of "
	}
	return problem{path: path, keyword: "enum", values: values, phrase: phrase + list(values)}
}

func unknownField(s *jsonschema.Schema) string {
	if len(s.Properties) == 0 {
		return "is not a known field"
	}
	return "is not a known field; the fields are " + list(slices.Sorted(maps.Keys(s.Properties)))
}

func list[T any](values []T) string {
	var shown []string
	for _, v := range values[:min(len(values), maxListed)] {
		shown = append(shown, text.Clip(encode(v), 60))
	}
	if rest := len(values) - len(shown); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}

func typeOf(v any) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any, *object:
		return "object"
	}
	return "number"
}

func withArticle(typeName string) string {
	switch typeName {
	case "null":
		return typeName
	case "array", "integer", "object":
		return "an " + typeName
	}
	return "a " + typeName
}

func size(v any) int {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v)
	case []any:
		return len(v)
	case map[string]any:
		return len(v)
	}
	return 0
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}

// encode writes a decoded value as compact JSON, leaving <, > and & as they are.
func encode(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return "null"
	}
	return strings.TrimSuffix(out.String(), "\n")
}
