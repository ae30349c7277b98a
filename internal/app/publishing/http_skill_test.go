package publishing_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app/publishing"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

func TestTypedTextStaysTextInTheManifest(t *testing.T) {
	for _, typed := range []string{"yes", "007", "a: b # c", `"quoted" \ 'too'`, "x\nversion: 9.9.9", "*alias &anchor !tag", "{[", "查询：订单 🙂", "description", "<<", "a\n---\nb"} {
		spec, err := publishing.HTTPSkill{
			Name: "orders", Version: "1.0.0", Description: typed, URL: " https://example.com/a?b=c ", Price: "0.000125", TimeoutSeconds: "5",
			Parameters: []publishing.Parameter{{Type: "string"}, {Name: typed, Type: "integer", Description: typed, Required: true}},
		}.Spec()
		require.NoError(t, err)
		skills, general := manifest.Read(manifest.FromParts(spec, nil, nil))
		require.Empty(t, general, string(spec))
		require.Empty(t, skills[0].Findings, string(spec))
		m := skills[0].Manifest
		require.Equal(t, []any{typed, "1.0.0", "https://example.com/a?b=c", "0.000125", 5000}, []any{m.Description, m.Version, m.Endpoints.HTTP, m.Price.Each.String(), m.Limits.TimeoutMS})
		want, err := json.Marshal(map[string]any{
			"type": "object", "required": []string{typed}, "properties": map[string]any{typed: map[string]string{"type": "integer", "description": typed}},
		})
		require.NoError(t, err)
		require.JSONEq(t, string(want), string(m.InputSchema))
	}
}

func TestAWrongFieldOfTheFormIsNamed(t *testing.T) {
	for field, skill := range map[string]publishing.HTTPSkill{
		"price":            {Price: "1,50"},
		"timeout":          {TimeoutSeconds: "0"},
		"parameter_0_name": {Parameters: []publishing.Parameter{{Description: "Has no name."}}},
		"parameter_1_name": {Parameters: []publishing.Parameter{{Name: "a"}, {Name: "a "}}},
	} {
		_, err := skill.Spec()
		require.Contains(t, fault.From(err).Details[0].Path, field)
	}
}
