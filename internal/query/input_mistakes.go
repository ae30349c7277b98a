package query

import (
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// mistakeSample bounds the calls that are looked through.
const mistakeSample = 20_000

// InputMistakes counts a version's calls that were turned away for their input, among its skill's latest.
// The keys are the first steps of JSON pointers, such as "/text". The caller has authorised the reader.
func InputMistakes(tx db.Tx, skillID, versionID int64, since time.Time) (map[string]int64, error) {
	var rows []struct {
		Pointer string
		Calls   int64
	}
	err := tx.Raw(`
		SELECT '/' || split_part(detail ->> 'path', '/', 2) AS pointer, count(DISTINCT c.id) AS calls
		FROM (SELECT id, version_id, outcome, error FROM calls WHERE skill_id = ? AND id >= ? ORDER BY id DESC LIMIT ?) c,
			jsonb_array_elements(c.error -> 'details') AS detail
		WHERE c.version_id = ? AND c.outcome = ? AND c.error ->> 'code' = ?
		GROUP BY 1`, skillID, calls.LowestID(since), mistakeSample, versionID, gateway.Rejected, fault.InvalidInput).Scan(&rows).Error
	counts := make(map[string]int64, len(rows))
	for _, row := range rows {
		counts[row.Pointer] = row.Calls
	}
	return counts, err
}
