package cli_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestLogin(t *testing.T) {
	server := servertest.Start(t)
	server.Team("one")
	server.Team("two")
	u := newUser(t)
	configDir, err := os.UserConfigDir()
	require.NoError(t, err)
	saved := filepath.Join(configDir, "skillyard", "login.json")

	require.Contains(t, u.run(2, "search").err, "skillyard login")
	require.Contains(t, u.run(2, "login", "--url", "example", "--token", "x").err, "a scheme and a host")
	require.Contains(t, u.run(2, "login", "--url", server.URL).err, "No token was given")
	require.Contains(t, u.run(1, "login", "--url", server.URL, "--token", "wrong").err, "UNAUTHENTICATED")
	require.NoFileExists(t, saved)

	u.write(saved, "{")
	require.Contains(t, u.run(1, "search").err, "login.json cannot be read")
	u.login(server.Member("one", "owner"))
	info, err := os.Stat(saved)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	require.Contains(t, u.run(0, "search", "--url", server.URL+"/api/v1/").err, "No skill matches.")

	server.Do(http.MethodPut, "/teams/two/members/owner@one.example", servertest.Object{"role": "member"}).Want(http.StatusOK)
	require.Contains(t, u.run(2, "subscribe", "anything").err, "--team: one, two")

	t.Setenv("SKILLYARD_TOKEN", "wrong")
	require.Equal(t, "UNAUTHENTICATED", u.run(1, "search", "--json").at("error_code"))
	u.run(0, "search", "--token", server.Token)
}

func TestTheSavedTokenGoesToItsOwnServerOnly(t *testing.T) {
	var requests atomic.Int32
	other := servertest.Upstream(t, func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	own := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/me" {
			http.Redirect(w, r, other, http.StatusTemporaryRedirect)
			return
		}
		_, _ = io.WriteString(w, `{"id": "user:1"}`)
	})
	u := newUser(t)
	u.run(0, "login", "--url", own, "--token", "saved")

	require.Contains(t, u.run(1, "search").err, "redirects to "+other)
	require.Contains(t, u.run(2, "search", "--url", other).err, "No token is saved for "+other)
	t.Setenv("SKILLYARD_URL", other)
	u.run(2, "search")
	require.Zero(t, requests.Load())
	require.Contains(t, u.run(1, "search", "--token", "given").err, "not as a Skillyard server does")
}

func TestAServersTextCannotSteerTheTerminal(t *testing.T) {
	const text = `a\u001b[2J\r\u0007` + "\u009b\u202e\x7fz"
	url := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusUnprocessableEntity)
		}
		_, _ = io.WriteString(w, `{"error_code": "NO", "error_message": "`+text+`", "items": [{"name": "`+text+`"}], "trace": {"log": "`+text+`"}}`)
	})
	u := newUser(t)
	t.Setenv("SKILLYARD_URL", url)
	t.Setenv("SKILLYARD_TOKEN", "given")
	asJSON := u.run(0, "search", "--json")
	require.Equal(t, "a\x1b[2J\r\a\u009b\u202e\x7fz", asJSON.at("items.0.name"), "a script still gets the very text")
	for _, r := range []result{asJSON, u.run(0, "search"), u.run(0, "trace", "1"), u.run(1, "call", "x"), u.run(1, "call", "x", "--json")} {
		require.Contains(t, r.out+r.err, `a\u001b[2J`)
		require.NotRegexp(t, "[\x1b\r\a\u009b\u202e\x7f]", r.out+r.err)
	}
}
