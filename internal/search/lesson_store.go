package search

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"skillyard/internal/db"
)

// Task is the terms of one task that led a team to a skill.
type Task struct {
	SkillID, TeamID int64
	Terms           Terms
	Spellings       Spellings
}

// StoredLesson is a skill's lesson as the database has it.
type StoredLesson struct {
	SkillID  int64  `json:"skill_id"`
	Lesson   Lesson `json:"lesson" gorm:"serializer:json"`
	Revision int64  `json:"-"`
}

// lessonsLock makes revisions rise in the order of their commits.
const lessonsLock = "search lessons"

// Learn adds tasks to their skills' lessons. tx must be a transaction.
func Learn(tx db.Tx, tasks []Task) error {
	if len(tasks) == 0 {
		return nil
	}
	if err := tx.Lock(lessonsLock); err != nil {
		return err
	}
	lessons := map[int64]StoredLesson{}
	for _, task := range tasks {
		lessons[task.SkillID] = StoredLesson{SkillID: task.SkillID}
	}
	var stored []StoredLesson
	if err := tx.Raw("SELECT * FROM search_lessons WHERE skill_id IN ?", slices.Collect(maps.Keys(lessons))).Scan(&stored).Error; err != nil {
		return err
	}
	for _, row := range stored {
		lessons[row.SkillID] = row
	}
	for _, task := range tasks {
		lesson := lessons[task.SkillID].Lesson.Add(task.TeamID, task.Terms)
		lesson[len(lesson)-1].spell(task.Spellings)
		lessons[task.SkillID] = StoredLesson{SkillID: task.SkillID, Lesson: lesson}
	}
	return execWithJSON(tx, `
		INSERT INTO search_lessons SELECT skill_id, lesson, nextval('search_lesson_revision')
		FROM jsonb_to_recordset(?::jsonb) AS given (skill_id bigint, lesson jsonb) JOIN skills ON skills.id = skill_id
		ON CONFLICT (skill_id) DO UPDATE SET lesson = excluded.lesson, revision = excluded.revision`, slices.Collect(maps.Values(lessons)))
}

// Forget empties these skills' lessons. tx must be a transaction.
func Forget(tx db.Tx, skillIDs []int64) error {
	if len(skillIDs) == 0 {
		return nil
	}
	if err := tx.Lock(lessonsLock); err != nil {
		return err
	}
	return execWithJSON(tx, `UPDATE search_lessons SET lesson = '[]', revision = nextval('search_lesson_revision')
		WHERE lesson <> '[]' AND skill_id IN (SELECT jsonb_array_elements(?::jsonb)::bigint)`, skillIDs)
}

// LessonsSince returns the lessons that changed after a revision, oldest first.
func LessonsSince(tx db.Tx, revision int64, limit int) (lessons []StoredLesson, err error) {
	err = tx.Raw("SELECT * FROM search_lessons WHERE revision > ? ORDER BY revision LIMIT ?", revision, limit).Scan(&lessons).Error
	return lessons, err
}

// FollowUp is an agent's successful call of another team's skill, which may answer a search.
type FollowUp struct {
	AgentID, SkillID, TeamID int64
	At                       time.Time
}

// ShareFollowUps lets every replica see these calls. No two may have the same agent and skill.
func ShareFollowUps(tx db.Tx, calls []FollowUp) error {
	return execWithJSON(tx, `
		INSERT INTO search_follow_ups
		SELECT * FROM jsonb_to_recordset(?::jsonb) AS given ("AgentID" bigint, "SkillID" bigint, "TeamID" bigint, "At" timestamptz) ORDER BY 1, 2
		ON CONFLICT (agent_id, skill_id) DO UPDATE SET at = greatest(search_follow_ups.at, excluded.at)`, calls)
}

// FollowUpsSince returns these agents' shared calls.
func FollowUpsSince(tx db.Tx, agentIDs []int64, since time.Time) (calls []FollowUp, err error) {
	if len(agentIDs) > 0 {
		err = tx.Raw("SELECT * FROM search_follow_ups WHERE agent_id IN ? AND at >= ?", agentIDs, since).Scan(&calls).Error
	}
	return calls, err
}

// DeleteFollowUps removes the calls from before a time.
func DeleteFollowUps(tx db.Tx, before time.Time) error {
	return tx.Exec("DELETE FROM search_follow_ups WHERE at < ?", before).Error
}

// execWithJSON passes any number of rows as one parameter, and does nothing if there are none.
func execWithJSON[T any](tx db.Tx, statement string, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	return tx.Exec(statement, string(encoded)).Error
}
