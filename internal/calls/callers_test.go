package calls_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/migrations"
)

func TestCallsFromBeforeReviewsCountAsHavingCalled(t *testing.T) {
	names, err := fs.Glob(migrations.Files, "000*.sql")
	require.NoError(t, err)
	earlier := fstest.MapFS{}
	for _, name := range names {
		content, err := migrations.Files.ReadFile(name)
		require.NoError(t, err)
		earlier[name] = &fstest.MapFile{Data: content}
	}
	d := dbtest.Connect(t, dbtest.URL(t))
	require.NoError(t, d.Migrate(t.Context(), earlier))
	require.NoError(t, d.Read(t.Context()).Exec(`
		INSERT INTO calls (id, started_at, duration_us, team_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome, authorized_by)
		SELECT gen_random_uuid(), now(), 1, team, 1, 1, 1, 0, 0, abandoned, outcome, '' FROM (VALUES
			(1, 'succeeded', false), (2, 'succeeded', false), (2, 'failed', false), (3, 'rejected', false),
			(4, 'not_sent', false), (5, 'unknown', true), (6, 'refused', false)) AS made (team, outcome, abandoned)`).Error)
	require.NoError(t, d.Migrate(t.Context(), migrations.Files))

	var teams []int64
	require.NoError(t, d.Read(t.Context()).Raw("SELECT team_id FROM skill_callers ORDER BY 1").Scan(&teams).Error)
	require.Equal(t, []int64{2, 6}, teams)
}
