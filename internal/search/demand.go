package search

import (
	"time"

	"skillyard/internal/db"
)

const (
	// DemandTeams is how many teams must have searched for a topic before anyone is shown it.
	DemandTeams = 3
	// DemandDays is how long a search counts.
	DemandDays = 90

	maxMissesPerTeam = 1000
	maxDemands       = 500
)

// Miss is a team's search that found nothing.
type Miss struct {
	Topic
	TeamID int64
	At     time.Time
}

// Demand is a topic that several teams have searched for in vain.
type Demand struct {
	Words  string
	Teams  int
	LastAt time.Time
}

// SaveMisses stores searches that found nothing. No two may have the same key and team.
func SaveMisses(tx db.Tx, misses []Miss) error {
	return execWithJSON(tx, `
		INSERT INTO search_misses
		SELECT * FROM jsonb_to_recordset(?::jsonb) AS given ("Key" text, "TeamID" bigint, "Words" text, "At" timestamptz) ORDER BY 1, 2
		ON CONFLICT (topic, team_id) DO UPDATE SET words = excluded.words, at = excluded.at`, misses)
}

// Demands lists the topics that the most teams have missed.
func Demands(tx db.Tx, now time.Time) (demands []Demand, err error) {
	err = tx.Raw(`SELECT mode() WITHIN GROUP (ORDER BY words) AS words, count(*) AS teams, max(at) AS last_at
		FROM search_misses WHERE at >= ? GROUP BY topic HAVING count(*) >= ? ORDER BY teams DESC, last_at DESC, topic LIMIT ?`,
		now.AddDate(0, 0, -DemandDays), DemandTeams, maxDemands).Scan(&demands).Error
	return demands, err
}

// DeleteOldMisses removes what no longer counts, and all but each team's latest.
func DeleteOldMisses(tx db.Tx, now time.Time) error {
	return tx.Exec(`DELETE FROM search_misses WHERE (topic, team_id) IN (
		SELECT topic, team_id FROM (SELECT *, row_number() OVER (PARTITION BY team_id ORDER BY at DESC) AS place FROM search_misses) ranked
		WHERE place > ? OR at < ?)`, maxMissesPerTeam, now.AddDate(0, 0, -DemandDays)).Error
}

// DeleteMissesOf removes all that some teams searched for in vain.
func DeleteMissesOf(tx db.Tx, teamIDs ...int64) error {
	return tx.Exec("DELETE FROM search_misses WHERE team_id IN ?", teamIDs).Error
}
