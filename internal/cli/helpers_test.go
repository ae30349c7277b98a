package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/cli"
	"skillyard/internal/servertest"
)

// user is someone at a shell, with an empty folder to work in and nothing saved.
type user struct {
	t *testing.T
	// typed is the next command's standard input.
	typed string
}

func newUser(t *testing.T) *user {
	t.Setenv("HOME", t.TempDir())
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if name == "XDG_CONFIG_HOME" || name == "XDG_CACHE_HOME" || strings.HasPrefix(name, "SKILLYARD_") && !strings.Contains(name, "TEST") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	t.Chdir(t.TempDir())
	return &user{t: t}
}

type result struct{ out, err string }

// at reads a field of the JSON on standard output.
func (r result) at(path string) string { return (&servertest.Reply{Body: r.out}).At(path) }

// run runs a command that must end with that status.
func (u *user) run(status int, args ...string) result {
	u.t.Helper()
	var out, err strings.Builder
	got := cli.Run(u.t.Context(), args, cli.Terminal{In: strings.NewReader(u.typed), Out: &out, Err: &err})
	u.typed = ""
	require.Equal(u.t, status, got, "skillyard %s\n%s%s", strings.Join(args, " "), &out, &err)
	return result{out.String(), err.String()}
}

func (u *user) login(as *servertest.Client) {
	u.t.Helper()
	u.run(0, "login", "--url", as.URL, "--token", as.Token)
}

func (u *user) write(name, content string) {
	u.t.Helper()
	require.NoError(u.t, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(u.t, os.WriteFile(name, []byte(content), 0o666))
}

func (u *user) read(name string) string {
	u.t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(u.t, err)
	return string(content)
}

func (u *user) edit(name, from, to string) {
	u.t.Helper()
	require.Contains(u.t, u.read(name), from)
	u.write(name, strings.Replace(u.read(name), from, to, 1))
}
