package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"skillyard/internal/cli"
	"skillyard/internal/servertest"
)

// TestMain lets a shell run the tests' own program as skillyard, which saves building another.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_SKILLYARD") != "" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	}
	m.Run()
}

// ciJob runs what docs/pull-requests.md shows, in the current folder.
type ciJob struct {
	t *testing.T
	// plain is the commands for any other CI.
	plain    []string
	workflow struct {
		Jobs map[string]struct {
			Env   map[string]string
			Steps []struct{ If, Run string }
		}
	}
	temp     string
	settings *strings.Replacer
}

func newCIJob(t *testing.T, as *servertest.Client, team string) *ciJob {
	doc, err := os.ReadFile("../../docs/pull-requests.md")
	require.NoError(t, err)
	job := &ciJob{t: t, temp: t.TempDir()}
	for _, block := range regexp.MustCompile("(?s)```(yaml|sh)\n(.*?)```").FindAllSubmatch(doc, -1) {
		if string(block[1]) == "sh" {
			job.plain = append(job.plain, string(block[2]))
		} else {
			require.NoError(t, yaml.Unmarshal(block[2], &job.workflow))
		}
	}
	require.Len(t, job.plain, 2)
	self, err := os.Executable()
	require.NoError(t, err)
	download := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "#!/bin/sh\nRUN_AS_SKILLYARD=1 exec '%s' \"$@\"\n", self)
	}))
	t.Cleanup(download.Close)
	job.settings = strings.NewReplacer("${{ vars.SKILLYARD_URL }}", as.URL, "${{ vars.SKILLYARD_TEAM }}", team,
		"${{ secrets.SKILLYARD_TOKEN }}", as.Token, "${{ vars.SKILLYARD_DOWNLOAD }}", download.URL)
	return job
}

// on runs the workflow's steps for an event, which must end with that status.
func (j *ciJob) on(event string, status int) string {
	j.t.Helper()
	var scripts []string
	for _, step := range j.workflow.Jobs["skills"].Steps {
		if step.Run != "" && (step.If == "" || step.If == "github.event_name == '"+event+"'") {
			scripts = append(scripts, step.Run)
		}
	}
	require.Len(j.t, scripts, 2)
	j.shell(scripts[0], 0)
	return j.shell(scripts[1], status)
}

func (j *ciJob) shell(script string, status int) string {
	j.t.Helper()
	pathFile := filepath.Join(j.temp, "path")
	added, _ := os.ReadFile(pathFile)
	command := exec.CommandContext(j.t.Context(), "sh", "-e", "-c", script)
	command.Env = []string{"PATH=" + strings.ReplaceAll(string(added), "\n", ":") + os.Getenv("PATH"), "RUNNER_TEMP=" + j.temp, "GITHUB_PATH=" + pathFile}
	for name, value := range j.workflow.Jobs["skills"].Env {
		command.Env = append(command.Env, name+"="+j.settings.Replace(value))
	}
	printed, err := command.CombinedOutput()
	require.Equal(j.t, status, command.ProcessState.ExitCode(), "%s\n%s%v", script, printed, err)
	return string(printed)
}

func TestTheDocumentedJobChecksAPullRequestAndPublishesAMerge(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	server.Team("rival")
	endpoint := "endpoints: {http: '" + servertest.Upstream(t, servertest.Echo) + "'}"
	server.Publish("rival", servertest.Spec("taken", "1.0.0", endpoint), "").Want(http.StatusCreated)
	job := newCIJob(t, server.Member("maker", "maintainer"), "maker")
	u := newUser(t)

	u.write("skills/echo/skill.yaml", servertest.Spec("echo", "1.0.0", endpoint))
	require.Contains(t, job.on("pull_request", 0), "ok      echo 1.0.0")
	server.Get("/skills/echo").Want(http.StatusNotFound)
	require.Contains(t, job.on("push", 0), "Published echo 1.0.0.")
	require.Equal(t, "Nothing new: everything in skills is already published with these files.\n", job.on("push", 0))

	u.write("skills/notes/SKILL.md", "---\nname: notes\ndescription: Take notes. Use when a meeting ends.\n---\nBe brief.\n")
	checked := job.on("pull_request", 0)
	require.Contains(t, checked, "same    echo 1.0.0")
	require.NotContains(t, checked, "file=skills/echo", "advice on what the pull request does not touch")
	require.Equal(t, "Published notes 1.0.0.\n", job.shell(job.plain[1], 0))
	require.Contains(t, job.shell(job.plain[1], 0), "Nothing new")

	u.edit("skills/notes/SKILL.md", "brief", "very brief")
	u.edit("skills/echo/skill.yaml", "for a test", "that changed")
	require.Contains(t, job.on("pull_request", 1), "::error file=skills/echo/skill.yaml,line=2,title=version-exists::")
	require.Contains(t, job.on("push", 1), "Nothing was published")
	require.Equal(t, "1.0.0", server.Get("/skills/notes").At("versions.0.version"))

	u.write("skills/echo/skill.yaml", servertest.Spec("echo", "1.1.0", endpoint+"\ninput_schema: {type: object, required: [text], properties: {text: {type: string}}}"))
	u.write("skills/taken/skill.yaml", servertest.Spec("taken", "2.0.0", endpoint))
	require.Regexp(t, `(?s)\[version-too-small\].*Publish it as 2\.0\.0.*\[name-taken\]`, job.shell(job.plain[0], 1))

	require.NoError(t, os.RemoveAll("skills/taken"))
	u.edit("skills/echo/skill.yaml", "1.1.0", "2.0.0")
	require.Regexp(t, `(?s)Published echo 2\.0\.0.*Published notes 1\.0\.1`, job.on("push", 0))
}

func TestPublishingASkillWithNoVersionTwiceAddsOneVersion(t *testing.T) {
	server := servertest.Start(t)
	server.Team("maker")
	server.Team("rival")
	u := newUser(t)
	u.login(server.Member("maker", "maintainer"))
	u.write("skills/notes/SKILL.md", "---\nname: notes\ndescription: Take notes. Use when a meeting ends.\n---\nBe brief.\n")
	require.Equal(t, "Published notes 1.0.0.\n", u.run(0, "publish", "skills").out)
	require.JSONEq(t, `{"items": [], "unchanged": true}`, u.run(0, "publish", "skills", "--json").out)
	require.Contains(t, u.run(0, "publish", "skills", "--draft").out, "Saved a draft")
	require.Contains(t, u.run(0, "publish", "skills").out, "Nothing new")

	u.edit("skills/notes/SKILL.md", "brief", "very brief")
	require.Contains(t, u.run(0, "publish", "skills").out, "Published notes 1.0.1")
	require.Contains(t, u.run(0, "publish", "skills").out, "Nothing new")

	u.login(server.Member("rival", "maintainer"))
	require.Contains(t, u.run(1, "publish", "skills").err, "name-taken")
}
