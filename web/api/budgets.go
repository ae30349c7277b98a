package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// LimitUse is a month's spending against a budget or a cap.
type LimitUse struct {
	Spent    string `json:"spent"`
	Left     string `json:"left"`
	Forecast string `json:"forecast" doc:"What the whole month is expected to cost."`
	UsedUp   bool   `json:"used_up" doc:"Whether too little is left for a call to a skill that is in use."`
}

func limitUseOf(u budgeting.Use) LimitUse {
	return LimitUse{u.Spent.String(), u.Left().String(), u.Forecast.String(), u.UsedUp()}
}

// BudgetTerms are how a team is funded from month to month.
type BudgetTerms struct {
	Allowance        string `json:"allowance"`
	AllowanceExpires bool   `json:"allowance_expires"`
	CreditLimit      string `json:"credit_limit"`
}

func budgetTermsOf(t budgeting.Terms) BudgetTerms {
	return BudgetTerms{t.Allowance.String(), t.Expires, t.CreditLimit.String()}
}

// TeamBudget is a team's month, with its terms and cost centre as they are today.
type TeamBudget struct {
	Team     string `json:"team"`
	Month    string `json:"month"`
	Currency string `json:"currency"`
	Budget   string `json:"budget" doc:"The opening balance, the month's grants and allowance and, while the month runs, the credit limit."`
	LimitUse
	BudgetTerms
	CostCentre string `json:"cost_centre"`
}

func teamBudgetOf(b budgeting.Budget) TeamBudget {
	return TeamBudget{b.Slug, b.Month.String(), b.Currency, b.Amount.String(), limitUseOf(b.Use), budgetTermsOf(b.Terms()), b.CostCentre}
}

// CostCentreSpan is the days for which a team has one cost centre.
type CostCentreSpan struct {
	Team       string  `json:"team"`
	CostCentre string  `json:"cost_centre" doc:"Empty for none."`
	From       string  `json:"from" format:"date"`
	Through    *string `json:"through" format:"date" doc:"Null until another change follows."`
}

const budgetsTag = "Budgets"

func (a *API) mountBudgets() {
	route(a, op{"list-budgets", http.MethodGet, "/budgets", 0, budgetsTag, "List the budgets that you may read"}, a.listBudgets)
	route(a, op{"get-budget", http.MethodGet, "/teams/{team}/budget", 0, budgetsTag, "Read a team's budget and forecast"}, a.getBudget)
	route(a, op{"set-budget-terms", http.MethodPatch, "/teams/{team}/budget", 0, budgetsTag, "Set a team's allowance or credit limit"}, a.setBudgetTerms)
	route(a, op{"list-cost-centres", http.MethodGet, "/cost-centres", 0, budgetsTag, "List teams' cost centres over time"}, a.listCostCentres)
	route(a, op{"set-cost-centre", http.MethodPut, "/teams/{team}/cost-centre", 0, budgetsTag, "Change a team's cost centre from a day"}, a.setCostCentre)
	a.mountBudgetRequests()
	a.mountCaps()
	a.mountBudgetImports()
}

func (a *API) listBudgets(ctx context.Context, actor authz.Actor, in *struct {
	Paged
	Month string `query:"month" example:"2026-12"`
}) (List[TeamBudget], error) {
	all, err := a.app.Budgeting.Budgets(ctx, actor, in.Month)
	if err != nil {
		return List[TeamBudget]{}, err
	}
	page, err := paging.Slice(in.page(), all)
	return listOf(page, teamBudgetOf), err
}

func (a *API) getBudget(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	Month string `query:"month" example:"2026-12"`
}) (TeamBudget, error) {
	budget, err := a.app.Budgeting.Budget(ctx, actor, in.Team, in.Month)
	return teamBudgetOf(budget), err
}

type budgetTermsInput struct {
	TeamPath
	Body struct {
		Allowance        *string `json:"allowance,omitempty" example:"500.00" doc:"Zero for none."`
		AllowanceExpires *bool   `json:"allowance_expires,omitempty" doc:"False lets what is unused roll over."`
		CreditLimit      *string `json:"credit_limit,omitempty" doc:"Zero for none."`
	}
}

func (a *API) setBudgetTerms(ctx context.Context, actor authz.Actor, in *budgetTermsInput) (TeamBudget, error) {
	form := budgeting.TermsForm{Allowance: in.Body.Allowance, Expires: in.Body.AllowanceExpires, CreditLimit: in.Body.CreditLimit}
	if err := a.app.Budgeting.SetTerms(ctx, actor, in.Team, form); err != nil {
		return TeamBudget{}, err
	}
	budget, err := a.app.Budgeting.Budget(ctx, actor, in.Team, "")
	return teamBudgetOf(budget), err
}

func (a *API) listCostCentres(ctx context.Context, actor authz.Actor, in *struct {
	Paged
	Team string `query:"team"`
}) (List[CostCentreSpan], error) {
	all, err := a.app.Budgeting.CostCentres(ctx, actor, in.Team)
	if err != nil {
		return List[CostCentreSpan]{}, err
	}
	page, err := paging.Slice(in.page(), all)
	return listOf(page, func(s query.CostCentreSpan) CostCentreSpan {
		span := CostCentreSpan{Team: s.Team, CostCentre: s.Code, From: s.FromDay.Format(time.DateOnly)}
		if s.LastDay != nil {
			span.Through = new(s.LastDay.Format(time.DateOnly))
		}
		return span
	}), err
}

// CostCentreChange sends a team's costs to a cost centre from a day on.
type CostCentreChange struct {
	CostCentre string `json:"cost_centre" doc:"Empty for none."`
	From       string `json:"from,omitempty" example:"2026-12-01" doc:"By default today, or the first of this month for a team's first cost centre."`
}

func (a *API) setCostCentre(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	Body CostCentreChange
}) (CostCentreChange, error) {
	centre, err := a.app.Budgeting.SetCostCentre(ctx, actor, in.Team, in.Body.CostCentre, in.Body.From)
	return CostCentreChange{centre.Code, centre.FromDay.Format(time.DateOnly)}, err
}
