package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

func TestAQuestionMarkInsideBracesIsText(t *testing.T) {
	files := bundle.Files{"skill.yaml": []byte(`name: ask # Why?
version: 1.0.0
description: Unsure? Use when: in doubt.
steps: [{id: check, approval: {role: owner, message: Long? Go on ?}}]
output:
  ? explicit
  : [+, -, http://a.example/?b=1, "?"]
`)}
	revised, err := manifest.Revise(files, "1.0.1", manifest.Revision{Description: "Unsure? Use when: in doubt."})
	require.NoError(t, err)
	require.Contains(t, string(revised["skill.yaml"]), "# Why?")
	for _, given := range []bundle.Files{files, revised} {
		skills, _ := manifest.Read(given)
		require.NoError(t, skills[0].Findings.Refusal())
		m := skills[0].Manifest
		require.Equal(t, []string{"Unsure? Use when: in doubt.", "Long? Go on ?"}, []string{m.Description, m.Steps[0].Approval.Message})
		require.JSONEq(t, `{"explicit": ["+", "-", "http://a.example/?b=1", "?"]}`, string(m.Output))
	}
}
