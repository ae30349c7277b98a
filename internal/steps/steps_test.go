package steps_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
	"skillyard/internal/steps"
)

func evaluate(t *testing.T, written, input string) (string, error) {
	output, err := json.Marshal(written)
	require.NoError(t, err)
	plan, problems := steps.Compile(&manifest.Manifest{Output: output})
	require.Empty(t, problems, written)
	scope, err := steps.NewScope(json.RawMessage(input))
	require.NoError(t, err)
	require.NoError(t, scope.Set("skipped", nil))
	result, err := plan.Output(t.Context(), scope)
	return string(result), err
}

func TestExpressionsKeepTypesAndDigits(t *testing.T) {
	const input = `{"n": 9007199254740993, "u": 18446744073709551615, "long": 123456789012345678901234567890, "price": 10, "half": 0.5,
		"text": "a <b> ${input.n}", "list": [1, "二", null], "deep": {"b": [[[[[[[{"id": 99999999999999999999999}]]]]]]], "a": true}}`
	for written, want := range map[string]string{
		"${input.n}":                     `9007199254740993`,
		"${input.n + 2}":                 `9007199254740995`,
		"${input.n == 9007199254740992}": `false`,
		"${input.n > 9007199254740992}":  `true`,
		"${[input.u, input.long]}":       `[18446744073709551615,123456789012345678901234567890]`,
		"${input.deep}":                  `{"a":true,"b":[[[[[[[{"id":99999999999999999999999}]]]]]]]}`,
		"${input.price * 1.25}":          `12.5`,
		"${input.half + input.price}":    `10.5`,
		"${input.price / 4}":             `2`,
		"${1 in input.list && 'n' in input && input.list != [1] && input.long == input.long}": `true`,
		"${input.half < 1}":              `true`,
		"${input.price == 10.0}":         `true`,
		"${input.text}":                  `"a <b> ${input.n}"`,
		"${input.price}\n":               `10`,
		" ${input.price}":                `" 10"`,
		"${input.price}${input.list}":    `"10[1,\"二\",null]"`,
		"$${HOME} costs $5":              `"${HOME} costs $5"`,
		`${{"}": '{\'', "r": r'\'}}`:     `{"r":"\\","}":"{'"}`,
		`${"""a"}"""}`:                   `"a\"}"`,
		"${input.?missing.orValue(3)}":   `3`,
		"${input.?missing}":              `null`,
		"${steps.skipped}":               `null`,
		"${has(steps.skipped.x)}":        `false`,
		"${steps.skipped.?x.orValue(1)}": `1`,
		"in ${duration('90s')}":          `"in 90s"`,
		"${[1, 2].map(x, x * 2) + [5]}":  `[2,4,5]`,
		"${' É,b'.trim().lower().split(',').join('-').replace('b', 'c').upper()}": `"É-C"`,
	} {
		got, err := evaluate(t, written, input)
		require.NoError(t, err, written)
		require.Equal(t, want, got, written)
	}
	for written, want := range map[string]string{
		"${input.missing}":          "the expression at /output failed: no such key: missing",
		"${input.missing + 1}":      "no such key: missing",
		"${input.n * input.n}":      "overflow",
		"${input.long + 1}":         "no such overload",
		"${input.text + 1}":         "a type that its operator or function does not take",
		"${input.half / 0}":         "not finite",
		"${{1: 2}}":                 "keys are not all strings",
		"${['a', dyn(1)].join('')}": "list of strings",
	} {
		_, err := evaluate(t, written, input)
		require.ErrorContains(t, err, want, written)
	}
}

func TestCostIsLimited(t *testing.T) {
	input := fmt.Sprintf(`{"text": %q, "list": [%s0]}`, strings.Repeat("a", 1<<20), strings.Repeat("1,", 19_999))
	got, err := evaluate(t, "${size(input.list.filter(n, n > 0).map(n, n + 1)) + size(input.text + input.text)}", input)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(19_999+2<<20), got)
	nest := "[[1]]" + strings.Repeat(".map(a, [a, a, a, a])", 20)
	for _, written := range []string{
		"input.list.all(a, input.list.all(b, a + b >= 0))",
		"input.list.map(n, 7 in input.list)",
		"[input.text]" + strings.Repeat(".map(a, a + a)", 20),
		"[input.list]" + strings.Repeat(".map(a, a + a)", 20),
		"input.list.map(n, input.text)",
		nest + " == " + nest,
		"[1].map(n, optional.of({'a': " + nest + "}) in [optional.of({'a': " + nest + "})])",
		"input.text.replace('', input.text)",
		"input.text.split('')",
		"input.list.map(n, 'x').join(input.text)",
	} {
		t.Run(written[:min(30, len(written))], func(t *testing.T) {
			_, err := evaluate(t, "${"+written+"}", input)
			require.Error(t, err)
			require.Regexp(t, "more work than|larger than 16 MiB", err.Error())
		})
	}
}

