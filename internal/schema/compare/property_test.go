package compare_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"skillyard/internal/schema"
	"skillyard/internal/schema/compare"
)

func init() {
	// Defaults only: -rapid.seed and -rapid.checks still choose a longer run.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
}

func TestTheValidatorAgreesWithWhatIsCalledCompatible(t *testing.T) {
	verdicts, witnessed := map[compare.Level]int{}, 0
	rapid.Check(t, func(t *rapid.T) {
		g := &generator{Rand: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "high"), rapid.Uint64().Draw(t, "low")))}
		before, after := g.pair()
		if g.IntN(2) == 0 {
			before, after = after, before
		}
		input, output := asInput(string(before), string(after)).Level(), asOutput(string(before), string(after)).Level()
		verdicts[input]++
		verdicts[output]++
		if input == major && output == major {
			return
		}
		oldSchema, err := schema.Compile(before)
		require.NoError(t, err, "%s", before)
		newSchema, err := schema.Compile(after)
		require.NoError(t, err, "%s", after)
		root, _ := schema.Decode(before)
		differed := false
		for range 80 {
			raw, _ := json.Marshal(g.value(3))
			value, _ := schema.Decode(raw)
			was, is := oldSchema.Validate(value) == nil, newSchema.Validate(value) == nil
			if was == is {
				continue
			}
			level := output
			if was {
				level = input
			}
			differed = true
			if input == patch || output == patch || level == minor && !usesUndeclaredName(root, []any{root}, value) {
				t.Fatalf("input %s, output %s\nold %s accepts: %v\nnew %s accepts: %v\nvalue %s", input, output, before, was, after, is, raw)
			}
		}
		if differed {
			witnessed++
		}
	})
	total := verdicts[patch] + verdicts[minor] + verdicts[major]
	t.Log(verdicts, witnessed)
	require.Greater(t, verdicts[patch], total/10)
	require.Greater(t, verdicts[minor], total/10)
	require.Greater(t, witnessed, verdicts[minor]/4, "the values seldom tell the two versions apart")
}

// usesUndeclaredName reports whether a value has a name that none of the schemas for its place declares.
func usesUndeclaredName(root any, schemas []any, value any) bool {
	declared, fields, items := map[string][]any{}, []any{}, []any{}
	followed := map[any]bool{}
	for ; len(schemas) > 0; schemas = schemas[1:] {
		s, _ := schemas[0].(object)
		if ref := s["$ref"]; ref != nil && !followed[ref] {
			followed[ref] = true
			schemas = append(schemas, object{"#": root, "#/$defs/shared": root.(object)["$defs"].(object)["shared"]}[ref.(string)])
		}
		list := func(keyword string) []any { l, _ := s[keyword].([]any); return l }
		schemas = slices.Concat(schemas, list("allOf"), list("anyOf"), list("oneOf"))
		properties, _ := s["properties"].(object)
		for name, sub := range properties {
			declared[name] = append(declared[name], sub)
		}
		for _, name := range list("required") {
			declared[name.(string)] = append(declared[name.(string)], true)
		}
		fields, items = append(fields, s["additionalProperties"]), append(items, s["items"])
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return usesUndeclaredName(root, items, item) })
	case object:
		for name, inner := range value {
			if declared[name] == nil || usesUndeclaredName(root, slices.Concat(declared[name], fields), inner) {
				return true
			}
		}
	}
	return false
}
