package search

import "skillyard/internal/db"

// Unlearn drops all that a team has taught about a skill. tx must be a transaction.
func Unlearn(tx db.Tx, skillID, teamID int64) error {
	if err := tx.Lock(lessonsLock); err != nil {
		return err
	}
	return tx.Exec(`UPDATE search_lessons SET revision = nextval('search_lesson_revision'), lesson = (
			SELECT coalesce(jsonb_agg(part ORDER BY place), '[]') FROM jsonb_array_elements(lesson) WITH ORDINALITY AS parts (part, place)
			WHERE (part ->> 'team')::bigint <> ?)
		WHERE skill_id = ? AND EXISTS (SELECT FROM jsonb_array_elements(lesson) part WHERE (part ->> 'team')::bigint = ?)`, teamID, skillID, teamID).Error
}
