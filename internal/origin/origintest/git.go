// Package origintest starts the servers that tests of sources fetch from. They listen on loopback.
package origintest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Git is a repository with the branch main and no commits yet, served by git http-backend.
type Git struct {
	// URL is the address to clone from, and Dir the working tree.
	URL, Dir string
	// Downloads counts the requests for a pack.
	Downloads atomic.Int64
	t         testing.TB
}

// The developer's own settings, such as signing or hooks, must not apply.
var gitEnvironment = []string{"GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"}

// StartGit serves until the test ends. Unless token is empty, it must be sent as the password.
func StartGit(t testing.TB, token string) *Git {
	t.Helper()
	program, err := exec.LookPath("git")
	require.NoError(t, err, "run deploy/setup.sh test")
	root := t.TempDir()
	g := &Git{Dir: filepath.Join(root, "skills.git"), t: t}
	require.NoError(t, os.Mkdir(g.Dir, 0o777))
	g.Run("init", "--initial-branch", "main")
	backend := &cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: append([]string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}, gitEnvironment...),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); token != "" && password != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "Not a valid token: "+password, http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodPost {
			g.Downloads.Add(1)
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	g.URL = server.URL + "/skills.git"
	return g
}

// Run runs git in the working tree and returns what it printed.
func (g *Git) Run(args ...string) string {
	g.t.Helper()
	settings := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	command := exec.CommandContext(g.t.Context(), "git", append(settings, args...)...)
	command.Dir, command.Env = g.Dir, append([]string{"PATH=" + os.Getenv("PATH")}, gitEnvironment...)
	printed, err := command.CombinedOutput()
	require.NoError(g.t, err, "git %s: %s", args, printed)
	return strings.TrimSpace(string(printed))
}

// Commit writes files, commits every change in the working tree, and returns the commit's hash.
func (g *Git) Commit(files map[string]string) string {
	g.t.Helper()
	Write(g.t, g.Dir, files)
	g.Run("add", "--all")
	g.Run("commit", "--allow-empty", "--message", "Change the skills")
	return g.Run("rev-parse", "HEAD")
}

// Write saves files under a folder.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
}
