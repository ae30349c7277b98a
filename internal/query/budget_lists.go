package query

import (
	"strconv"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
)

// BudgetRequest is a request with the names of its team and of who asked.
type BudgetRequest struct {
	ledger.BudgetRequest
	Team, TeamName, By string
}

// BudgetRequests lists requests, newest first. An empty status is any.
func BudgetRequests(tx db.Tx, scope authz.Scope, status ledger.RequestStatus, page paging.Request) (none paging.Page[BudgetRequest], err error) {
	before, err := page.Number()
	if err != nil {
		return none, err
	}
	var rows []BudgetRequest
	err = tx.Raw(`SELECT r.*, t.slug AS team, t.name AS team_name, u.name AS by
		FROM budget_requests r JOIN teams t ON t.id = r.team_id JOIN users u ON u.id = r.requested_by
		WHERE (@all OR r.team_id IN @teams) AND @status IN ('', r.status) AND (r.id < @before OR @first) ORDER BY r.id DESC LIMIT @limit`,
		map[string]any{"all": scope.All, "teams": scope.TeamIDs, "status": string(status), "before": before, "first": before == 0, "limit": page.Size() + 1}).Scan(&rows).Error
	return paging.Cut(page, rows, func(r BudgetRequest) string { return strconv.FormatInt(r.ID, 10) }), err
}

// CostCentreSpan is the days for which a team has one cost centre. LastDay is nil until another follows.
type CostCentreSpan struct {
	Team, TeamName, Code string
	FromDay              time.Time
	LastDay              *time.Time
}

// CostCentreSpans lists the teams in scope by name, each with its latest change first.
func CostCentreSpans(tx db.Tx, scope authz.Scope) (spans []CostCentreSpan, err error) {
	err = tx.Raw(`SELECT t.slug AS team, t.name AS team_name, c.code, c.from_day, nullif(c.until_day, 'infinity') - 1 AS last_day
		FROM cost_centre_spans c JOIN teams t ON t.id = c.team_id
		WHERE ? OR t.id IN ? ORDER BY lower(t.name), t.id, c.from_day DESC`, scope.All, scope.TeamIDs).Scan(&spans).Error
	return spans, err
}
