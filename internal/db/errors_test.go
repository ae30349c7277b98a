package db_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
)

func TestRealErrorsAreRecognised(t *testing.T) {
	tx := dbtest.Connect(t, dbtest.URL(t)).Read(t.Context())
	require.NoError(t, tx.Exec("CREATE TABLE words (word text PRIMARY KEY)").Error)

	require.True(t, db.IsDuplicate(tx.Exec("INSERT INTO words VALUES ('a'), ('a')").Error))
	var row struct{ Word string }
	require.True(t, fault.Is(db.OrNotFound(tx.Table("words").Take(&row).Error, "No such word."), fault.NotFound))

	require.Equal(t, fault.InvalidRequest, db.Explain(tx.Exec("INSERT INTO words VALUES (?)", "a\x00").Error).Code)
	require.Equal(t, fault.InvalidRequest, db.Explain(tx.Exec("SELECT ?::jsonb", `"\u0000"`).Error).Code)
	require.Equal(t, fault.Internal, db.Explain(tx.Exec("SELECT 1/0").Error).Code)
	require.Equal(t, fault.Unavailable, db.Explain(tx.Exec("SELECT pg_terminate_backend(pg_backend_pid())").Error).Code)
	require.NoError(t, tx.Exec("SELECT 1").Error)
}

func TestOpenFailsAtOnceWithoutShowingThePassword(t *testing.T) {
	nobodyHome := "postgres://user:s3cret@/x?host=" + strings.ReplaceAll(url.QueryEscape(t.TempDir()), "+", "%20")
	_, err := db.Open(t.Context(), nobodyHome)
	require.True(t, db.IsUnreachable(err), err)
	require.NotContains(t, err.Error(), "s3cret")

	_, err = db.Open(t.Context(), nobodyHome+"&port=none")
	require.ErrorContains(t, err, "read the database URL")
	require.NotContains(t, err.Error(), "s3cret")
}
