package cli_test

import (
	"log/slog"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/db/cluster"
	st "skillyard/internal/servertest"
	"skillyard/migrations"
)

func TestRecoverAdminBesideARunningServer(t *testing.T) {
	s, u := st.Start(t), newUser(t)
	s.Person("admin@example.com", "admin")
	s.Person("other@example.com", "")
	run := func(status int, args ...string) result {
		return u.run(status, append([]string{"recover-admin", "--database-url", s.Setup.DatabaseURL, "--public-url", s.Running.URL}, args...)...)
	}
	require.Contains(t, run(1, "other@example.com").err, "These are: admin@example.com.")
	require.NoError(t, s.Running.App.DB.Read(t.Context()).Exec(`INSERT INTO sign_on_provider (name, issuer, client_id, has_secret, scopes, groups_claim, audience, open_to_all, passwords_off, revision)
		VALUES ('Provider', 'https://provider.invalid', 'portal', false, '', '', '', false, true, 'first')`).Error)

	recovered := run(0, "Admin@example.com")
	require.Contains(t, recovered.err, "Passwords were off")
	people, token := s.Running.App.Accounts, path.Base(strings.TrimSpace(recovered.out))
	_, err := people.ChoosePassword(t.Context(), token, "a long enough password", "")
	require.NoError(t, err)
	_, err = people.SignIn(t.Context(), "admin@example.com", "a long enough password", "")
	require.NoError(t, err)

	s.Post("/users/other@example.com/deactivate", nil).Want(http.StatusOK)
	require.Contains(t, run(0, "other@example.com", "--promote").err, "Reactivated")
	require.Equal(t, "admin", s.Get("/users/other@example.com").At("role"))
	require.Equal(t, []string{"other@example.com", "admin@example.com"}, s.Get("/audit?action=user.recover").Each("items", "target"))
}

func TestRecoverAdminInAPrivateCluster(t *testing.T) {
	u, data := newUser(t), t.TempDir()
	require.Contains(t, u.run(1, "recover-admin", "a@example.com", "--data", data).err, "holds no database")

	private, err := cluster.StartThrowaway(t.Context(), data, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, private.Stop()) })
	database, err := db.Open(t.Context(), private.URL())
	require.NoError(t, err)
	t.Cleanup(database.Close)
	require.Contains(t, u.run(1, "recover-admin", "a@example.com", "--data", data).err, "not a Skillyard database")
	require.NoError(t, database.Migrate(t.Context(), migrations.Files))

	require.Contains(t, u.run(0, "recover-admin", "a@example.com", "--data", data, "--promote").err, "Made an administrator's account")
	require.NoError(t, database.Pool.Ping(t.Context()), "the running cluster is left running")
	require.NoError(t, private.Stop())
	require.Contains(t, u.run(0, "recover-admin", "a@example.com", "--data", data).out, "http://127.0.0.1:8080/password/")
}
