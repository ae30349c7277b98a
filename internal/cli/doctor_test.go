package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/config"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/server/doctor"
	st "skillyard/internal/servertest"
	"skillyard/internal/servertest/openidtest"
)

// examine returns the doctor's findings as lines, having seen that each problem has a fix.
func (u *user) examine(status int, flags ...string) string {
	u.t.Helper()
	var report struct {
		OK    bool
		Items []doctor.Finding
	}
	require.NoError(u.t, json.Unmarshal([]byte(u.run(status, append([]string{"doctor", "--json"}, flags...)...).out), &report))
	require.Equal(u.t, status == 0, report.OK)
	var lines strings.Builder
	for _, f := range report.Items {
		require.Equal(u.t, f.Verdict == doctor.Failed || f.Verdict == doctor.Warning, f.Fix != "", f)
		lines.WriteString(f.Check + " " + string(f.Verdict) + ": " + strings.ReplaceAll(f.Message, "\n", " ") + " " + f.Fix + "\n")
	}
	return lines.String()
}

func TestDoctorBeforeTheFirstStart(t *testing.T) {
	u := newUser(t)
	said := u.run(0, "doctor").out
	for _, want := range []string{`ok +database +There is none`, `sandbox +(A Python skill ran in it|It works)`, `off +mail`, `off +sign-on`} {
		require.Regexp(t, want, said)
	}
	require.NoDirExists(t, "skillyard-data")
}

func TestDoctorFailsOnSettingsThatWouldStopAStart(t *testing.T) {
	u := newUser(t)
	said := u.examine(1, "--database-url", dbtest.URL(t), "--listen=8080", "--otlp-endpoint=collector", "--embeddings-model=small", "--base-packages===", "--billing-zone=Mars/Olympus")
	for _, want := range []string{"--listen", "--otlp-endpoint", "--embeddings-url", "--base-packages", "Mars/Olympus"} {
		require.Regexp(t, "settings failed.*"+want, said)
	}
	for _, flag := range []string{"--nested-spend-cap=-1", "--stop-timeout=-1s"} {
		require.Contains(t, u.run(2, "doctor", flag).err, "cannot be negative")
	}
}

func TestDoctorOnAWorkingInstallationAndThenABrokenOne(t *testing.T) {
	u, s, box, provider := newUser(t), st.Start(t), st.NewMailbox(t), openidtest.Start(t)
	stock(s.Client)
	s.Do(http.MethodPut, "/sign-on", st.Object{"issuer": provider.Issuer, "client_id": openidtest.ClientID}).Want(http.StatusOK)
	t.Setenv("SKILLYARD_DATABASE_URL", s.Setup.DatabaseURL)

	said := u.examine(0, "--data", s.Setup.Data, "--allow-egress=127.0.0.1/32", "--smtp-url", box.URL, "--mail-to=me@example.com")
	for _, want := range []string{"database ok", "database warning: Commits", "keys ok", "sign-on ok", "mail ok", "mail warning: With no --public-url"} {
		require.Contains(t, said, want)
	}
	box.Await("me@example.com", "A test from Skillyard")

	said = u.examine(1, "--smtp-url", box.URL, "--mail-to=nobody@example.com", "--sandbox=off", "--currency=EUR")
	require.Contains(t, said, "settings failed: The currency is USD and cannot become EUR")
	for _, want := range []string{"keys failed: The key " + s.Get("/secrets/keys").At("items.0.id"), "sign-on failed.*--allow-egress", "mail failed.*--mail-to", "sandbox warning: It is off"} {
		require.Regexp(t, want, said)
	}

	provider.Stop()
	u.write("file", "")
	said = u.examine(1, "--data=file", "--allow-egress=127.0.0.1/32", "--python=/no/python", "--secret-key=short", "--smtp-url", strings.Replace(box.URL, "//", "//me:hunter2@", 1))
	for _, want := range []string{"data folder failed", "keys failed: --secret-key", "sign-on failed", "sandbox failed.*/no/python", "mail failed.*STARTTLS"} {
		require.Regexp(t, want, said)
	}
	require.NotContains(t, said, "hunter2")
}

func TestDoctorOnUnfitDatabases(t *testing.T) {
	u := newUser(t)
	after := func(url, statement string) string {
		_, err := dbtest.Connect(t, url).Pool.Exec(t.Context(), statement)
		require.NoError(t, err)
		return "--database-url=" + url
	}
	require.Contains(t, u.examine(0, after(dbtest.URL(t), "CREATE TABLE theirs ()")), "database warning: It holds another program's tables")
	require.Contains(t, u.examine(0, "--database-url", dbtest.OpenAt(t, 9).Pool.Config().ConnString()), "database warning: It is at schema 9.")
	require.Contains(t, u.examine(1, after(dbtest.MigratedURL(t), "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")), "database failed: It is at schema 9999")
	require.Contains(t, u.examine(1, "--database-url", dbtest.URL(t)+"&default_transaction_read_only=on"), "database failed: It is read-only")

	gone := httptest.NewServer(nil)
	gone.Close()
	said := u.examine(1, "--database-url=postgres://me:hunter2@"+gone.Listener.Addr().String()+"/yard")
	require.Regexp(t, "database failed.*connection refused.*--database-url", said)
	require.NotContains(t, said, "hunter2")
}

func TestVersion(t *testing.T) {
	require.Contains(t, newUser(t).run(0, "version").out, "skillyard "+config.Release+" ")
}
