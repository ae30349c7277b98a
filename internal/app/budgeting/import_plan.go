package budgeting

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
)

const maxProblems = 50

// Plan is what an import will do. It is stored as JSON, so its field names are a stored format.
type Plan struct {
	Month ledger.Month
	Rows  []PlanRow
	// Ignored names the parts of the file that were not read.
	Ignored []string
	// Grants is a digest of the grants, by which a second upload of them is noticed.
	Grants string
}

// PlanRow is what will happen to one team.
type PlanRow struct {
	Row           int
	TeamID        int64
	Slug, Name    string
	Grant         money.Amount
	Memo          string
	Before, After Terms
	// TopUp is what a higher allowance adds at once.
	TopUp money.Amount
	// From is empty if the cost centre stays as it is.
	CentreBefore, Centre, From string
}

// Changes reports whether the row does anything.
func (r PlanRow) Changes() bool { return r.Grant > 0 || r.Before != r.After || r.From != "" }

// Added is all the money that the plan gives out at once.
func (p Plan) Added() (sum money.Amount) {
	for _, row := range p.Rows {
		sum = min(sum+row.Grant+row.TopUp, 900*money.Max)
	}
	return sum
}

type planner struct {
	*table
	tx    db.Tx
	now   time.Time
	teams map[string][]Budget
	seen  map[int64]int
}

var errTotal = errors.New("a row of totals")

// planImport reads a file against the teams as they stand. Its fault has a detail for each row that is wrong.
func planImport(tx db.Tx, data []byte, now time.Time) (plan Plan, err error) {
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return plan, err
	}
	p := planner{tx: tx, now: now, teams: map[string][]Budget{}, seen: map[int64]int{}}
	if p.table, err = readTable(data, settings.Currency); err != nil {
		return plan, err
	}
	budgets, err := budgetsIn(tx, authz.Scope{All: true}, "", now)
	if err != nil {
		return plan, err
	}
	for _, b := range budgets {
		p.teams[teamKey(b.Name)] = append(p.teams[teamKey(b.Name)], b)
	}
	for _, b := range budgets {
		p.teams[b.Slug] = []Budget{b}
	}
	plan = Plan{Month: settings.Month(now), Ignored: p.ignored}
	var problems []fault.Detail
	for _, row := range p.rows {
		planned, err := p.plan(row)
		switch {
		case err == nil:
			plan.Rows = append(plan.Rows, planned)
		case errors.Is(err, errTotal):
			plan.Ignored = append(plan.Ignored, fmt.Sprintf("the total in row %d", row.Number))
		case fault.Is(err, fault.InvalidRequest), fault.Is(err, fault.Conflict):
			problems = append(problems, fault.Detail{Path: fmt.Sprintf("/rows/%d", row.Number), Message: inRow(row.Number, err)})
		default:
			return plan, err
		}
	}
	return plan, refusalOf(problems, len(plan.Rows))
}

func inRow(number int, err error) string {
	return fmt.Sprintf("Row %d: %s", number, fault.From(err).Message)
}

func refusalOf(problems []fault.Detail, good int) error {
	if len(problems) == 0 {
		if good == 0 {
			return fault.Field("file", "The file has no rows below its header.")
		}
		return nil
	}
	refusal := fault.New(fault.InvalidRequest, "%s", problems[0].Message)
	if len(problems) > 1 {
		refusal.Message += fmt.Sprintf(" In all, %d rows are wrong.", len(problems))
	}
	refusal.Details = problems[:min(len(problems), maxProblems)]
	return refusal
}

func teamKey(name string) string {
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(name), " ")))
}
