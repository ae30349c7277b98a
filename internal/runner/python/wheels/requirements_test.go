package wheels

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"skillyard/internal/bundle"
)

func TestRequirementsAsPeopleSaveThem(t *testing.T) {
	hash := strings.Repeat("a", 64)
	clean := "# 依赖\nPy_YAML[c, d] >= 6.0, <7  # why\n\nsix==1.16.0 \\\n    --hash=sha256:" + hash + "\n    # via x\n" +
		"tomli (>=2) ; python_version < \"3.11\" and os_name != 'nt'"
	want := []requirement{
		{name: "py-yaml", text: "Py_YAML[c, d] >= 6.0, <7", line: 2},
		{name: "six", text: "six==1.16.0", line: 4, hashes: []string{hash}},
		{name: "tomli", text: `tomli (>=2) ; python_version < "3.11" and os_name != 'nt'`, line: 7},
	}
	windows := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	require.NoError(t, err)
	for _, saved := range []string{clean, clean + "\n", clean + " \\", "\ufeff" + windows, wide, strings.ReplaceAll(clean, "\n", "\r")} {
		found, problems := parseRequirements("requirements.txt", []byte(saved))
		require.Empty(t, problems)
		require.Equal(t, want, found)
	}
}

func TestRequirementsCannotPointPipElsewhere(t *testing.T) {
	for reason, refused := range map[string][]string{
		"The option": {"-r other.txt", "-e .", "--index-url=https://a:secret@example.com", "six --no-binary six",
			"six; os_name == 'a --pre b'", "-\\\ni x", "six\v--pre"},
		"A URL or a path":      {"six @ https://a:secret@example.com/six.whl", "git+https://example.com/x", ".", "../x", "wheels/x.whl", "x.tar.gz", `C:\x`},
		"is not a requirement": {"six=1.0", "${NAME}", "pip install six", "six\x00", "sïx"},
		"A hash must":          {"six==1 --hash=md5:00"},
	} {
		for _, line := range refused {
			_, problems := parseRequirements("requirements.txt", []byte("fine\n"+line))
			require.Len(t, problems, 1, line)
			require.Equal(t, 2, problems[0].Line)
			require.Contains(t, problems[0].Reason, reason, line)
			require.NotContains(t, problems[0].Reason, "secret")
		}
	}
	_, problems := parseRequirements("requirements.txt", []byte(strings.Repeat("six\n", maxRequirements+1)))
	require.ErrorContains(t, problems, "more than 500")
	require.ErrorContains(t, Config{Base: []string{"six", "-e ."}}.Validate(), "base package 2")
}

func TestAnEmptyFileNeedsNoPip(t *testing.T) {
	set, err := NewStore(nil, Config{}, nil).Resolve(t.Context(), bundle.Files{"requirements.txt": []byte("# none\r\n")}, "requirements.txt")
	require.NoError(t, err)
	require.Empty(t, set)
}
