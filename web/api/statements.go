package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/closing"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
)

// Statement is one team's month.
type Statement struct {
	Number     string           `json:"number" doc:"Empty until the month is closed." example:"S-000042"`
	Status     ledger.Status    `json:"status" enum:"provisional,draft,closed"`
	Month      string           `json:"month"`
	Currency   string           `json:"currency"`
	Team       string           `json:"team"`
	TeamName   string           `json:"team_name"`
	CostCentre string           `json:"cost_centre"`
	ClosedAt   time.Time        `json:"closed_at,omitzero"`
	ClosedBy   string           `json:"closed_by,omitempty"`
	Opening    StatementFigure  `json:"opening"`
	Funds      StatementSection `json:"funds" doc:"Grants and allowances, less what expired."`
	Costs      StatementSection `json:"costs" doc:"Charges by skill, refunds and adjustments."`
	Rounding   string           `json:"rounding" doc:"Rounded, closing = opening + funds - costs + rounding."`
	Closing    StatementFigure  `json:"closing"`
	Earnings   StatementSection `json:"earnings" doc:"No part of the balance."`
}

// StatementFigure is an amount as the ledger has it, and in the currency's minor unit.
type StatementFigure struct {
	Exact   string `json:"exact"`
	Rounded string `json:"rounded"`
}

// StatementSection is lines and the total that they add up to.
type StatementSection struct {
	Lines []StatementLine `json:"lines" nullable:"false"`
	Total StatementFigure `json:"total"`
}

// StatementLine is the entries of one kind and skill.
type StatementLine struct {
	Kind          ledger.Kind `json:"kind"`
	Skill         string      `json:"skill,omitempty"`
	CorrectsMonth string      `json:"corrects_month,omitempty"`
	Calls         int64       `json:"calls"`
	StatementFigure
}

// BillingMonth is a month of the books.
type BillingMonth struct {
	Month    string        `json:"month"`
	Status   ledger.Status `json:"status" enum:"provisional,draft,closed"`
	Cost     string        `json:"cost" doc:"Of all teams, exactly."`
	ClosesAt time.Time     `json:"closes_at,omitzero" doc:"When a draft closes by itself."`
}

// LedgerCheck is a kept result of verifying the ledger.
type LedgerCheck struct {
	LedgerVerdict
	CheckedAt time.Time `json:"checked_at"`
	CheckedBy string    `json:"checked_by"`
}

// MonthPath is the {month} of a path.
type MonthPath struct {
	Month string `path:"month" example:"2026-11"`
}

func (a *API) mountStatements() {
	route(a, op{"list-months", http.MethodGet, "/billing/months", 0, billingTag, "List the months, open, drafted and closed"}, a.listMonths)
	route(a, op{"list-month-statements", http.MethodGet, "/billing/months/{month}/statements", 0, billingTag, "List every team's statement for a month"}, a.listMonthStatements)
	route(a, op{"close-month", http.MethodPost, "/billing/months/{month}/close", 0, billingTag, "Make a month's statements final"}, a.closeMonth)
	route(a, op{"list-statements", http.MethodGet, "/teams/{team}/statements", 0, billingTag, "List a team's statements"}, a.listStatements)
	route(a, op{"get-statement", http.MethodGet, "/teams/{team}/statements/{month}", 0, billingTag, "Read a team's statement"}, a.getStatement)
	route(a, op{"get-ledger-check", http.MethodGet, "/ledger/last-check", 0, billingTag, "Read the ledger's last kept check"}, a.getLedgerCheck)
}

func (a *API) listMonths(ctx context.Context, actor authz.Actor, in *Paged) (none List[BillingMonth], err error) {
	periods, err := a.app.Closing.Periods(ctx, actor)
	if err != nil {
		return none, err
	}
	page, err := paging.Slice(in.page(), periods)
	return listOf(page, billingMonthOf), err
}

func (a *API) listMonthStatements(ctx context.Context, actor authz.Actor, in *struct {
	MonthPath
	Paged
},
) (none List[Statement], err error) {
	review, err := a.app.Closing.Review(ctx, actor, in.Month)
	if err != nil {
		return none, err
	}
	page, err := paging.Slice(in.page(), review.Statements)
	return listOf(page, statementOf), err
}

func (a *API) closeMonth(ctx context.Context, actor authz.Actor, in *MonthPath) (BillingMonth, error) {
	period, err := a.app.Closing.Close(ctx, actor, in.Month)
	return billingMonthOf(period), err
}

func (a *API) listStatements(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	Paged
},
) (List[Statement], error) {
	page, err := a.app.Closing.Statements(ctx, actor, in.Team, in.page())
	return listOf(page, statementOf), err
}

func (a *API) getStatement(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	MonthPath
},
) (Statement, error) {
	statement, err := a.app.Closing.Statement(ctx, actor, in.Team, in.Month)
	return statementOf(statement), err
}

func (a *API) getLedgerCheck(ctx context.Context, actor authz.Actor, _ *struct{}) (LedgerCheck, error) {
	check, err := a.app.Closing.LastCheck(ctx, actor)
	return LedgerCheck{LedgerVerdict{OK: len(check.Problems) == 0, Problems: check.Problems}, check.CheckedAt.UTC(), check.CheckedBy}, err
}

func billingMonthOf(p closing.Period) BillingMonth {
	return BillingMonth{Month: p.Month.String(), Status: p.Status, Cost: p.Cost.String(), ClosesAt: p.ClosesAt}
}

func statementOf(s ledger.Statement) Statement {
	figure := func(f ledger.Figure) StatementFigure { return StatementFigure{f.Exact.String(), f.Rounded.String()} }
	section := func(s ledger.Section) StatementSection {
		return StatementSection{Total: figure(s.Total), Lines: each(s.Lines, func(l ledger.Line) StatementLine {
			return StatementLine{l.Kind, l.Skill, l.Corrects, l.Calls, figure(l.Figure)}
		})}
	}
	return Statement{
		Number: s.Reference(), Status: s.Status, Month: s.Month.String(), Currency: s.Currency, Team: s.Team, TeamName: s.TeamName,
		CostCentre: s.CostCentre, ClosedAt: s.ClosedAt, ClosedBy: s.ClosedBy, Opening: figure(s.Opening), Funds: section(s.Funds),
		Costs: section(s.Costs), Rounding: s.Rounding.String(), Closing: figure(s.Closing), Earnings: section(s.Earnings),
	}
}
