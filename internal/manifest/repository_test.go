package manifest_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/manifest"
)

func addSkill(repo bundle.Files, name, version, source string) {
	file := name + "_v" + version
	repo["specs/"+file+".yaml"] = fmt.Appendf(nil, "name: %s\nversion: %s\ndescription: A skill.\n", name, version)
	repo["code/"+file+".py"] = []byte(source + "def execute(x): pass\n")
}

func TestOneSkillDoesNotDependOnTheOthers(t *testing.T) {
	repo := files("README.md", "All our skills.", ".github/ci.yml", "name: ci", "code/util.py", "",
		"code/requirements.txt", "idna", "data/words.txt", "a")
	addSkill(repo, "alpha", "1.9.0", "import util\n")
	alone := sound(t, repo)
	require.Equal(t, []string{"code/alpha_v1.9.0.py", "code/requirements.txt", "code/util.py", "data/words.txt", "specs/alpha_v1.9.0.yaml"}, alone.Files.Paths())
	require.Equal(t, "code/requirements.txt", alone.Manifest.Entry.Requirements)
	require.Equal(t, "All our skills.", alone.Readme)

	addSkill(repo, "alpha", "1.10.0", "")
	addSkill(repo, "beta", "1.0.0", "")
	maps.Copy(repo, files("tests/test_beta.py", "", "specs/beta.md", "About beta.", "README.md", "More skills.",
		"other/skill.yaml", header, "other/greet.py", code, "other/notes.txt", ""))
	skills, findings := manifest.Read(repo)
	require.Empty(t, findings)
	require.Len(t, skills, 4)
	require.Equal(t, alone.Files.Digest(), skills[0].Files.Digest())
	require.Equal(t, "1.10.0", skills[1].Manifest.Version)
	require.Equal(t, "About beta.", skills[2].Readme)
	require.Contains(t, skills[2].Files, "tests/test_beta.py")
	require.Equal(t, []string{"greet.py", "notes.txt", "skill.yaml"}, skills[3].Files.Paths())
	require.Equal(t, "other", skills[3].Root)
}

func TestAnImportedSkillGoesAlong(t *testing.T) {
	skills, _ := manifest.Read(files("greet.yml", header, "greet.py", "from wave import execute as wave\n"+code,
		"wave.yml", strings.Replace(header, "greet", "wave", 1), "wave.py", "def execute(x): pass"))
	require.Equal(t, []string{"greet.py", "greet.yml", "wave.py"}, skills[0].Files.Paths())
	require.Equal(t, []string{"wave.py", "wave.yml"}, skills[1].Files.Paths())
}

func TestRequirementsAboveTheFolderServeIt(t *testing.T) {
	skill := sound(t, files("requirements.txt", "idna", "a/skill.yaml", header, "a/greet.py", code))
	require.Equal(t, "idna", string(skill.Files[skill.Manifest.Entry.Requirements]))
}

func TestTheManifestWinsOverItsFileName(t *testing.T) {
	skill := sound(t, files("manifests/greet_v0.9.0.yaml", header, "executables/greet_v0.9.0.py", code))
	require.Equal(t, "1.0.0", skill.Manifest.Version)
	require.Equal(t, "manifests/greet_v0.9.0.yaml:2: The file's name disagrees with its manifest, so the skill is greet 1.0.0. "+
		"Rename the file to greet_v1.0.0.yaml.", skill.Findings[0].String())
}

func TestOtherDocumentsAreNotSkills(t *testing.T) {
	repo := withCode(header)
	maps.Copy(repo, files(
		"package.json", `{"name": "greet", "version": "1.0.0", "description": "x"}`,
		"tool.json", `{"name": "lookup", "description": "x", "input_schema": {}}`,
		"config.yaml", "version: {{ broken", "tests/skill.yaml", "name: fixture",
		"SKILL.md", "---\nname: greet\n---\nHow to greet.", "templates/SKILL.md", "# Template"))
	skill := sound(t, repo)
	require.Equal(t, repo.Paths(), skill.Files.Paths())
	require.Equal(t, "How to greet.", skill.Readme)
}

func TestABrokenManifestIsNeverPassedOver(t *testing.T) {
	for name, spec := range map[string]string{
		"specs/wave.yaml":        "name: wave\nversion: 1.0.0\ndescription: x\ninput_schema: {\n",
		"specs/hook.yaml":        "name: hook\ndescription: x\n" + remote,
		"specs/bow_v1.0.0.yaml":  "name: bow\nversion: 1.0.0\ndescription: x\n",
		"specs/copy_v1.0.0.yaml": "name: Al-pha\nversion: 2.0.0\ndescription: x\n" + remote,
	} {
		repo := files(name, spec)
		addSkill(repo, "alpha", "1.0.0", "")
		require.Equal(t, name, refusal(t, repo).File)
	}
}

func TestAnEmptyManifestBesideItsCodeIsReported(t *testing.T) {
	require.Contains(t, refusal(t, files("manifests/greet_v1.0.0.yaml", "", "executables/greet_v1.0.0.py", code)).Reason, "is empty")
}

func TestTooManySkills(t *testing.T) {
	repo := bundle.Files{}
	for i := range 1001 {
		addSkill(repo, fmt.Sprint("s", i), "1.0.0", "")
	}
	require.Contains(t, refusal(t, repo).Reason, "more than 1000 skills")
}

func BenchmarkRead200Skills(b *testing.B) {
	repo, one := bundle.Files{}, example(b, "manifest-repo")
	for i := range 200 {
		rename := strings.NewReplacer("word_stats", fmt.Sprint("skill_", i))
		for name, content := range one {
			repo[rename.Replace(name)] = []byte(rename.Replace(string(content)))
		}
	}
	for b.Loop() {
		skills, _ := manifest.Read(repo)
		require.Len(b, skills, 200)
	}
}
