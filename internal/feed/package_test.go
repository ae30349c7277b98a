package feed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

func pack(t *testing.T, files bundle.Files) *Package {
	skills, findings := manifest.Read(files)
	require.Len(t, skills, 1, findings)
	require.NoError(t, skills[0].Findings.Refusal())
	p, err := Pack(skills[0].Manifest, skills[0].Files)
	require.NoError(t, err)
	return p
}

func TestFrontMatterIsRewrittenOnlyIfItMustBe(t *testing.T) {
	const clean = "---\nname: pdf-tools\ndescription: Reads PDFs.\n---\n\nBody.\n"
	const commented = "---\r\n# Ours.\r\ndescription: >\r\n  Reads PDFs.\r\nname: pdf-tools\r\n---\r\nBody."
	for written, want := range map[string]string{
		clean: clean, commented: commented, "\uFEFF" + clean: clean, "\n" + clean: clean,
		strings.Replace(clean, "pdf-tools", "PDF Tools", 1):   clean,
		strings.Replace(clean, "pdf-tools", "_PDF__tools", 1): clean,
		strings.Replace(clean, "name: pdf-tools\n", "", 1):    clean,
		"---\nname: pdf-tools\ndescription: Use when: reading\nargument-hint: <a>: <b>\nallowed-tools:\n- Read\n---\nBody.\n": "---\nname: pdf-tools\n" +
			"description: 'Use when: reading'\nallowed-tools:\n    - Read\nargument-hint: '<a>: <b>'\n---\n\nBody.\n",
	} {
		p := pack(t, bundle.Files{"pdf-tools/SKILL.md": []byte(written)})
		require.Equal(t, "pdf-tools", p.Name)
		require.Equal(t, want, string(p.Files["SKILL.md"]), "%q", written)
	}
}

func TestTheCommandsLimits(t *testing.T) {
	require.Equal(t, strings.Repeat("字", 1024), shorten(strings.Repeat("字", 1024)))
	require.Equal(t, strings.Repeat("字", 1023)+"…", shorten(strings.Repeat("字", 1025)))
	require.Equal(t, strings.Repeat("😀", 511)+"…", shorten(strings.Repeat("😀", 600)))

	files := bundle.Files{"SKILL.md": []byte("---\nname: a\ndescription: Many files.\n---\nBody.")}
	for i := range maxFiles {
		files[fmt.Sprint(i, ".txt")] = nil
	}
	require.Contains(t, pack(t, files).Problem, "at most 1000 files")
}
