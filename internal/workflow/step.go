package workflow

import (
	"errors"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
	"skillyard/internal/money"
)

// StepState is where a step stands. The values are stored.
type StepState string

// The states of a step.
const (
	StepTodo    StepState = "todo"
	StepRunning StepState = "running"
	StepWaiting StepState = "waiting"
	// StepUnknown was cut off after sending, and pauses its run.
	StepUnknown  StepState = "unknown"
	StepDone     StepState = "done"
	StepApproved StepState = "approved"
	// StepSkipped had a condition that did not hold, or was passed over by a person.
	StepSkipped StepState = "skipped"
	// StepIgnored failed, and its skill is in ignore_failure_for.
	StepIgnored  StepState = "ignored"
	StepFailed   StepState = "failed"
	StepRejected StepState = "rejected"
	// StepStopped was running or waiting when its run was ended.
	StepStopped StepState = "stopped"
)

// Passed reports whether the run is beyond the step, for good.
func (s StepState) Passed() bool {
	return s == StepDone || s == StepApproved || s == StepSkipped || s == StepIgnored
}

// Step is one step of one run. It has a Skill or, if it is an approval, a Role.
type Step struct {
	RunID    uuid.UUID
	Position int
	// Name is its id in the manifest.
	Name  string
	Skill string
	// Version is fixed as the run begins. If none could be called then, it is fixed when the step is reached.
	Version    string
	Idempotent bool
	Role       string

	State StepState
	Tries int
	// Key, CallID, Cost and Code are those of the latest try.
	Key    string
	CallID *uuid.UUID
	Cost   money.Amount
	Code   string
	// DecidedBy is the address of whoever approved, rejected or resumed it.
	DecidedBy, Reason  string
	StartedAt, EndedAt *time.Time
	// Sealed is the question while it waits, the error once it has failed, and otherwise the result, if any.
	Sealed []byte
}

// TableName implements GORM's Tabler.
func (Step) TableName() string { return "workflow_steps" }

// Steps gives a run's steps in order, or none if it has not begun.
func Steps(tx db.Tx, runID uuid.UUID) (steps []Step, err error) {
	err = tx.Order("position").Find(&steps, "run_id = ?", runID).Error
	return steps, err
}

// Outline is Steps without their keys and results, for showing. A waiting step keeps its question.
func Outline(tx db.Tx, runID uuid.UUID) (steps []Step, err error) {
	err = tx.Raw(`SELECT run_id, position, name, skill, version, idempotent, role, state, tries, call_id, cost, code, decided_by, reason,
			started_at, ended_at, CASE state WHEN ? THEN sealed END AS sealed
		FROM workflow_steps WHERE run_id = ? ORDER BY position`, StepWaiting, runID).Scan(&steps).Error
	return steps, err
}

// ErrMoved means that someone else changed a step since it was read.
var ErrMoved = errors.New("the step has moved on")

// Move stores what a step has become, and the state that this gives its run.
func Move(tx db.Tx, from, to Step) error {
	result := tx.Model(&Step{}).Where("run_id = ? AND position = ? AND state = ? AND tries = ?", from.RunID, from.Position, from.State, from.Tries).
		Select("*").Omit("run_id", "position").Updates(to)
	if result.Error != nil {
		return result.Error
	}
	if result.RowsAffected == 0 {
		return ErrMoved
	}
	state := Running
	switch to.State {
	case StepWaiting:
		state = Waiting
	case StepUnknown:
		state = Paused
	}
	return tx.Exec(`UPDATE workflow_runs SET state = ? WHERE id = ? AND state <> ?`, state, to.RunID, state).Error
}
