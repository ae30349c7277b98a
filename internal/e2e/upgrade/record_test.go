//go:build snapshot

package upgrade

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/config"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/server/backup"
	st "skillyard/internal/servertest"
)

// oldestLoader is the PostgreSQL that every machine which runs the tests is expected to have, at least.
const oldestLoader = 15

var (
	release = flag.String("release", config.Release, "the snapshot's name")
	program = flag.String("program", "", "that release's skillyard, if it is not this code")
)

// TestRecord writes a release's snapshot, in place of one of the same name.
func TestRecord(t *testing.T) {
	installation := backup.Installation{Data: t.TempDir(), DatabaseURL: dbtest.URL(t), Log: slog.New(slog.DiscardHandler)}
	// The demo goes on making calls, so the facts come from a second start without it.
	_, stop := serve(t, installation, "--demo")
	stop()
	admin, stop := serve(t, installation)
	known := stock(t, admin)
	var demo map[string]string
	readJSON(t, filepath.Join(installation.Data, "demo-credentials.json"), &demo)
	known.DemoPassword, known.DemoAgentKey = demo["password"], demo["agent_key"]
	status, document := get(t, admin, "/openapi.json")
	require.Equal(t, http.StatusOK, status)
	stop()

	var archive, packed bytes.Buffer
	report, err := installation.Write(t.Context(), &archive, true)
	require.NoError(t, err)
	require.LessOrEqual(t, report.Dumper, oldestLoader, "record on a machine whose PostgreSQL is no newer, since an older one cannot load the dump")
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(document)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	written, err := json.MarshalIndent(known, "", "  ")
	require.NoError(t, err)

	folder := filepath.Join("testdata", *release)
	require.NoError(t, os.MkdirAll(folder, 0o777))
	for name, content := range map[string][]byte{backupFile: archive.Bytes(), documentFile: packed.Bytes(), factsFile: append(written, '\n')} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o666))
	}
}

func serve(t *testing.T, at backup.Installation, flags ...string) (admin *st.Client, stop func()) {
	args := append([]string{"serve", "--listen=127.0.0.1:0", "--admin-token=" + st.AdminToken, "--log-level=error", "--data", at.Data, "--database-url", at.DatabaseURL}, flags...)
	cmd := st.Command(t, args...)
	if *program != "" {
		cmd = exec.Command(*program, args...)
	}
	process := st.Launch(t, cmd, st.AdminToken)
	return process.Client, func() { require.NoError(t, process.Signal(syscall.SIGTERM)) }
}

// stock uses only routes that every release has.
func stock(t *testing.T, admin *st.Client) facts {
	buyer := admin.Market(st.Spec(secretSkill, "1.0.0", "required_env_vars: [WORD]"),
		"import os\n\ndef execute(input_data):\n    return {'known': os.environ['WORD'] == 'open sesame'}\n", "1")
	admin.Do(http.MethodPut, "/teams/maker/secrets/WORD", st.Object{"value": "open sesame", "secret": true}).Want(http.StatusOK)
	call := buyer.Invoke(secretSkill, st.Object{}).Want(http.StatusOK)
	known := facts{BuyerKey: buyer.Token, CallID: call.At("metadata.call_id"), Versions: versions(admin), Charged: map[string]map[string]string{}}
	now := time.Now().UTC()
	for _, day := range []time.Time{now, now.AddDate(0, 0, -now.Day())} {
		month := day.Format("2006-01")
		known.Charged[month] = charged(t, admin, month)
		require.NotEmpty(t, known.Charged[month])
	}
	return known
}
