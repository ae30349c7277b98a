package health_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	"skillyard/internal/health"
	"skillyard/migrations"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func TestPercentilesMergedAcrossReplicasAndTimeAreWithinFivePercent(t *testing.T) {
	database, random := dbtest.Open(t), rand.New(rand.NewPCG(1, 2))
	var exact []time.Duration
	for replica := range 3 {
		tally := health.Tally{}
		for range 2000 {
			// Each replica is ten times slower than the last, so averaged percentiles would be far off.
			took := time.Duration(math.Exp(random.NormFloat64()) * math.Pow(10, float64(replica)) * float64(time.Millisecond))
			exact = append(exact, took)
			tally.Observe(1, 1, noon.Add(-time.Duration(random.IntN(180))*time.Minute), health.Observation{Took: took})
		}
		require.NoError(t, tally.Store(t.Context(), database, noon))
	}
	slices.Sort(exact)
	for _, grain := range []health.Grain{health.Minute, health.Hour, health.Day} {
		rows, err := health.Rows(database.Read(t.Context()), grain, noon.AddDate(0, 0, -1), 1)
		require.NoError(t, err)
		sum := health.Sum(rows)
		require.EqualValues(t, len(exact), sum.Calls)
		for _, p := range []int{50, 95, 99} {
			require.InEpsilon(t, exact[len(exact)*p/100-1], sum.Latency.Percentile(int64(p)), 0.05, "p%d by the %s", p, grain.Name)
		}
	}
}

func TestGrades(t *testing.T) {
	for counts, grade := range map[health.Counts]health.Grade{
		{}:                          health.NoData,
		{Mistakes: 9, CacheHits: 9}: health.NoData,
		{Calls: 100, Refusals: 100}: health.Healthy,
		{Calls: 100, Errors: 5}:     health.Healthy,
		{Calls: 100, Errors: 6}:     health.Degraded,
		{Calls: 100, Slow: 100}:     health.Degraded,
		{Calls: 100, Errors: 15}:    health.Degraded,
		{Calls: 100, Errors: 16}:    health.Failing,
	} {
		require.Equal(t, grade, counts.Grade(), "%+v", counts)
	}
}

func TestASkillsOwnCodesAreBoundedAndStillAddUp(t *testing.T) {
	database := dbtest.Open(t)
	for flush := range 3 {
		tally := health.Tally{}
		for i := range 200 {
			tally.Observe(1, 1, noon, health.Observation{Class: health.Refusal, Code: "CODE_" + strconv.Itoa(flush*200+i)})
		}
		require.NoError(t, tally.Store(t.Context(), database, noon))
	}
	rows, err := health.Rows(database.Read(t.Context()), health.Day, noon.AddDate(0, 0, -1), 1)
	require.NoError(t, err)
	require.Len(t, rows[0].RefusalCodes, 256)
	require.EqualValues(t, 600-255, rows[0].RefusalCodes["OTHER"])
}

func TestEachGrainHasItsRetention(t *testing.T) {
	database, tally := dbtest.Open(t), health.Tally{}
	tally.Observe(1, 1, noon, health.Observation{})
	require.NoError(t, tally.Store(t.Context(), database, noon))
	tx := database.Read(t.Context())
	for _, step := range []struct {
		days int
		left []string
	}{{1, []string{"day", "hour", "minute"}}, {3, []string{"day", "hour"}}, {36, []string{"day"}}, {401, nil}} {
		require.NoError(t, health.DeleteOldMeasures(tx, noon.AddDate(0, 0, step.days)))
		var left []string
		require.NoError(t, tx.Raw("SELECT grain FROM measures ORDER BY 1").Scan(&left).Error)
		require.ElementsMatch(t, step.left, left)
	}
}

func TestCallsFromBeforeMeasuresExistedAreCounted(t *testing.T) {
	database := dbtest.OpenAt(t, 9)
	tx := database.Read(t.Context())
	require.NoError(t, tx.Exec(`
		INSERT INTO calls (id, started_at, duration_us, team_id, skill_id, version_id, provider_team_id, units, cost, abandoned, outcome, authorized_by, error)
		SELECT gen_random_uuid(), ?, 20000, 1, 1, 1, 1, 0, 0, false, outcome, '', error::jsonb FROM (VALUES
			('succeeded', NULL), ('cached', NULL), ('failed', '{"code": "SCHEMA_MISMATCH"}'), ('rejected', '{"code": "INVALID_INPUT"}')) c (outcome, error)`, noon).Error)
	require.NoError(t, database.Migrate(t.Context(), migrations.Files))

	var want health.Measure
	for _, o := range []health.Observation{
		{Took: 20 * time.Millisecond}, {Class: health.CacheHit}, {Class: health.Mistake, Code: "INVALID_INPUT"},
		{Class: health.Error, Code: "SCHEMA_MISMATCH", Violation: true, Took: 20 * time.Millisecond},
	} {
		want.Observe(o)
	}
	rows, err := health.Rows(tx, health.Hour, noon, 1)
	require.NoError(t, err)
	require.Equal(t, want, health.Sum(rows))
}