func TestMappingsKeepTheirShape(t *testing.T) {
	plan, problems := steps.Compile(&manifest.Manifest{Steps: []manifest.Step{
		{ID: "a", Skill: "s", If: "${input.n}", Input: json.RawMessage(`{"z": [1.50, "${input.n}", {}], "${a}": null, "b": "n=${input.n}"}`)},
		{ID: "b", Skill: "s", Input: json.RawMessage(`{}`)},
	}})
	require.Empty(t, problems)
	scope, err := steps.NewScope(json.RawMessage(`{"n": 2}`))
	require.NoError(t, err)
	input, err := plan.Steps[0].InputIn(t.Context(), scope)
	require.NoError(t, err)
	require.Equal(t, `{"z":[1.50,2,{}],"${a}":null,"b":"n=2"}`, string(input))
	_, err = plan.Steps[0].Due(t.Context(), scope)
	require.EqualError(t, err, "the expression at /steps/0/if failed: it gave int, not true or false")

	require.NoError(t, scope.Set("a", json.RawMessage(`{"last": 1}`)))
	require.NoError(t, scope.Set("b", nil))
	output, err := plan.Output(t.Context(), scope)
	require.NoError(t, err)
	require.Equal(t, `{"last": 1}`, string(output))
}

func TestReferencesAreChecked(t *testing.T) {
	split := &manifest.Manifest{
		InputSchema:  json.RawMessage(`{"required": ["text", "mode"], "properties": {"text": {}, "mode": {"default": 1}}, "additionalProperties": false}`),
		OutputSchema: json.RawMessage(`{"additionalProperties": false, "properties": {"sentences": {"type": "array", "items": {"type": "string"}}}}`),
	}
	check := func(condition, input string, versions ...*manifest.Manifest) string {
		plan, problems := steps.Compile(&manifest.Manifest{InputSchema: json.RawMessage(`{"properties": {"text": {"type": "string"}}}`), Steps: []manifest.Step{
			{ID: "split", Skill: "split", Input: json.RawMessage(input)},
			{ID: "ask", Approval: manifest.Approval{Role: "owner"}},
			{ID: "third", If: condition, Approval: manifest.Approval{Role: "owner"}},
		}})
		return fmt.Sprint(append(problems, plan.Check(steps.Versions{"split": append(versions, split)})...))
	}
	const fine = `{"text": "${input.text}"}`
	for condition, want := range map[string]string{
		"${size(steps.split.sentences[0]) > 1 && steps.ask.by != ''}": "[]",
		"${has(input.other) || steps.split.?x.y.hasValue()}":          "[]",
		"${[{'a': true}].all(steps, steps.a)}":                        "[]",
		"${steps.splt.x}":                                             `error /steps/2/if ${steps.splt.x} names the step "splt", and there is none. The nearest is "split".`,
		"${has(steps.third)}":                                         "has not run by then",
		"${steps['split'].sentence}":                                  `cannot have "sentence": its schema rules that out. The nearest field is "sentences".`,
		"${steps.split.sentences[0].x}":                               `cannot have "sentences.[].x"`,
		"${steps.ask.approver == ''}":                                 `cannot have "approver"`,
		"${input.text.size > 1}":                                      `error /steps/2/if The input cannot have "text.size"`,
		"${input.txt == ''}":                                          `warning /steps/2/if The input may not have "txt"`,
		"${size(input.text)}":                                         "gives int, not true or false",
		"${true} && ${false}":                                         "must be one expression",
		"${inptu.text}":                                               "undeclared reference to 'inptu' (did you mean 'input'?), at character 1",
		"${input.text >}":                                             "Syntax error",
		"${input.text == '}":                                          "no closing }",
		"${input.text.matches('(')}":                                  "is not valid",
		"${" + strings.Repeat("1+", 3000) + "1}":                      "is not valid",
		strings.Repeat("${1}", 501):                                   "more than 500 expressions",
	} {
		if got := check(condition, fine); want == "[]" {
			require.Equal(t, want, got, condition)
		} else {
			require.Contains(t, got, want, condition)
		}
	}
	got := check("", `{"txt": 1}`)
	require.Contains(t, got, `error /steps/0/input/txt The input of split cannot have "txt"`)
	require.Contains(t, got, `error /steps/0/input The input of split needs "text"`)
	require.NotContains(t, got, `"mode"`)
	require.Equal(t, "[]", check("${steps.split.other}", `{"txt": 1}`, &manifest.Manifest{}), "another version in the range allows it")
}
