package manifest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/schema"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(s string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		require.NoError(t, err)
		return encoded
	}
	bom := func(s string) string { return "\ufeff" + s }
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for _, name := range []string{"manifest-repo", "params", "descriptor", "skill-md", "http"} {
		want := sound(t, example(t, name))
		for _, save := range []func(string) string{bom, crlf, utf16} {
			saved := example(t, name)
			for file, content := range saved {
				if !strings.HasSuffix(file, ".py") {
					saved[file] = []byte(save(string(content)))
				}
			}
			got := sound(t, saved)
			require.Equal(t, want.Manifest, got.Manifest)
			require.Equal(t, want.Readme, got.Readme)
		}
	}
}

func TestSchemasKeepOrderAndDigits(t *testing.T) {
	const want = `{"properties":{"z":{"maximum":123456789012345678901234567890,"multipleOf":0.10},` +
		`"a":{"enum":[9007199254740993,0.5,1000,31,7,1e3,"1","no","2026-01-02","<😀>",null]}}}`
	fromYAML := clean(t, withCode(header+`input_schema:
  properties:
    z: {maximum: 123456789012345678901234567890, multipleOf: 0.10}
    a: {enum: [9007199254740993, .5, 1_000, 0x1F, +7, 1e3, "1", no, 2026-01-02, <😀>, ~]}`))
	require.Equal(t, want, string(fromYAML.InputSchema))

	fromJSON := clean(t, withCode("{\n\t"+`"name": "greet", "version": "1.0.0", "description": "a\/b", "input_schema": `+
		strings.Replace(want, "😀", `\ud83d\ude00`, 1)+"}"))
	require.Equal(t, want, string(fromJSON.InputSchema))
}

func TestAnchorsAndMerges(t *testing.T) {
	m := clean(t, withCode(header+"input_schema: &shared {type: object, title: In}\noutput_schema: {<<: *shared, title: Out}"))
	require.JSONEq(t, `{"type": "object", "title": "Out"}`, string(m.OutputSchema))
}

func TestADescriptionWithAColonIsText(t *testing.T) {
	skill := sound(t, withCode("name: greet\ndescription: Say hello. Use when: it's\n  morning.\nversion: 1.0.0\n"+
		"input_schema:\n  properties:\n    a:\n      description: Format: a name\nextra: 1"))
	require.Equal(t, "Say hello. Use when: it's morning.", skill.Manifest.Description)
	require.JSONEq(t, `{"properties": {"a": {"description": "Format: a name"}}}`, string(skill.Manifest.InputSchema))
	require.Equal(t, 9, skill.Findings[0].Line)

	require.Equal(t, "syntax", refusal(t, withCode(header+"  billing_metrics: {base_cost_cents: 5}")).Rule,
		"a wrongly indented field must not become part of the description")
}

func TestJSONMistakesHaveLines(t *testing.T) {
	require.Equal(t, 3, refusal(t, files("skill.json", "{\n\"name\": \"a\",\n}")).Line)
	require.Contains(t, refusal(t, files("skill.json", "{\n\"name\": 1,\n\"name\": 2}")).String(), `skill.json:3: "name" is given twice`)
	require.Contains(t, refusal(t, files("skill.json", "")).Reason, "not valid JSON")
}

func aliasBomb() string {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	return bomb
}

func TestDocumentsPastALimitAreRefused(t *testing.T) {
	for spec, want := range map[string]string{
		aliasBomb(): "too many values",
		"a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a,", 100) + "]": "too many values",
		"a: &a [*a]":                                        "nested more than 64",
		"a: " + strings.Repeat("[", 50_000):                 "nested more than 64",
		strings.Repeat("[", 100) + strings.Repeat("]", 100): "nested more than 64",
		"# " + strings.Repeat("x", 1<<20):                   "larger than 1 MiB",
		"":                                                  "is empty",
	} {
		require.Contains(t, refusal(t, withCode(spec)).Reason, want)
	}
}

func TestUnclosedPythonStringsAreScannedOnce(t *testing.T) {
	require.Equal(t, "greet", clean(t, files("skill.yaml", header, "greet.py", code+strings.Repeat(`\"""`, 50_000))).Entry.Function)
}

func FuzzRead(f *testing.F) {
	names := []string{"skill.yaml", "skill_descriptor.json", "a/SKILL.md", "manifests/greet_v1.0.0.yaml"}
	for name, content := range example(f, "") {
		if !strings.HasSuffix(name, ".py") {
			for i := range names {
				f.Add(uint8(i), content, []byte(code))
			}
		}
	}
	f.Add(uint8(0), []byte(header+"steps: [{id: a, skill: b}]\nx: &x {<<: *x}"), []byte(`"""`))
	f.Fuzz(func(t *testing.T, name uint8, spec, source []byte) {
		skills, findings := manifest.Read(files(names[int(name)%len(names)], string(spec), "main.py", string(source)))
		require.True(t, len(skills) > 0 || findings.Refusal() != nil)
		for _, skill := range skills {
			findings = append(findings, skill.Findings...)
			if m := skill.Manifest; skill.Findings.Refusal() == nil {
				require.True(t, manifest.ValidName(m.Name) && m.Kind != "" && m.Description != "")
				require.True(t, m.Price.Ceiling() >= 0 && m.Price.Ceiling() <= money.Max)
				_, err := json.Marshal(m)
				require.NoError(t, err)
				_, err = schema.Compile(m.InputSchema)
				require.NoError(t, err)
			}
		}
		for _, finding := range findings {
			require.True(t, finding.File != "" && finding.Line > 0 && finding.Reason != "" && finding.Fix != "", "%#v", finding)
		}
	})
}
