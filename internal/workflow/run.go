// Package workflow keeps the progress of runs: calls to skills whose steps wait for approvals.
package workflow

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
)

// State is where a run stands. The values are stored.
type State string

// The states. A run is open in the first three.
const (
	Running State = "running"
	// Waiting is for an approval, and Paused for a person to say what follows an unknown outcome.
	Waiting    State = "waiting"
	Paused     State = "paused"
	Succeeded  State = "succeeded"
	Rejected   State = "rejected"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
	Terminated State = "terminated"
	Expired    State = "expired"
)

// States lists them.
var States = []State{Running, Waiting, Paused, Succeeded, Rejected, Failed, Cancelled, Terminated, Expired}

// Parties says who calls what. Zero stands for none.
type Parties struct {
	TeamID         int64
	AgentID        int64
	UserID         int64
	SkillID        int64
	VersionID      int64
	ProviderTeamID int64
}

// Run has its call's id.
type Run struct {
	ID uuid.UUID
	Parties
	State State
	// Code is that of the error with which it ended.
	Code      string
	StartedAt time.Time
	EndedAt   *time.Time
}

// TableName implements GORM's Tabler.
func (Run) TableName() string { return "workflow_runs" }

// Begin stores a run with all its steps, unless it has begun already. Lock its call first.
func Begin(tx db.Tx, run Run, steps []Step) error {
	if begun, err := Exists(tx, run.ID); err != nil || begun {
		return err
	}
	if err := tx.Create(&run).Error; err != nil {
		return err
	}
	return tx.Create(&steps).Error
}

// Exists reports whether a call is a run.
func Exists(tx db.Tx, id uuid.UUID) (exists bool, err error) {
	err = tx.Raw(`SELECT EXISTS (SELECT FROM workflow_runs WHERE id = ?)`, id).Scan(&exists).Error
	return exists, err
}

// End closes a run and drops its payloads. It returns the zero Run for a call that is not one.
func End(tx db.Tx, id uuid.UUID, state State, code string, now time.Time) (run Run, err error) {
	err = tx.Raw(`UPDATE workflow_runs SET state = ?, code = ?, ended_at = ? WHERE id = ? RETURNING *`, state, code, now, id).Scan(&run).Error
	if err != nil || run.ID == uuid.Nil {
		return run, err
	}
	return run, tx.Exec(`UPDATE workflow_steps SET sealed = NULL, key = '', state = CASE WHEN state IN ? THEN ? ELSE state END WHERE run_id = ?`,
		[]StepState{StepRunning, StepWaiting}, StepStopped, id).Error
}

// DeleteEnded forgets the runs that ended before then. Their calls' records stay.
func DeleteEnded(tx db.Tx, before time.Time) error {
	return tx.Exec(`DELETE FROM workflow_runs WHERE ended_at < ?`, before).Error
}
