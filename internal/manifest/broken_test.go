package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/manifest"
)

func TestABrokenManifestLeavesItsNeighboursFilesAlone(t *testing.T) {
	const runs = "def execute(input): pass\n"
	wave := strings.Replace(header, "greet", "wave", 1)
	for _, source := range []string{"wave.yaml", "spec.yaml"} {
		known := map[string]string{source: "wave"}
		for damaged, known := range map[string]map[string]string{
			wave: nil, wave + "input_schema: [": nil,
			wave + "tags: [": known, "name: [": known, "": known, "<<<<<<< HEAD\n" + wave: known, "version: 1.0.0": known,
		} {
			skills, findings := manifest.ReadAgain(files("greet.yaml", header, "greet.py", code, "shared.py", "",
				source, damaged, "wave.py", runs, "wave.md", "Waves.", "tests/test_wave.py", ""), known)
			var greet []string
			for _, skill := range skills {
				if findings = append(findings, skill.Findings...); skill.Source == "greet.yaml" {
					greet = skill.Files.Paths()
				}
			}
			require.Equal(t, []string{"greet.py", "greet.yaml", "shared.py"}, greet, "%s: %q", source, damaged)
			if damaged != wave {
				require.NotEmpty(t, findings.Errors(), "%s: %q", source, damaged)
				require.Equal(t, source, findings.Errors()[0].File)
			}
		}
	}
}
