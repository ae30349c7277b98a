package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
)

func agentSkill(t *testing.T, frontMatter string) manifest.Skill {
	t.Helper()
	return sound(t, files("notes/SKILL.md", "---\n"+frontMatter+"\n---\n\n# Notes\n\n---\n"))
}

func TestAgentSkillFolder(t *testing.T) {
	skill := sound(t, example(t, "skill-md"))
	m := skill.Manifest
	require.Equal(t, []any{manifest.Instructions, "incident-summary", "1.0.0", "SKILL.md"}, []any{m.Kind, m.Name, m.Version, m.Instructions})
	require.Equal(t, []string{"SKILL.md", "template.md"}, skill.Files.Paths())
	require.Regexp(t, `^# Incident summary`, skill.Readme)
}

func TestAgentSkillVersions(t *testing.T) {
	for written, want := range map[string]string{
		"": "", "version: 1.10": "1.10.0", "version: v2": "2.0.0", "metadata:\n  version: '1.3'\n  own: [a]": "1.3.0",
	} {
		skill := agentSkill(t, "description: x\nlicense: MIT\n"+written)
		require.Equal(t, want, skill.Manifest.Version)
		require.Equal(t, "notes", skill.Manifest.Name)
		require.Empty(t, skill.Findings)
	}
	require.Equal(t, 4, refusal(t, files("SKILL.md", "---\nname: a\ndescription: x\nversion: latest\n---\n")).Line)
}

func TestAgentSkillProseIsText(t *testing.T) {
	for written, want := range map[string]string{
		"Checks a project: lint, tests.":          "Checks a project: lint, tests.",
		"@Observable and 'quotes'":                "@Observable and 'quotes'",
		"Reviews code.\n  Use when: asked.":       "Reviews code. Use when: asked.",
		`"Fast" mode: on`:                         `"Fast" mode: on`,
		"x\nargument-hint: [file] [line]":         "x",
		"|\n  description: a: b\nmodel: a: b":     "description: a: b",
		"`code` first\r\nmetadata:\r\n  key: val": "`code` first",
	} {
		require.Equal(t, want, agentSkill(t, "name: notes\ndescription: "+written).Manifest.Description)
	}
}

func TestAgentSkillOddFieldsOnlyWarn(t *testing.T) {
	skill := agentSkill(t, "name: PDF Tools\ndescription: x\nauthor: {team: docs}\ntags: pdf, forms\norigin: here")
	require.Equal(t, []any{"pdf-tools", "PDF Tools", []string{"pdf", "forms"}}, []any{skill.Manifest.Name, skill.Manifest.Title, skill.Manifest.Tags})
	var lines []int
	for _, finding := range skill.Findings {
		lines = append(lines, finding.Line)
	}
	require.Equal(t, []int{2, 4, 6}, lines)
}

func TestAgentSkillNeedsFrontMatter(t *testing.T) {
	require.Contains(t, refusal(t, files("SKILL.md", "# Notes")).Reason, "no front matter")
	require.Equal(t, `"description" is missing.`, refusal(t, files("SKILL.md", "---\nname: a\n---")).Reason)
	require.Equal(t, `"name" is missing.`, refusal(t, files("SKILL.md", "---\ndescription: a\n---")).Reason)
}
