package origin_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/origin"
	"skillyard/internal/origin/origintest"
)

func repository(t *testing.T, config origin.GitConfig, limits origin.Limits) *origin.Git {
	g, err := origin.NewGit(config, allowing(t, "127.0.0.1"), limits)
	require.NoError(t, err)
	return g
}

// noise does not compress to less than half.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestGitFollowsABranchOrATag(t *testing.T) {
	t.Parallel()
	server := origintest.StartGit(t, "")
	main := repository(t, origin.GitConfig{URL: " " + server.URL + "/ "}, usual)
	refused(t, main, fault.NotFound, "no commits yet")

	first := server.Commit(files{"skills/a/skill.yaml": "one", "README.md": "read me"})
	server.Run("tag", "light")
	server.Run("tag", "--annotate", "--message", "First", "v1")
	server.Run("branch", "release/1")
	require.Equal(t, first, revision(t, main))
	second := server.Commit(files{"skills/a/skill.yaml": "two"})
	require.Equal(t, second, revision(t, main))
	require.Zero(t, server.Downloads.Load(), "a revision needs no download")

	snapshot, kept, _ := fetch(t, main)
	require.Equal(t, second, snapshot.Commit)
	require.Equal(t, files{"skills/a/skill.yaml": "two", "README.md": "read me"}, kept)
	for _, ref := range []string{"light", "v1", "refs/tags/v1", "release/1"} {
		snapshot, kept, _ = fetch(t, repository(t, origin.GitConfig{URL: server.URL, Ref: ref, Path: "./skills/"}, usual))
		require.Equal(t, first, snapshot.Commit, ref)
		require.Equal(t, files{"a/skill.yaml": "one"}, kept, ref)
	}

	server.Run("reset", "--hard", first)
	snapshot, _, _ = fetch(t, main)
	require.Equal(t, first, snapshot.Commit, "after a forced push")

	refused(t, repository(t, origin.GitConfig{URL: server.URL, Ref: "nope"}, usual), fault.NotFound, `no branch or tag named "nope"`)
	refused(t, repository(t, origin.GitConfig{URL: server.URL, Path: "README.md"}, usual), fault.NotFound, `no folder "README.md"`)
	refused(t, repository(t, origin.GitConfig{URL: server.URL + "x"}, usual), fault.NotFound, "no repository")
}

func TestGitLeavesOutWhatPointsElsewhere(t *testing.T) {
	t.Parallel()
	server := origintest.StartGit(t, "")
	require.NoError(t, os.Symlink("../outside", server.Dir+"/link"))
	alike := noise(4000)
	wanted := files{"天气/SKILL.md": "雨", "a.py": alike, "b.py": alike + "as a delta", "empty": ""}
	origintest.Write(t, server.Dir, wanted)
	commit := server.Commit(files{".DS_Store": "x", "model.bin": "version https://git-lfs.github.com/spec/v1\nsize 9\n", "huge": strings.Repeat("x", 1<<20+1)})
	server.Run("update-index", "--add", "--cacheinfo", "160000,"+commit+",vendor")
	server.Run("commit", "--message", "Add a submodule")

	_, kept, leftOut := fetch(t, repository(t, origin.GitConfig{URL: server.URL}, usual))
	require.Equal(t, wanted, kept)
	require.Len(t, leftOut, 4)
	for name, reason := range (files{"link": "link", "vendor": "submodule", "model.bin": "LFS", "huge": "1.0 MiB"}) {
		require.Contains(t, leftOut[name], reason)
	}
}

func TestGitSendsItsTokenOnlyToItsOwnServer(t *testing.T) {
	t.Parallel()
	private := origintest.StartGit(t, "right")
	private.Commit(files{"a": "a"})
	fetch(t, repository(t, origin.GitConfig{URL: private.URL, Token: "right\n"}, usual))
	fetch(t, repository(t, origin.GitConfig{URL: private.URL, Token: "x-token-auth:right"}, usual))
	refused(t, repository(t, origin.GitConfig{URL: private.URL}, usual), fault.Unavailable, "asks for a token")
	require.NotContains(t, refused(t, repository(t, origin.GitConfig{URL: private.URL, Token: "wrong"}, usual), fault.Unavailable, "refused the token"), "wrong")

	// Were the token passed on, the private server would let us in.
	refused(t, repository(t, origin.GitConfig{URL: redirectTo(t, private.URL), Token: "right"}, usual), fault.Unavailable, "refused")
}

