package query

import (
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"skillyard/internal/authz"
	"skillyard/internal/calls"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/money"
	"skillyard/internal/paging"
)

// Call is a call's record, with names in place of ids. Team and ProviderTeam are slugs.
type Call struct {
	ID             uuid.UUID
	TraceID        string
	StartedAt      time.Time
	Duration       time.Duration
	Outcome        gateway.Outcome
	Err            *fault.Error `gorm:"serializer:json"`
	Units          int64
	Cost           money.Amount
	Skill          string
	Version        string
	TeamID         int64
	Team           string
	ProviderTeamID int64
	ProviderTeam   string
	// AgentID is zero if a person called. Caller is the name of either, and CallerID is as in authz.Actor.ID.
	AgentID      int64
	Caller       string
	CallerID     string
	AuthorizedBy string
	Trace        gateway.Trace `gorm:"serializer:json"`
}

// CallScope is the calls that someone may read: those made by or to Teams, and those of one agent.
type CallScope struct {
	Teams authz.Scope
	// Own is the teams in which AgentID may read its own calls.
	Own     authz.Scope
	AgentID int64
}

// CallFilter narrows a list of calls. A zero field does not.
type CallFilter struct {
	ID, Except uuid.UUID
	// TraceID is 32 hex digits, in lower case.
	TraceID        string
	TeamID         int64
	ProviderTeamID int64
	AgentID        int64
	Skill          string
	Outcome        gateway.Outcome
	// From and Until bound the starting time, to the millisecond; Until is outside.
	From, Until time.Time
}

func namedCalls(tx db.Tx) *gorm.DB {
	return tx.Table("calls c").Select(`c.id, coalesce(c.trace_id, replace(c.id::text, '-', '')) AS trace_id, c.started_at,
			c.duration_us * 1000 AS duration, c.outcome, c.error AS err, c.units, c.cost, s.name AS skill, v.version,
			c.team_id, t.slug AS team, c.provider_team_id, p.slug AS provider_team, c.agent_id, coalesce(a.name, u.name) AS caller,
			coalesce('agent:' || c.agent_id, 'user:' || u.email, 'system') AS caller_id, c.authorized_by, c.trace`).
		Joins(`LEFT JOIN skills s ON s.id = c.skill_id
			LEFT JOIN skill_versions v ON v.id = c.version_id
			LEFT JOIN teams t ON t.id = c.team_id
			LEFT JOIN teams p ON p.id = c.provider_team_id
			LEFT JOIN agents a ON a.id = c.agent_id
			LEFT JOIN users u ON u.id = c.user_id`)
}

func (scope CallScope) narrow(q *gorm.DB) *gorm.DB { return q.Where(scope.condition()) }

func (scope CallScope) condition() clause.Expr {
	switch teams := scope.Teams.TeamIDs; {
	case scope.Teams.All:
		return gorm.Expr("true")
	case scope.Teams.Empty():
		return gorm.Expr("(c.agent_id = ? AND (? OR c.team_id IN ?))", scope.AgentID, scope.Own.All, scope.Own.TeamIDs)
	default:
		return gorm.Expr("(c.team_id IN ? OR c.provider_team_id IN ? AND "+skillsOf+")", teams, teams, teams)
	}
}

// onlyAgent is the agent whose own calls are all that the scope has, or zero.
func (scope CallScope) onlyAgent() int64 {
	if scope.Teams.Empty() {
		return scope.AgentID
	}
	return 0
}

// skillsOf lets the index on skill_id find the calls to some teams.
const skillsOf = "c.skill_id = ANY(ARRAY(SELECT id FROM skills WHERE team_id IN ?))"

// ReadableCallIDs returns those of the ids whose calls are in scope.
func ReadableCallIDs(tx db.Tx, scope CallScope, ids []uuid.UUID) (readable []string, err error) {
	if len(ids) > 0 {
		err = scope.narrow(tx.Table("calls c")).Where("c.id IN ?", ids).Pluck("c.id::text", &readable).Error
	}
	return readable, err
}

// Calls lists calls, newest first, in one query. A filter that names no call and no trace is for SearchCalls.
func Calls(tx db.Tx, scope CallScope, filter CallFilter, page paging.Request) (paging.Page[Call], error) {
	q := filter.narrow(scope.narrow(namedCalls(tx)))
	if page.Cursor != "" {
		before, err := uuid.Parse(page.Cursor)
		if err != nil {
			return paging.Page[Call]{}, paging.BadCursor()
		}
		q = q.Where("c.id < ?", before)
	}
	var rows []Call
	err := q.Order("c.id DESC").Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(c Call) string { return c.ID.String() }), err
}

func (f CallFilter) narrow(q *gorm.DB) *gorm.DB { return f.period(q).Where(f.condition()) }

func (f CallFilter) period(q *gorm.DB) *gorm.DB {
	if f.Until.IsZero() {
		return q
	}
	return q.Where("c.id >= ? AND c.id < ?", calls.LowestID(f.From), calls.LowestID(f.Until))
}

// condition is all of the filter but its period.
func (f CallFilter) condition() clause.Expr {
	all := gorm.Expr("true")
	and := func(sql string, args ...any) { all.SQL, all.Vars = all.SQL+" AND "+sql, append(all.Vars, args...) }
	if f.ID != uuid.Nil {
		and("c.id = ?", f.ID)
	}
	if f.Except != uuid.Nil {
		and("c.id <> ?", f.Except)
	}
	if f.TraceID != "" {
		// A call that came with no trace id stores none: its own id is its trace's.
		own, _ := uuid.Parse(f.TraceID)
		and("c.id = ANY(ARRAY(SELECT id FROM calls WHERE trace_id = ?) || ?::uuid)", f.TraceID, own)
	}
	if f.TeamID != 0 {
		and("c.team_id = ?", f.TeamID)
	}
	if f.ProviderTeamID != 0 {
		and("c.provider_team_id = ? AND "+skillsOf, f.ProviderTeamID, []int64{f.ProviderTeamID})
	}
	if f.AgentID != 0 {
		and("c.agent_id = ? AND c.team_id = (SELECT team_id FROM agents WHERE id = ?)", f.AgentID, f.AgentID)
	}
	if f.Skill != "" {
		and("c.skill_id = (SELECT id FROM skills WHERE lower(name) = lower(?))", f.Skill)
	}
	if f.Outcome != "" {
		and("c.outcome = ?", string(f.Outcome))
	}
	return all
}
