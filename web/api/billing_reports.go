package api

import (
	"context"
	"net/http"

	"skillyard/internal/app/billing"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// ReportPeriod is the month that a report covers.
type ReportPeriod struct {
	Month    string `json:"month" example:"2026-12"`
	State    string `json:"state" enum:"open,draft,closed"`
	Currency string `json:"currency"`
}

func reportPeriodOf(p billing.Period) ReportPeriod {
	return ReportPeriod{Month: p.Month.String(), State: string(p.State), Currency: p.Currency}
}

// MonthFigures is how a month moved money, after corrections.
type MonthFigures struct {
	Calls       int64  `json:"calls" doc:"Calls that were charged."`
	Spent       string `json:"spent"`
	SpentBefore string `json:"spent_before" doc:"In the month before."`
	Change      string `json:"change"`
	Earned      string `json:"earned"`
	Net         string `json:"net" doc:"Earned less spent."`
	Granted     string `json:"granted" doc:"Grants and allowances."`
	Available   string `json:"available" doc:"Now, whatever the month."`
}

func monthFiguresOf(t query.MonthTotals) MonthFigures {
	return MonthFigures{
		Calls: t.Calls, Spent: t.Spent.String(), SpentBefore: t.SpentBefore.String(), Change: t.Change().String(),
		Earned: t.Earned.String(), Net: t.Net().String(), Granted: t.Granted.String(), Available: t.Available.String(),
	}
}

// TeamFigures is one team's month.
type TeamFigures struct {
	Team string `json:"team"`
	Name string `json:"name"`
	MonthFigures
}

// TrendMonth is what was spent in one month.
type TrendMonth struct {
	Month string `json:"month"`
	Spent string `json:"spent"`
}

// TeamsReport is every team's month. The total covers all pages.
type TeamsReport struct {
	ReportPeriod
	List[TeamFigures]
	Total MonthFigures `json:"total"`
	Trend []TrendMonth `json:"trend" nullable:"false"`
}

// Debt is what one team owes another for a month's calls, after refunds.
type Debt struct {
	Team     string `json:"team"`
	Provider string `json:"provider_team"`
	Calls    int64  `json:"calls"`
	Amount   string `json:"amount"`
}

// DebtsReport is who owes whom. The total covers all pages.
type DebtsReport struct {
	ReportPeriod
	List[Debt]
	Total string `json:"total"`
}

// BreakdownPart is a share of a month's money.
type BreakdownPart struct {
	Key    string `json:"key" doc:"What the ledger's filter takes. Empty for adjustments, and for no cost centre."`
	Name   string `json:"name"`
	Calls  int64  `json:"calls"`
	Units  int64  `json:"units"`
	Amount string `json:"amount"`
}

// Breakdown is a month's money in parts. The total covers all pages.
type Breakdown struct {
	ReportPeriod
	By string `json:"by"`
	List[BreakdownPart]
	Total string `json:"total"`
}

func breakdownOf(b billing.Breakdown) Breakdown {
	return Breakdown{reportPeriodOf(b.Period), b.By, listOf(b.Page, func(p query.Part) BreakdownPart {
		return BreakdownPart{Key: p.Key, Name: p.Name, Calls: p.Calls, Units: p.Units, Amount: p.Amount.String()}
	}), b.Total.Amount.String()}
}

// SpendingReport is a team's spending against its budget.
type SpendingReport struct {
	Breakdown
	Budget   string `json:"budget"`
	Forecast string `json:"forecast" doc:"For the whole month. Once it is over, the total."`
}

func (a *API) mountReports() {
	get := func(id, path, summary string) op { return op{id, http.MethodGet, path, 0, billingTag, summary} }
	route(a, get("report-teams", "/billing/teams", "Report each team's month, with the trend"), a.reportTeams)
	route(a, get("report-debts", "/billing/debts", "Report who owes whom"), a.reportDebts)
	route(a, get("report-cost-centres", "/billing/by-cost-centre", "Report spending by cost centre"), a.reportCostCentres)
	route(a, get("report-spending", "/teams/{team}/spending", "Report a team's spending against its budget"), a.reportSpending)
	route(a, get("report-earnings", "/teams/{team}/earnings", "Report a team's earnings"), a.reportEarnings)
	route(a, get("list-ledger", "/billing/ledger", "List ledger lines across teams, with their total"), a.listLedger)
	route(a, get("list-team-ledger", "/teams/{team}/ledger", "List a team's ledger lines, with their total"), a.listTeamLedger)
}

// ReportQuery picks a page of a month's report.
type ReportQuery struct {
	Paged
	Month string `query:"month" example:"2026-12" doc:"The current month if left out."`
	Order string `query:"order" example:"-calls" doc:"A column, with a minus for the largest first."`
}

func (q ReportQuery) sorted() paging.Request { return q.page().Or(q.Order) }

func (a *API) reportTeams(ctx context.Context, actor authz.Actor, in *ReportQuery) (TeamsReport, error) {
	o, err := a.app.Billing.Overview(ctx, actor, in.Month)
	if err != nil {
		return TeamsReport{}, err
	}
	teams, err := o.Page(in.sorted())
	return TeamsReport{
		ReportPeriod: reportPeriodOf(o.Period), Total: monthFiguresOf(o.Total),
		List: listOf(teams, func(t query.TeamTotals) TeamFigures {
			return TeamFigures{t.Slug, t.Name, monthFiguresOf(t.MonthTotals)}
		}),
		Trend: each(o.Trend, func(m query.MonthSpending) TrendMonth { return TrendMonth{m.Month.String(), m.Spent.String()} }),
	}, err
}

func (a *API) reportDebts(ctx context.Context, actor authz.Actor, in *ReportQuery) (DebtsReport, error) {
	debts, err := a.app.Billing.Debts(ctx, actor, in.Month, in.sorted())
	return DebtsReport{reportPeriodOf(debts.Period), listOf(debts.Page, func(d query.Debt) Debt {
		return Debt{Team: d.Team, Provider: d.Provider, Calls: d.Calls, Amount: d.Amount.String()}
	}), debts.Total.String()}, err
}

func (a *API) reportCostCentres(ctx context.Context, actor authz.Actor, in *ReportQuery) (Breakdown, error) {
	centres, err := a.app.Billing.CostCentres(ctx, actor, in.Month, in.sorted())
	return breakdownOf(centres), err
}

type spendingInput struct {
	TeamPath
	ReportQuery
	By string `query:"by" enum:"skill,agent,day" default:"skill"`
}

func (a *API) reportSpending(ctx context.Context, actor authz.Actor, in *spendingInput) (SpendingReport, error) {
	m, err := a.app.Billing.TeamMonth(ctx, actor, in.Team, in.Month, in.By, in.sorted())
	return SpendingReport{breakdownOf(m.Spending), m.Budget.Amount.String(), m.Budget.Forecast.String()}, err
}

type earningsInput struct {
	TeamPath
	ReportQuery
	By string `query:"by" enum:"customer,skill,day" default:"customer"`
}

func (a *API) reportEarnings(ctx context.Context, actor authz.Actor, in *earningsInput) (Breakdown, error) {
	earnings, err := a.app.Billing.Earnings(ctx, actor, in.Team, in.Month, in.By, in.sorted())
	return breakdownOf(earnings), err
}
