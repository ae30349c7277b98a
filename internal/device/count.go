// Package device keeps what edge devices report of their calls.
package device

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	// MaxCounts is the most that one report may hold.
	MaxCounts = 1000
	maxCalls  = 1e10
)

// Count is all that a device tells of its calls. It holds totals so far, never increments, so a
// report that is repeated or overtaken changes nothing.
type Count struct {
	Run     string `json:"run" format:"uuid" doc:"New at each start of the device."`
	Day     string `json:"day" format:"date" doc:"In UTC, by the device's clock."`
	Skill   string `json:"skill"`
	Version string `json:"version"`
	Calls   int64  `json:"calls" doc:"All of that run's calls to that version so far that day."`
	Refused int64  `json:"refused" doc:"Those turned away for their input or rate, or by the skill itself."`
	Errors  int64  `json:"errors" doc:"Those in which the skill failed or timed out."`
}

// Check says what is wrong with a count.
func (c Count) Check() error {
	day, err := time.Parse(time.DateOnly, c.Day)
	if _, wrong := uuid.Parse(c.Run); wrong != nil || len(c.Run) != len(uuid.Nil.String()) || err != nil || day.Year() < 1 {
		return fault.Field("counts", "A count's run is a UUID, and its day a date such as 2030-01-31.")
	}
	if min(c.Refused, c.Errors) < 0 || max(c.Calls, c.Refused, c.Errors) > maxCalls || c.Refused+c.Errors > c.Calls {
		return fault.Field("counts", "A count's calls are from 0 to %d, and include its refused calls and its errors.", int64(maxCalls))
	}
	_, skillErr := text.Required("skill", c.Skill, 100)
	_, versionErr := text.Required("version", c.Version, 100)
	return errors.Join(skillErr, versionErr)
}

// Tally is a Count whose version has been found.
type Tally struct {
	Count
	VersionID int64 `json:"version_id"`
}

// Record keeps, for each run, day and version, the highest count that it has heard of.
func Record(tx db.Tx, teamID, agentID int64, tallies []Tally, now time.Time) error {
	if len(tallies) == 0 {
		return nil
	}
	rows, err := json.Marshal(tallies)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO edge_counts AS kept (team_id, agent_id, reported_at, day, version_id, run, calls, refused, errors)
		SELECT DISTINCT ON (day, version_id, run) ?::bigint, ?::bigint, ?::timestamptz, t.*
		FROM json_to_recordset(?::json) t (day date, version_id bigint, run uuid, calls bigint, refused bigint, errors bigint)
		ORDER BY day, version_id, run, calls DESC
		ON CONFLICT (team_id, day, version_id, run) DO UPDATE
		SET calls = excluded.calls, refused = excluded.refused, errors = excluded.errors, reported_at = excluded.reported_at
		WHERE excluded.calls > kept.calls`, teamID, agentID, now, string(rows)).Error
}
