package query

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
	"skillyard/internal/workflow"
)

// Run is a workflow's run, with names for its ids.
type Run struct {
	workflow.Run
	Skill, Version   string
	Team, TeamName   string
	Caller, CallerID string
	// Step is the one at which it stands or stopped, if any.
	Step string
	// ExpiresAt is nil unless it is waiting or paused.
	ExpiresAt *time.Time
}

// RunScope is the runs whose calls someone may read, and those that have asked for a role of theirs.
type RunScope struct {
	Calls    CallScope
	Approver authz.Approver
}

// RunFilter narrows a list of runs. A zero field does not.
type RunFilter struct {
	ID    uuid.UUID
	State workflow.State
	Team  string
	Skill string
	// Asking keeps those that now wait for a role of the scope's approver.
	Asking bool
	// Of, unless nil, keeps those that these teams made or own.
	Of *authz.Scope
}

// Runs lists runs, newest first.
func Runs(tx db.Tx, scope RunScope, filter RunFilter, page paging.Request) (paging.Page[Run], error) {
	q := tx.Table("workflow_runs c").Select(`c.*, s.name AS skill, v.version, t.slug AS team, t.name AS team_name,
			coalesce(a.name, u.name) AS caller, coalesce('agent:' || a.id, 'user:' || u.email, 'system') AS caller_id,
			(SELECT name FROM workflow_steps WHERE run_id = c.id AND state IN ? LIMIT 1) AS step,
			(SELECT expires_at FROM open_calls WHERE id = c.id AND state = 'waiting') AS expires_at`, []workflow.StepState{
		workflow.StepRunning, workflow.StepWaiting, workflow.StepUnknown, workflow.StepFailed, workflow.StepRejected, workflow.StepStopped,
	}).Joins(`LEFT JOIN skills s ON s.id = c.skill_id
			LEFT JOIN skill_versions v ON v.id = c.version_id
			LEFT JOIN teams t ON t.id = c.team_id
			LEFT JOIN agents a ON a.id = c.agent_id
			LEFT JOIN users u ON u.id = c.user_id`)
	switch {
	case filter.Asking:
		q = q.Where("c.state = ? AND EXISTS (?)", workflow.Waiting, askedOf(tx, scope.Approver).Where("state = ?", workflow.StepWaiting))
	case !scope.Calls.Teams.All:
		q = q.Where("EXISTS (?) OR EXISTS (?)", scope.Calls.narrow(tx.Table("(SELECT) readable").Select("1")), askedOf(tx, scope.Approver))
	}
	q = filter.narrow(q)
	if page.Cursor != "" {
		before, err := uuid.Parse(page.Cursor)
		if err != nil {
			return paging.Page[Run]{}, paging.BadCursor()
		}
		q = q.Where("c.id < ?", before)
	}
	var rows []Run
	err := q.Order("c.id DESC").Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(r Run) string { return r.ID.String() }), err
}

// askedOf selects the steps of the run c that have asked for one of the approver's roles.
func askedOf(tx db.Tx, approver authz.Approver) *gorm.DB {
	seats := [][]any{{0, ""}}
	for teamID, roles := range approver.InTeam {
		for _, role := range roles {
			seats = append(seats, []any{teamID, role})
		}
	}
	return tx.Table("workflow_steps").Select("1").
		Where("run_id = c.id AND role <> '' AND started_at IS NOT NULL AND (role IN ? OR (c.team_id, role) IN ?)", approver.Everywhere, seats)
}

func (f RunFilter) narrow(q *gorm.DB) *gorm.DB {
	if f.ID != uuid.Nil {
		q = q.Where("c.id = ?", f.ID)
	}
	if f.State != "" {
		q = q.Where("c.state = ?", f.State)
	}
	if f.Team != "" {
		q = q.Where("t.slug = ?", f.Team)
	}
	if f.Skill != "" {
		q = q.Where("s.name = ?", f.Skill)
	}
	if f.Of != nil {
		q = q.Where("c.team_id IN ? OR c.provider_team_id IN ?", f.Of.TeamIDs, f.Of.TeamIDs)
	}
	return q
}
