package budgeting

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/sheet"
	"skillyard/internal/text"
)

func wrong(format string, args ...any) error { return fault.New(fault.InvalidRequest, format, args...) }

func (p *planner) team(row sheet.Row) (Budget, error) {
	name := p.cell(row, teamColumn).Text
	found := p.teams[teamKey(name)]
	switch {
	case name == "":
		return Budget{}, wrong("The team is missing.")
	case len(found) == 0 && slices.Contains([]string{"total", "totals", "grand total", "sum", "合计"}, teamKey(name)):
		return Budget{}, errTotal
	case len(found) == 0:
		return Budget{}, wrong("There is no team %.64q.", name)
	case len(found) > 1:
		return Budget{}, wrong("Several teams are named %.64q. Use a slug, such as %s.", name, found[0].Slug)
	case p.seen[found[0].TeamID] != 0:
		return Budget{}, wrong("%s is already in row %d. Give each team one row.", found[0].Name, p.seen[found[0].TeamID])
	}
	p.seen[found[0].TeamID] = row.Number
	return found[0], nil
}

var answers = map[string]bool{
	"yes": true, "y": true, "true": true, "1": true, "expires": true, "是": true,
	"no": false, "n": false, "false": false, "0": false, "rolls over": false, "否": false,
}

func (p *planner) plan(row sheet.Row) (r PlanRow, err error) {
	team, err := p.team(row)
	if err != nil {
		return r, err
	}
	if p.overflows(row) {
		return r, wrong("It has more cells than the header. If an amount has a comma in it, put it in quotation marks.")
	}
	if err := p.amounts.CheckCurrency(p.cell(row, currencyColumn).Text); err != nil {
		return r, wrong("It %v.", err)
	}
	terms := team.Terms()
	r = PlanRow{Row: row.Number, TeamID: team.TeamID, Slug: team.Slug, Name: team.Name, Before: terms, After: terms}
	err = cmp.Or(p.amount(row, grantColumn, &r.Grant), p.amount(row, allowanceColumn, &r.After.Allowance), p.amount(row, creditColumn, &r.After.CreditLimit))
	if err != nil {
		return r, err
	}
	if answer := p.cell(row, expiresColumn).Text; answer != "" {
		var known bool
		if r.After.Expires, known = answers[strings.ToLower(answer)]; !known {
			return r, wrong("Under expires, write yes or no, not %.40q.", answer)
		}
	}
	if r.Memo, err = text.Optional("memo", p.cell(row, memoColumn).Text, ledger.MaxMemo); err != nil {
		return r, err
	}
	if r.TopUp, err = r.topUp(p.tx, team.Month); err != nil {
		return r, err
	}
	if owed := team.CreditLimit - team.Left() - r.Grant - r.TopUp; r.After.CreditLimit < owed {
		return r, wrong("%s has used %s %s of its credit, so the limit cannot be less.", team.Name, owed, team.Currency)
	}
	return r, p.costCentre(row, &r)
}

func (r PlanRow) topUp(tx db.Tx, month ledger.Month) (money.Amount, error) {
	if r.Before == r.After {
		return 0, nil
	}
	given, err := ledger.AllowanceGiven(tx, r.TeamID, month)
	return max(r.After.Allowance-given, 0), err
}

func (p *planner) amount(row sheet.Row, column string, into *money.Amount) (err error) {
	if cell := p.cell(row, column); cell.Text != "" {
		if *into, err = p.amounts.Read(cell); err != nil {
			return wrong("The %s %.40q %v.", column, cell.Text, err)
		}
	}
	return nil
}

func (p *planner) costCentre(row sheet.Row, r *PlanRow) (err error) {
	centre, from := ledger.CostCentre{TeamID: r.TeamID, Code: p.cell(row, centreColumn).Text}, p.cell(row, fromColumn)
	switch {
	case centre.Code == "" && from.Text != "":
		return wrong("It has a date but no cost centre. Only cost centres are dated: amounts count at once.")
	case centre.Code == "":
		return nil
	case from.Text != "":
		if centre.FromDay, err = from.Day(); err != nil {
			return wrong("The date %.40q %v.", from.Text, err)
		}
	}
	refused := centre.Prepare(p.tx, p.now)
	before, err := ledger.CostCentreOn(p.tx, r.TeamID, centre.FromDay)
	// A row that only repeats what a closed month has is no change to it.
	if err != nil || before != "" && before == centre.Code {
		return err
	}
	r.CentreBefore, r.Centre, r.From = before, centre.Code, centre.FromDay.Format(time.DateOnly)
	return refused
}
