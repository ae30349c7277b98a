package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/origin/origintest"
	st "skillyard/internal/servertest"
	"skillyard/internal/vault"
)

const sourcesPath = "/teams/maker/sources"

func awaitSource(t testing.TB, as *st.Client, path, field, want string) {
	t.Helper()
	for began := time.Now(); as.Get(path).At(field) != want; time.Sleep(30 * time.Millisecond) {
		require.Less(t, time.Since(began), 40*time.Second, "%s never became %q: %s", field, want, as.Get(path).Body)
	}
}

func syncNow(t *testing.T, as *st.Client, path, state string) {
	t.Helper()
	as.Post(path+"/sync", nil).Want(http.StatusAccepted)
	awaitSource(t, as, path, "state", state)
}

func sendPush(t *testing.T, server *st.Server, id, secret string) int {
	const body = `{"ref": "refs/heads/main"}`
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/hooks/sources/"+id, strings.NewReader(body))
	require.NoError(t, err)
	r.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	reply, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	return reply.StatusCode
}

func failuresTold(as *st.Client) []string {
	return slices.DeleteFunc(as.Get("/notifications").Each("items", "kind"), func(kind string) bool { return kind != "source.failed" })
}

func guideText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Explains " + name + ". Use when someone asks about it.\n---\n" + body + "\n"
}

func TestALinkedRepositoryPublishesDraftsAndTellsOfEachFailureOnce(t *testing.T) {
	key := base64.StdEncoding.EncodeToString(vault.NewKey())
	admin := st.Start(t, func(setup *st.Setup) { setup.SecretKey = []string{key} })
	admin.Team("maker")
	owner := admin.Member("maker", "owner")
	admin.Replica()
	repository, spec := origintest.StartGit(t, "sesame"), st.HTTPSpec("echo", st.Upstream(t, st.Echo), "")
	first := repository.Commit(map[string]string{
		"echo/skill.yaml": spec, "broken/skill.yaml": "name: [", "guide/SKILL.md": guideText("guide", "Read it."),
		"asks/skill.yaml": st.HTTPSpec("asks", st.Upstream(t, st.Echo), "fallback_skill: echo\n"),
	})
	link := st.Object{"kind": "git", "url": repository.URL, "token_secret": "TOKEN", "webhook_secret": "HOOK"}
	for name, value := range map[string]string{"TOKEN": "sesame", "HOOK": "signs pushes"} {
		owner.Do(http.MethodPut, "/teams/maker/secrets/"+name, st.Object{"value": value}).Want(http.StatusOK)
	}
	id := owner.Post(sourcesPath, link).Want(http.StatusCreated).At("id")
	owner.Post(sourcesPath, link).Want(http.StatusConflict)
	path := sourcesPath + "/" + id
	awaitSource(t, owner, path, "state", "failing")
	results := owner.Get(path + "/results")
	require.Equal(t, []string{"failed", "published", "published", "published"}, results.Each("items", "outcome"), "%s", results.Body)
	require.Equal(t, "broken/skill.yaml", results.At("items.0.path"))
	require.Equal(t, first, owner.Get("/skills/echo").At("versions.0.commit"))
	require.EqualValues(t, 1, repository.Downloads.Load(), "one replica reads it")

	edited := strings.Replace(spec, "A skill for a test.", "A better skill.", 1)
	second := repository.Commit(map[string]string{"echo/skill.yaml": edited})
	require.Equal(t, http.StatusUnauthorized, sendPush(t, admin, id, "a guess"))
	require.Equal(t, http.StatusAccepted, sendPush(t, admin, id, "signs pushes"))
	awaitSource(t, owner, path, "commit", second)
	require.Equal(t, "A skill for a test.", owner.Get("/skills/echo").At("description"))
	require.Equal(t, "A better skill.", owner.Get("/skills/echo?version=draft").At("description"))

	browser := signedIn(t, admin, owner, "owner@maker.example")
	page := browser.take(t, way{method: http.MethodGet, address: path}).Body
	for _, shown := range []string{second[:10], "broken/skill.yaml", results.At("items.0.place"), "differs from the published 1.0.0", "/hooks/sources/" + id} {
		require.Contains(t, page, shown)
	}
	require.Contains(t, browser.take(t, way{method: http.MethodGet, address: "/skills/echo/versions"}).Body, first[:10])

	third := repository.Commit(map[string]string{"echo/skill.yaml": strings.Replace(edited, "1.0.0", "1.0.1", 1)})
	syncNow(t, owner, path, "failing")
	require.Equal(t, []string{third, first}, owner.Get("/skills/echo").Each("versions", "commit"))
	owner.Get("/skills/echo?version=draft").Want(http.StatusNotFound)
	require.Equal(t, []string{"1.0.0"}, owner.Get("/skills/guide").Each("versions", "version"))
	require.Len(t, failuresTold(owner), 1)

	owner.Do(http.MethodPut, "/teams/maker/secrets/TOKEN", st.Object{"value": "expired"}).Want(http.StatusOK)
	syncNow(t, owner, path, "unreadable")
	syncNow(t, owner, path, "unreadable")
	require.Len(t, failuresTold(owner), 2)

	owner.Do(http.MethodDelete, path, nil).Want(http.StatusNoContent)
	owner.Get("/skills/echo").Want(http.StatusOK)
	require.Subset(t, admin.Get("/audit").Each("items", "action"), []string{"source.link", "source.sync", "source.unlink"})
}