func redirectTo(t *testing.T, target string) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target+r.URL.RequestURI(), http.StatusFound)
	})
}

func TestGitObeysTheEgressRules(t *testing.T) {
	t.Parallel()
	var reached atomic.Bool
	inner := serve(t, func(http.ResponseWriter, *http.Request) { reached.Store(true) })
	outer := redirectTo(t, inner)
	address, err := url.Parse(outer)
	require.NoError(t, err)
	for _, start := range []string{inner, outer} {
		g, err := origin.NewGit(origin.GitConfig{URL: start}, allowing(t, address.Host), usual)
		require.NoError(t, err)
		refused(t, g, fault.Unavailable, "--allow-egress "+strings.TrimPrefix(inner, "http://"))
	}
	require.False(t, reached.Load())

	moved := origintest.StartGit(t, "")
	moved.Commit(files{"a": "a"})
	_, kept, _ := fetch(t, repository(t, origin.GitConfig{URL: redirectTo(t, moved.URL)}, usual))
	require.Equal(t, files{"a": "a"}, kept)
}

func TestGitRefusesWhatIsNotAWebAddress(t *testing.T) {
	for _, address := range []string{"", "/srv/skills", "file:///srv/skills", "ssh://git.test/a", "git@git.test:a/b.git", "git://git.test/a", "https://", "https://me:hunter2@git.test/a", "https://git.test/a?token=hunter2"} {
		_, err := origin.NewGit(origin.GitConfig{URL: address}, allowing(t), usual)
		requireField(t, "url", err)
		require.NotContains(t, err.Error(), "hunter2")
	}
	_, err := origin.NewGit(origin.GitConfig{URL: "https://git.test/a", Ref: "two words"}, allowing(t), usual)
	requireField(t, "ref", err)
	_, err = origin.NewGit(origin.GitConfig{URL: "https://git.test/a", Path: "../b"}, allowing(t), usual)
	requireField(t, "path", err)
}

func TestGitStopsAtItsLimits(t *testing.T) {
	t.Parallel()
	server := origintest.StartGit(t, "")
	small := repository(t, origin.GitConfig{URL: server.URL}, with(func(l *origin.Limits) { l.Bytes, l.Files = 100<<10, 20 }))
	only := func(content files) {
		server.Run("rm", "-r", "--ignore-unmatch", ".")
		server.Commit(content)
	}
	many := func(count int, content func(i int) string) files {
		all := files{}
		for i := range count {
			all[fmt.Sprint("file", i)] = content(i)
		}
		return all
	}

	only(files{"a": noise(300 << 10)})
	refused(t, small, fault.TooLarge, "download is larger than the limit of 100 KiB")
	only(files{"a": strings.Repeat("0", 4<<20)})
	refused(t, small, fault.TooLarge, "unpacked repository is larger")
	base := noise(30 << 10)
	only(many(10, func(i int) string { return fmt.Sprint(base, i) }))
	refused(t, small, fault.TooLarge, "unpacked repository is larger") // Small deltas with large results.
	only(many(10, func(int) string { return base }))
	refused(t, small, fault.TooLarge, "source is larger") // One object under many names.
	only(many(21, func(int) string { return "" }))
	refused(t, small, fault.TooLarge, "limit of 20 files")
	only(many(201, func(i int) string { return fmt.Sprint(i) }))
	refused(t, small, fault.TooLarge, "limit of 200 files and folders")

	only(files{"a": "small again"})
	_, kept, _ := fetch(t, small)
	require.Equal(t, files{"a": "small again"}, kept, "history is not downloaded")
}

func TestGitNamesWhatIsWrongWithAServer(t *testing.T) {
	t.Parallel()
	at := func(limits origin.Limits, handler http.HandlerFunc) *origin.Git {
		return repository(t, origin.GitConfig{URL: serve(t, handler)}, limits)
	}
	refused(t, at(with(func(l *origin.Limits) { l.Time = 100 * time.Millisecond }), stall), fault.Timeout, "longer than the limit of 100ms")
	refused(t, at(usual, webPage), fault.Unavailable, "not a Git repository's")
	refused(t, at(usual, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }), fault.Unavailable, "status 502")
	refused(t, at(usual, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNotFound)
		for block := make([]byte, 1<<20); ; {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	}), fault.TooLarge, "limit of 64 MiB")
}

func stall(w http.ResponseWriter, r *http.Request) {
	w.(http.Flusher).Flush()
	<-r.Context().Done()
}

func webPage(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, "<html><body>Sign in</body></html>")
}
