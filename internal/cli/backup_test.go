package cli_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	st "skillyard/internal/servertest"
	"skillyard/internal/vault"
)

// stock gives a server a paid skill that needs a secret, and returns an agent that may call it.
func stock(admin *st.Client) *st.Client {
	agent := admin.Market(st.Spec("knows", "1.0.0", "required_env_vars: [WORD]"),
		"import os\n\ndef execute(input_data):\n    return {'known': os.environ['WORD'] == 'open sesame'}\n", "100")
	admin.Do(http.MethodPut, "/teams/maker/secrets/WORD", st.Object{"value": "open sesame", "secret": true}).Want(http.StatusOK)
	agent.Invoke("knows", st.Object{}, "Idempotency-Key", "before").Want(http.StatusOK)
	return agent
}

func requireWhole(t *testing.T, admin, agent *st.Client) {
	t.Helper()
	agent = agent.On(admin)
	spent := admin.Balance("buyer", "spent")
	require.Equal(t, "true", agent.Invoke("knows", st.Object{}, "Idempotency-Key", "before").Want(http.StatusOK).At("data.known"))
	require.Equal(t, spent, admin.Balance("buyer", "spent"), "a replay is free")
	require.Equal(t, "true", agent.Invoke("knows", st.Object{}).Want(http.StatusOK).At("data.known"))
	admin.Grant("buyer", "1")
	for _, path := range []string{"/ledger/verify", "/audit/verify"} {
		verdict := admin.Get(path).Want(http.StatusOK)
		require.Equal(t, "true", verdict.At("ok"), verdict.Body)
	}
}

func TestBackupOfAPrivateClusterRunningOrStopped(t *testing.T) {
	u := newUser(t)
	first := st.StartProcess(t, "--data=first")
	agent := stock(first.Client)

	var callers sync.WaitGroup
	done := make(chan struct{})
	callers.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				_, _ = agent.Try(http.MethodPost, "/skills/knows/invoke", st.Object{"input": st.Object{}})
			}
		}
	})
	said := u.run(0, "backup", "busy.zip", "--data=first").err
	close(done)
	callers.Wait()
	require.Contains(t, said, "holds secret.key")
	info, err := os.Stat("busy.zip")
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
	require.Contains(t, u.run(1, "backup", "busy.zip", "--data=first").err, "busy.zip exists")
	require.Contains(t, u.run(1, "restore", "busy.zip", "--data=first").err, "another Skillyard server is using")

	spent := first.Balance("buyer", "spent")
	require.NoError(t, first.Signal(syscall.SIGTERM))
	require.Contains(t, u.run(1, "restore", "busy.zip", "--data=first").err, "not empty")
	u.write("stopped.zip", u.run(0, "backup", "-", "--data=first").out)

	u.run(0, "restore", "busy.zip", "--data=second")
	requireWhole(t, st.StartProcess(t, "--data=second").Client, agent)

	url, data := dbtest.URL(t), t.TempDir()
	u.run(0, "restore", "stopped.zip", "--data", data, "--database-url", url)
	moved := st.Start(t, func(s *st.Setup) { s.Data, s.DatabaseURL = data, url })
	require.Equal(t, spent, moved.Balance("buyer", "spent"))
	requireWhole(t, moved.Client, agent)
}

func TestBackupNeverHoldsAGivenKey(t *testing.T) {
	u, key := newUser(t), base64.StdEncoding.EncodeToString(vault.NewKey())
	s := st.Start(t, func(s *st.Setup) { s.SecretKey = []string{key} })
	agent, keyID := stock(s.Client), s.Get("/secrets/keys").At("items.0.id")
	t.Setenv("SKILLYARD_SECRET_KEY", key)
	said := u.run(0, "backup", "b.zip", "--data", s.Setup.Data, "--database-url", s.Setup.DatabaseURL+"&pool_max_conns=20").err
	require.Contains(t, said, "also needs the key "+keyID+", for 1 secret")
	require.NotContains(t, u.read("b.zip"), key)

	url := dbtest.URL(t)
	require.NotContains(t, u.run(0, "restore", "b.zip", "--database-url", url).err, "will not open")
	requireWhole(t, st.Start(t, func(s *st.Setup) { s.DatabaseURL, s.SecretKey = url, []string{key} }).Client, agent)

	require.NoError(t, os.Unsetenv("SKILLYARD_SECRET_KEY"))
	require.Contains(t, u.run(0, "restore", "b.zip", "--database-url", dbtest.URL(t)).err, "Until the server has the key "+keyID+", 1 secret will not open")
}

