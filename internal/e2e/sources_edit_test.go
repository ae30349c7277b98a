package e2e

import (
	"net/http"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/origin/origintest"
	st "skillyard/internal/servertest"
)

func TestASourceIsEditedInPlace(t *testing.T) {
	t.Parallel()
	admin, owner := importer(t)
	repository := origintest.StartGit(t, "sesame")
	repository.Commit(map[string]string{"guide/SKILL.md": guideText("guide", "One.")})
	repository.Run("switch", "--create", "next")
	next := repository.Commit(map[string]string{"more/SKILL.md": guideText("more", "One.")})
	owner.Do(http.MethodPut, "/teams/maker/secrets/TOKEN", st.Object{"value": "sesame"}).Want(http.StatusOK)
	path := sourcesPath + "/" + admin.Post(sourcesPath, st.Object{"kind": "git", "url": repository.URL, "ref": "main", "poll_seconds": 7200}).Want(http.StatusCreated).At("id")
	awaitSource(t, owner, path, "state", "unreadable")
	require.Equal(t, 1, countRows(t, admin, "skill_sources WHERE next_sync_at < created_at + interval '10 minutes'"), "a failure is tried again soon")
	linker := owner.Get(path).At("publishes_as")

	settings := st.Object{"url": repository.URL, "ref": "main", "token_secret": "TOKEN", "poll_seconds": 1}
	require.Contains(t, owner.Do(http.MethodPut, path, settings).Want(http.StatusBadRequest).At("error_message"), "10 seconds")
	settings["poll_seconds"] = 7200
	require.NotEqual(t, linker, owner.Do(http.MethodPut, path, settings).Want(http.StatusOK).At("publishes_as"))
	awaitSource(t, owner, path, "state", "in_step")
	require.Equal(t, 1, countRows(t, admin, "skill_sources WHERE next_sync_at > synced_at + interval '1 hour'"))
	owner.Get("/skills/more").Want(http.StatusNotFound)

	browser := signedIn(t, admin, owner, "owner@maker.example")
	page := browser.take(t, way{method: http.MethodGet, address: path + "/edit"}).Body
	for _, filled := range []string{repository.URL, "TOKEN", "7200"} {
		require.Contains(t, page, `value="`+filled+`"`)
	}
	form := url.Values{"url": {repository.URL}, "ref": {"next"}, "token_secret": {"TOKEN"}, "webhook_secret": {"UNSET"}, "poll_seconds": {"hourly"}}
	require.Contains(t, browser.take(t, way{method: http.MethodPost, address: path + "/edit", body: form.Encode()}).Body, `value="hourly"`)
	form.Del("poll_seconds")
	browser.take(t, way{method: http.MethodPost, address: path + "/edit", body: form.Encode()})
	awaitSource(t, owner, path, "commit", next)
	require.Regexp(t, `refuses every push\.[^<]*UNSET`, browser.take(t, way{method: http.MethodGet, address: path}).Body)
	owner.Get("/skills/more").Want(http.StatusOK)
	require.Equal(t, []string{"1.0.0"}, owner.Get("/skills/guide").Each("versions", "version"))
	require.Equal(t, 1, countRows(t, admin, `audit_entries WHERE action = 'source.edit' AND before::json->>'ref' = 'main' AND after::json->>'ref' = 'next'`))

	owner.Post(sourcesPath, st.Object{"kind": "git", "url": repository.URL, "ref": "main"}).Want(http.StatusCreated)
	owner.Do(http.MethodPut, path, settings).WantError(http.StatusConflict, "CONFLICT")
}

func TestAMovedFolderIsWatchedAndATypoThereChangesNoNeighbour(t *testing.T) {
	t.Parallel()
	admin, dir, path := linkedFolder(t)
	flat := t.TempDir()
	const runs = "def execute(input):\n    return {}\n"
	origintest.Write(t, flat, map[string]string{"one.yaml": st.Spec("one", "1.0.0", ""), "one.py": runs, "two.yaml": st.Spec("two", "1.0.0", ""), "two.py": runs})
	settings := st.Object{"path": flat, "poll_seconds": 3600}
	admin.Do(http.MethodPut, path, settings).Want(http.StatusBadRequest)
	require.Equal(t, filepath.Clean(dir), admin.Get(path).At("address"))
	admin.Post("/source-folders", st.Object{"team": "maker", "path": flat}).Want(http.StatusCreated)
	admin.Do(http.MethodPut, path, settings).Want(http.StatusOK)
	awaitSource(t, admin.Client, path, "state", "in_step")

	for _, typo := range []string{"name: [", ""} {
		origintest.Write(t, flat, map[string]string{"two.yaml": typo})
		awaitSource(t, admin.Client, path, "state", "failing")
		syncNow(t, admin.Client, path, "failing")
		results := admin.Get(path + "/results")
		require.Equal(t, []string{"two.yaml", "one.yaml"}, results.Each("items", "path"))
		require.Equal(t, []string{"failed", "published"}, results.Each("items", "outcome"))
	}
	admin.Get("/skills/one?version=draft").Want(http.StatusNotFound)
}
