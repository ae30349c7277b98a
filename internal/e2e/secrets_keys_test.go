package e2e

import (
	"bytes"
	"encoding/base64"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/server"
	st "skillyard/internal/servertest"
	"skillyard/internal/vault"
)

func TestSecretsMoveFromKeyToKey(t *testing.T) {
	first := st.Start(t)
	agent := first.Market(keyedSpec(t), "", "1")
	setVariable(first.Client, "maker", "API_KEY", secretValue, true).Want(http.StatusOK)
	setVariable(first.Client, "maker", "REGION", "eu", false).Want(http.StatusOK)
	start := func(data string, keys ...string) *st.Server {
		return st.Start(t, func(s *st.Setup) { s.DatabaseURL, s.Data, s.SecretKey = first.Setup.DatabaseURL, data, keys })
	}
	works := func(s *st.Server) {
		t.Helper()
		require.Equal(t, "true", agent.On(s.Client).Invoke("keyed", st.Object{}).Want(http.StatusOK).At("data.known"))
	}
	works(first)

	// The database alone opens nothing.
	stranger := first.Replica()
	refusal := agent.On(stranger.Client).Invoke("keyed", st.Object{}).WantError(http.StatusServiceUnavailable, "UNAVAILABLE")
	require.Contains(t, refusal.Body, "This server lacks the key that sealed API_KEY")
	require.Equal(t, []string{"true", "false"}, stranger.Get("/secrets/keys").Each("items", "held"))
	require.Equal(t, "true", stranger.Get("/teams/maker/secrets").At("items.0.unreadable"))
	require.Equal(t, "1", stranger.Post("/secrets/rotate", nil).Want(http.StatusOK).At("unreadable"))
	require.Contains(t, warningsAtStart(t, stranger.Setup), "secrets under a key that this server lacks")
	require.NotContains(t, warningsAtStart(t, first.Setup), "lacks")

	// From the key under --data to a given one, and from that to another.
	older, newer := base64.StdEncoding.EncodeToString(vault.NewKey()), base64.StdEncoding.EncodeToString(vault.NewKey())
	for _, rotating := range []func() *st.Server{
		func() *st.Server { return start(first.Setup.Data, older) },
		func() *st.Server { return start(t.TempDir(), newer, older) },
	} {
		s := rotating()
		works(s)
		require.Equal(t, []string{"0", "1"}, s.Get("/secrets/keys").Each("items", "secrets"))
		require.Equal(t, "1", s.Post("/secrets/rotate", nil).Want(http.StatusOK).At("resealed"))
		require.Equal(t, "0", s.Post("/secrets/rotate", nil).Want(http.StatusOK).At("resealed"))
		require.Equal(t, []string{"1", "0"}, s.Get("/secrets/keys").Each("items", "secrets"))
	}
	last := start(t.TempDir(), newer)
	works(last)
	require.Equal(t, "eu", last.Get("/teams/maker/secrets").At("items.1.value"))
	require.Contains(t, last.Get("/audit").Each("items", "action"), "secret.rotate")
}

func warningsAtStart(t *testing.T, setup st.Setup) string {
	var logged, printed bytes.Buffer
	log := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelWarn}))
	running, err := server.Start(t.Context(), setup.Server, server.Options{Log: log, Clock: setup.Clock, Out: &printed})
	require.NoError(t, err)
	running.Stop()
	return logged.String()
}
