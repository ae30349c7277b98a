package query

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/money"
	"skillyard/internal/paging"
)

// OpenCall is a call that was answered "pending" and has not ended. It has no trace yet.
type OpenCall struct {
	Call
	State async.State
	// WaitsFor is a sentence, while it is waiting.
	WaitsFor  string
	ExpiresAt time.Time
	Held      money.Amount
}

// CallScopeOf is the calls that an actor may read.
func CallScopeOf(policy *authz.Policy, actor authz.Actor) CallScope {
	return CallScope{Teams: policy.Scope(actor, authz.ReadCalls), Own: policy.Scope(actor, authz.ReadOwnCalls), AgentID: actor.AgentID}
}

// OpenCalls lists open calls, newest first.
func OpenCalls(tx db.Tx, scope CallScope, filter CallFilter, page paging.Request) (paging.Page[OpenCall], error) {
	q := scope.narrow(tx.Table("open_calls c").Select(`c.id, c.trace_id, c.started_at, 'pending' AS outcome, s.name AS skill, v.version,
			c.team_id, t.slug AS team, c.provider_team_id, p.slug AS provider_team, c.agent_id, coalesce(a.name, u.name) AS caller,
			coalesce('agent:' || a.id, 'user:' || u.email, 'system') AS caller_id, c.authorized_by,
			c.state, CASE c.state WHEN 'waiting' THEN c.waits_for END AS waits_for, c.expires_at,
			(SELECT amount FROM holds WHERE call_id = c.id) AS held`).
		Joins(`LEFT JOIN skills s ON s.id = c.skill_id
			LEFT JOIN skill_versions v ON v.id = c.version_id
			LEFT JOIN teams t ON t.id = c.team_id
			LEFT JOIN teams p ON p.id = c.provider_team_id
			LEFT JOIN agents a ON a.id = c.agent_id
			LEFT JOIN users u ON u.id = c.user_id`).Where("c.state <> 'ended'"))
	if filter.TraceID != "" {
		q = q.Where("c.trace_id = ?", filter.TraceID)
	}
	filter.TraceID = ""
	q = filter.narrow(q)
	if page.Cursor != "" {
		before, err := uuid.Parse(page.Cursor)
		if err != nil {
			return paging.Page[OpenCall]{}, paging.BadCursor()
		}
		q = q.Where("c.id < ?", before)
	}
	var rows []OpenCall
	err := q.Order("c.id DESC").Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(c OpenCall) string { return c.ID.String() }), err
}