func TestALinkedBucketPublishesOnlyWithItsPersonsPresentRights(t *testing.T) {
	admin, owner := importer(t)
	bucket := origintest.StartS3(t)
	bucket.Put(map[string]string{"live/guide/SKILL.md": guideText("guide", "One."), "other/more/SKILL.md": guideText("more", "One.")})
	for name, value := range map[string]string{"ID": bucket.AccessKey, "KEY": bucket.SecretKey} {
		owner.Do(http.MethodPut, "/teams/maker/secrets/"+name, st.Object{"value": value}).Want(http.StatusOK)
	}
	path := sourcesPath + "/" + admin.Member("maker", "maintainer").Post(sourcesPath, st.Object{
		"kind": "s3", "endpoint": bucket.Endpoint, "region": bucket.Region, "bucket": bucket.Bucket, "prefix": "live",
		"access_key_secret": "ID", "secret_key_secret": "KEY", "promote": true,
	}).Want(http.StatusCreated).At("id")
	awaitSource(t, owner, path, "state", "in_step")
	syncNow(t, owner, path, "in_step")
	require.Equal(t, []string{"1.0.0"}, owner.Get("/skills/guide").Each("versions", "version"))
	owner.Get("/skills/more").Want(http.StatusNotFound)

	admin.Do(http.MethodDelete, "/teams/maker/members/maintainer@maker.example", nil).Want(http.StatusNoContent)
	bucket.Put(map[string]string{"live/guide/SKILL.md": guideText("guide", "Two.")})
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Exec("UPDATE skill_sources SET next_sync_at = created_at").Error)
	awaitSource(t, owner, path, "state", "unreadable")
	require.Contains(t, owner.Get(path).At("failure"), "may no longer publish")
	require.Equal(t, "1.0.0", owner.Get("/skills/guide").At("version"))
	syncNow(t, owner, path, "in_step")
	require.Equal(t, "1.0.1", owner.Get("/skills/guide").At("version"))
}

func answerFiles(version string, n int) map[string]string {
	return map[string]string{"answer/skill.yaml": st.Spec("answer", version, ""), "answer/main.py": fmt.Sprintf("def execute(input):\n    return {'n': %d}\n", n)}
}

// linkedFolder returns a folder that the team "maker" has linked, with a Python skill that is published.
func linkedFolder(t testing.TB) (admin *st.Server, dir, path string) {
	admin, dir = st.Start(t), t.TempDir()
	admin.Team("maker")
	origintest.Write(t, dir, answerFiles("1.0.0", 0))
	link := st.Object{"kind": "folder", "path": dir, "promote": true}
	require.Contains(t, admin.Post(sourcesPath, link).Want(http.StatusBadRequest).At("error_message"), "An administrator can allow")
	admin.Post("/source-folders", st.Object{"team": "maker", "path": dir}).Want(http.StatusCreated)
	path = sourcesPath + "/" + admin.Post(sourcesPath, link).Want(http.StatusCreated).At("id")
	awaitSource(t, admin.Client, path+"/results", "items.0.outcome", "published")
	return admin, dir, path
}

func awaitAnswer(t testing.TB, agent *st.Client, version string, n int) {
	call := st.Object{}
	if version != "" {
		call["version"] = version
	}
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		reply := agent.Post("/skills/answer/invoke", call)
		if reply.At("data.n") == fmt.Sprint(n) {
			return
		}
		require.Less(t, time.Since(began), 40*time.Second, "%s", reply.Body)
	}
}

func TestAnAllowedFolderIsCallableAsItIsSaved(t *testing.T) {
	admin, dir, path := linkedFolder(t)
	admin.Post(sourcesPath, st.Object{"kind": "folder", "path": dir + "/.."}).Want(http.StatusBadRequest)
	agent := admin.Agent("maker")
	origintest.Write(t, dir, answerFiles("1.0.0", 1))
	awaitAnswer(t, agent, "draft", 1)
	awaitAnswer(t, agent, "", 0)
	origintest.Write(t, dir, answerFiles("1.0.1", 1))
	awaitAnswer(t, agent, "", 1)

	require.NoError(t, os.Symlink("nowhere", filepath.Join(dir, "answer", "data.txt")))
	origintest.Write(t, dir, answerFiles("1.0.2", 2))
	awaitSource(t, admin.Client, path, "state", "failing")
	require.Contains(t, admin.Get(path+"/results").At("items.0.reason"), "answer/data.txt, which was left out")
	awaitAnswer(t, agent, "", 1)

	admin.Do(http.MethodDelete, "/source-folders/"+admin.Get("/source-folders").At("items.0.id"), nil).Want(http.StatusNoContent)
	syncNow(t, admin.Client, path, "unreadable")
}

// BenchmarkSavedFileIsCallable times from saving a Python file until a call runs the new code.
func BenchmarkSavedFileIsCallable(b *testing.B) {
	admin, dir, _ := linkedFolder(b)
	agent := admin.Agent("maker")
	save := func(n int) time.Duration {
		began := time.Now()
		origintest.Write(b, dir, answerFiles("1.0.0", n))
		awaitAnswer(b, agent, "draft", n)
		return time.Since(began)
	}
	save(1)
	var slowest time.Duration
	for n := 2; b.Loop(); n++ {
		slowest = max(slowest, save(n))
	}
	b.ReportMetric(float64(slowest.Milliseconds()), "slowest-ms")
}
