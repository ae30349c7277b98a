// Package journal lays charges out as balanced entries for a general ledger.
package journal

import (
	"time"

	"skillyard/internal/export"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// Accounts are the general ledger's codes.
type Accounts struct {
	// Expense bears what a team was charged. Against it stands Revenue, or Adjustments where no skill earned it.
	Expense, Revenue, Adjustments string
}

var columns = []export.Column{
	{Name: "month"}, {Name: "entry", Kind: export.Count}, {Name: "date", Kind: export.Date}, {Name: "account"}, {Name: "cost_centre"}, {Name: "team"},
	{Name: "debit", Kind: export.Money}, {Name: "credit", Kind: export.Money}, {Name: "currency"}, {Name: "description"},
	{Name: "debit_rounded", Kind: export.Money}, {Name: "credit_rounded", Kind: export.Money}, {Name: "call_id"},
}

type side struct{ account, costCentre, team string }

// Table has two lines for each entry: the debit, then the credit. It keeps months, both teams, their cost
// centres and kinds of entry apart, whatever the group. Only a reader of all teams gets the providers' centres.
func Table(s export.Source, group export.Group, accounts Accounts, readsAllTeams bool) export.Table {
	facets := group.Facets(query.FacetTeam, query.FacetCostCentre, query.FacetProvider, query.FacetKind)
	if readsAllTeams {
		facets = append(facets, query.FacetProviderCostCentre)
	}
	return export.Table{Columns: columns, Each: func(visit func([]any) error) error {
		var entry int64
		totals := runningTotals{minor: money.Minor(s.Currency), exact: map[teamMonth]money.Amount{}}
		return s.Each(s.Tx, facets, func(c *query.Charge) error {
			entry++
			debited, credited := side{accounts.Expense, c.CostCentre, c.Team}, side{accounts.Revenue, c.ProviderCostCentre, c.ProviderTeam}
			if c.Kind == ledger.KindDebit || c.Kind == ledger.KindCredit {
				credited = side{account: accounts.Adjustments}
			}
			exact, rounded := c.Amount, totals.add(c)
			if exact < 0 {
				debited, credited, exact, rounded = credited, debited, -exact, -rounded
			}
			_, date := s.Days(c)
			month, title := date.Format("2006-01"), export.Title(c)
			line := func(on side, debit, credit, debitRounded, creditRounded money.Amount) error {
				return visit([]any{month, entry, date, on.account, on.costCentre, on.team, debit, credit, s.Currency, title, debitRounded, creditRounded, c.CallID})
			}
			if err := line(debited, exact, 0, rounded, 0); err != nil {
				return err
			}
			return line(credited, 0, exact, 0, rounded)
		})
	}}
}

type teamMonth struct {
	team  string
	month time.Time
}

// runningTotals rounds each team's total so far, not its entries, so that they add up to its statement's costs.
type runningTotals struct {
	minor money.Amount
	exact map[teamMonth]money.Amount
}

func (t runningTotals) add(c *query.Charge) (rounded money.Amount) {
	key := teamMonth{c.Team, c.Month}
	before := t.exact[key]
	t.exact[key] += c.Amount
	return (before + c.Amount).Round(t.minor) - before.Round(t.minor)
}
