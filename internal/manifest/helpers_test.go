package manifest_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

const (
	// header takes three lines, so what a test adds starts on line 4.
	header = "name: greet\nversion: 1.0.0\ndescription: Say hello.\n"
	remote = "endpoints: {http: https://example.com/run}\n"
	code   = "def greet(name):\n    return {}\n"
)

func files(pairs ...string) bundle.Files {
	made := bundle.Files{}
	for pair := range slices.Chunk(pairs, 2) {
		made[pair[0]] = []byte(pair[1])
	}
	return made
}

func withCode(spec string) bundle.Files { return files("skill.yaml", spec, "greet.py", code) }

func example(t testing.TB, name string) bundle.Files {
	t.Helper()
	read, err := bundle.ReadFolder("testdata/skills/"+name, bundle.LimitsFor(1<<20))
	require.NoError(t, err)
	return read
}

// sound reads a bundle of one skill that has no errors.
func sound(t *testing.T, in bundle.Files) manifest.Skill {
	t.Helper()
	skills, findings := manifest.Read(in)
	require.Empty(t, findings)
	require.Len(t, skills, 1)
	require.Empty(t, skills[0].Findings.Errors())
	return skills[0]
}

// clean reads a bundle of one skill that has no findings at all.
func clean(t *testing.T, in bundle.Files) *manifest.Manifest {
	t.Helper()
	skill := sound(t, in)
	require.Empty(t, skill.Findings)
	return skill.Manifest
}

func allFindings(in bundle.Files) manifest.Findings {
	skills, findings := manifest.Read(in)
	for _, skill := range skills {
		findings = append(findings, skill.Findings...)
	}
	return findings
}

// refusal returns the one error that a bundle has.
func refusal(t *testing.T, in bundle.Files) manifest.Finding {
	t.Helper()
	errs := allFindings(in).Errors()
	require.Len(t, errs, 1, "%q", []manifest.Finding(errs))
	require.NotEmpty(t, errs[0].Fix)
	return errs[0]
}