func TestRestoreRefusesAndChangesNothing(t *testing.T) {
	u, s, url := newUser(t), st.Start(t), dbtest.URL(t)
	source := []string{"--data", s.Setup.Data, "--database-url", s.Setup.DatabaseURL}
	u.run(0, append([]string{"backup", "good.zip"}, source...)...)
	u.run(0, append([]string{"backup", "keyless.zip", "--without-key"}, source...)...)
	good, key := u.read("good.zip"), u.read(filepath.Join(s.Setup.Data, "secret.key"))
	require.Contains(t, good, key)
	require.NotContains(t, u.read("keyless.zip"), key)

	const contents = "skillyard-backup.json"
	for content, cause := range map[string]string{
		"":                 "cut short",
		good[:len(good)/2]: "cut short",
		good[:len(good)-1]: "cut short",
		good[:9000] + "\x00flipped" + good[9008:]:                                  "damaged (database.dump: zip: checksum error)",
		"PGDMP and so on":                                                          "not a Skillyard backup",
		zipOf(t, "skill.yaml", "name: x"):                                          "not a Skillyard backup",
		zipOf(t, contents, `{"format": 1}`):                                        "damaged",
		zipOf(t, contents, `{"format": 2, "made_by": "9.0.0"}`):                    "Skillyard 9.0.0 in a newer format",
		zipOf(t, contents, `{"format": 1, "postgresql": 99}`, "database.dump", ""): "from PostgreSQL 99",
		zipOf(t, contents, `{"format": 1, "pg_dump": 14, "has_key": true}`, "secret.key", key, "database.dump", good[strings.Index(good, "PGDMP"):len(good)-2000]): "nothing was restored",
	} {
		u.write("bad.zip", content)
		require.Contains(t, u.run(1, "restore", "bad.zip", "--data=new", "--database-url", url).err, cause)
		require.NoFileExists(t, "new/secret.key")
	}
	require.Contains(t, u.run(1, "restore", ".").err, "is a folder")
	require.Contains(t, u.run(1, "restore", "absent.zip").err, "no such file")
	require.NoDirExists(t, "skillyard-data")

	other := base64.StdEncoding.EncodeToString(vault.NewKey())
	u.write("other/secret.key", other)
	require.Contains(t, u.run(1, "restore", "good.zip", "--data=other", "--database-url", url).err, "is not the backup's key")
	require.Equal(t, other, u.read("other/secret.key"))

	require.Contains(t, u.run(1, "backup", "none.zip", "--database-url", url).err, "not a Skillyard database")
	require.Contains(t, u.run(1, "backup", "none.zip").err, "holds no database")
	left, err := filepath.Glob("none.zip*")
	require.NoError(t, err)
	require.Empty(t, left)

	// The database is still empty after all that.
	u.run(0, "restore", "good.zip", "--data=new", "--database-url", url)
}

func TestRestoreNeedsOnlyTheDatabasesOwner(t *testing.T) {
	u, source, url := newUser(t), dbtest.MigratedURL(t), dbtest.URL(t)
	_, err := dbtest.Connect(t, url).Pool.Exec(t.Context(), `DO $$ BEGIN
		EXECUTE format('CREATE ROLE %I LOGIN', current_database()); EXECUTE format('ALTER DATABASE %I OWNER TO %1$I', current_database()); END $$`)
	require.NoError(t, err)
	name, _, _ := strings.Cut(strings.TrimPrefix(url, "postgres:///"), "?")
	u.run(0, "backup", "b.zip", "--database-url", source)
	url = strings.Replace(url, "user=skillyard", "user="+name, 1)
	u.run(0, "restore", "b.zip", "--database-url", url)
	st.Start(t, func(s *st.Setup) { s.DatabaseURL = url }).Team("first")
}

// zipOf takes names and contents in turn.
func zipOf(t *testing.T, entries ...string) string {
	var buffer bytes.Buffer
	w := zip.NewWriter(&buffer)
	for i := 0; i < len(entries); i += 2 {
		entry, err := w.Create(entries[i])
		require.NoError(t, err)
		_, err = entry.Write([]byte(entries[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return buffer.String()
}
