package rollout

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
)

// KeptShadowRuns is how many of a version's latest runs in shadow are kept.
const KeptShadowRuns = 1000

// ShadowRun is how a version in shadow did on one call's input.
type ShadowRun struct {
	ID        int64
	VersionID int64
	CallID    uuid.UUID
	At        time.Time
	// Finding is same, different, failed or unfit_input. Detail is where it differed, or an error's code.
	Finding, Detail string
	// Took is the shadow's time, and AnswerTook that of the version that answered.
	Took, AnswerTook time.Duration
}

// RecordShadowRun stores a run, and drops the oldest that it pushes out.
func RecordShadowRun(tx db.Tx, run ShadowRun) error {
	if err := tx.Create(&run).Error; err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM shadow_runs WHERE version_id = ?
		AND id <= (SELECT id FROM shadow_runs WHERE version_id = ? ORDER BY id DESC OFFSET ? LIMIT 1)`, run.VersionID, run.VersionID, KeptShadowRuns).Error
}

// ShadowRuns reads a version's kept runs, newest first.
func ShadowRuns(tx db.Tx, versionID int64) (runs []ShadowRun, err error) {
	err = tx.Where("version_id = ?", versionID).Order("id DESC").Limit(KeptShadowRuns).Find(&runs).Error
	return runs, err
}
