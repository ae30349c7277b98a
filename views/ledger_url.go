package views

import "skillyard/internal/app/billing"

// InMonth is the address of a report for a month such as 2026-12, or for this one if month is empty.
func InMonth(path, month string) string { return withQuery(path, "month", month) }

// LedgerURL opens a figure to its ledger lines, across the teams that the reader may see.
func LedgerURL(f billing.LineFilter) string { return ledgerURL("/billing/ledger", f) }

// TeamLedgerURL opens a figure to its lines in one team's ledger.
func TeamLedgerURL(team string, f billing.LineFilter) string {
	return ledgerURL(TeamURL(team)+"/billing/ledger", f)
}

func ledgerURL(path string, f billing.LineFilter) string {
	return withQuery(path, "month", f.Month, "day", f.Day, "kind", f.Kind, "team", f.Team, "provider", f.Provider,
		"skill", f.Skill, "caller", f.Caller, "subscription", f.Subscription, "cost_centre", f.CostCentre, "corrects", f.Corrects)
}
