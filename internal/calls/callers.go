package calls

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
)

// reachedOutcomes are those in which the skill was given the input.
var reachedOutcomes = []string{"succeeded", "refused", "failed", "unknown"}

func (r *Record) reachedAnotherTeam() bool {
	return r.TeamID != r.ProviderTeamID && r.VersionID != 0 && !r.Abandoned && slices.Contains(reachedOutcomes, r.Outcome)
}

// queueCallers notes which teams have reached which versions. Only a team's first call to a version writes a row.
func queueCallers(batch *pgx.Batch, records []Record) {
	var firsts []Record
	for i := range records {
		r := &records[i]
		if r.reachedAnotherTeam() && !slices.ContainsFunc(firsts, func(f Record) bool { return f.TeamID == r.TeamID && f.VersionID == r.VersionID }) {
			firsts = append(firsts, *r)
		}
	}
	if len(firsts) == 0 {
		return
	}
	batch.Queue(`
		INSERT INTO skill_callers (skill_id, team_id, version_id, first_at)
		SELECT unnest($1::bigint[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::timestamptz[])
		ON CONFLICT DO NOTHING`,
		db.Column(firsts, func(r *Record) int64 { return r.SkillID }),
		db.Column(firsts, func(r *Record) int64 { return r.TeamID }),
		db.Column(firsts, func(r *Record) int64 { return r.VersionID }),
		db.Column(firsts, func(r *Record) time.Time { return r.StartedAt }))
}
