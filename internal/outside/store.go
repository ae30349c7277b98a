package outside

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Day is what a batch's uses of one tool came to in one day. Latency counts them by bucket.
type Day struct {
	Key     string        `json:"name_key"`
	Name    string        `json:"name"`
	At      time.Time     `json:"at"`
	LastAt  time.Time     `json:"last_at"`
	Calls   int64         `json:"calls"`
	Errors  int64         `json:"errors"`
	Latency map[int]int64 `json:"latency"`
}

// Count adds a checked batch's days to a team's, unless this reporter has sent it before.
func Count(tx db.Tx, teamID int64, reporter string, b Batch, days []Day, now time.Time) (repeated bool, err error) {
	if err := lockTeam(tx, teamID); err != nil {
		return false, err
	}
	if repeated, err = remember(tx, teamID, reporter, b, now); repeated || err != nil {
		return repeated, err
	}
	if err := checkRoom(tx, teamID, b); err != nil {
		return false, err
	}
	encoded, err := json.Marshal(days)
	if err != nil {
		return false, err
	}
	return false, tx.Exec(`
		WITH sent AS (
			SELECT * FROM jsonb_to_recordset(?::jsonb)
				AS d(name_key text, name text, at timestamptz, last_at timestamptz, calls bigint, errors bigint, latency jsonb)
		), tools AS (
			INSERT INTO outside_tools AS t (team_id, name_key, name, last_at)
			SELECT ?::bigint, name_key, min(name), max(last_at) FROM sent GROUP BY name_key
			ON CONFLICT (team_id, name_key) DO UPDATE SET last_at = greatest(t.last_at, excluded.last_at)
			RETURNING id, name_key)
		INSERT INTO outside_days AS d (tool_id, at, calls, errors, latency)
		SELECT id, at, calls, errors, latency FROM sent JOIN tools USING (name_key)
		ON CONFLICT (tool_id, at) DO UPDATE SET
			calls = d.calls + excluded.calls, errors = d.errors + excluded.errors, latency = add_counts(d.latency, excluded.latency)`,
		string(encoded), teamID).Error
}

// lockTeam lets one batch at a time see whether it is new, and whether its tools fit.
func lockTeam(tx db.Tx, teamID int64) error { return tx.Lock(fmt.Sprint("outside tools of ", teamID)) }

func remember(tx db.Tx, teamID int64, reporter string, b Batch, now time.Time) (repeated bool, err error) {
	var earlier struct{ Digest []byte }
	err = tx.Raw("SELECT digest FROM outside_batches WHERE team_id = ? AND reporter = ? AND batch_id = ?", teamID, reporter, b.ID).Scan(&earlier).Error
	switch digest := b.digest(); {
	case err != nil:
		return false, err
	case earlier.Digest == nil:
		return false, tx.Exec("INSERT INTO outside_batches VALUES (?, ?, ?, ?, ?)", teamID, reporter, b.ID, db.Bytes(digest), now).Error
	case !bytes.Equal(earlier.Digest, digest):
		return false, fault.New(fault.Conflict, "The batch %q was sent before with other uses. Give each batch an id of its own.", b.ID).At("batch_id")
	}
	return true, nil
}

func checkRoom(tx db.Tx, teamID int64, b Batch) error {
	var stored []string
	if err := tx.Raw("SELECT name_key FROM outside_tools WHERE team_id = ?", teamID).Scan(&stored).Error; err != nil {
		return err
	}
	keys := map[string]bool{}
	for _, key := range stored {
		keys[key] = true
	}
	for i, use := range b.Uses {
		if keys[Key(use.Tool)] = true; len(keys) > MaxToolsPerTeam {
			return badUse(i, "tool", fmt.Sprintf("A team may report %d different tools, and %q would be one more. Keep ids and arguments out of names.", MaxToolsPerTeam, use.Tool))
		}
	}
	return nil
}

// Link says which skill replaces a tool. A nil skill says that none does.
func Link(tx db.Tx, toolID int64, skillID *int64) error {
	return tx.Exec("UPDATE outside_tools SET skill_id = ? WHERE id = ?", skillID, toolID).Error
}

// Forget removes a tool with its days.
func Forget(tx db.Tx, toolID int64) error {
	return tx.Exec("DELETE FROM outside_tools WHERE id = ?", toolID).Error
}

// DeleteOld removes the days before since, the tools that then have none, and the batches that cannot be sent again.
func DeleteOld(tx db.Tx, since, now time.Time) error {
	if err := tx.Exec("DELETE FROM outside_tools WHERE last_at < ?", since).Error; err != nil {
		return err
	}
	if err := tx.Exec("DELETE FROM outside_days WHERE at < ?", since).Error; err != nil {
		return err
	}
	return tx.Exec("DELETE FROM outside_batches WHERE at < ?", now.Add(-batchesKept)).Error
}
