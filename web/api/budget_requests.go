package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// BudgetRequest is a team asking finance for more.
type BudgetRequest struct {
	ID          string               `json:"id"`
	Team        string               `json:"team"`
	RequestedBy string               `json:"requested_by"`
	Amount      string               `json:"amount"`
	Reason      string               `json:"reason"`
	Status      ledger.RequestStatus `json:"status" enum:"pending,approved,declined,withdrawn"`
	Granted     string               `json:"granted"`
	Note        string               `json:"note" doc:"Finance's answer."`
	CreatedAt   time.Time            `json:"created_at"`
	DecidedAt   *time.Time           `json:"decided_at"`
}

func budgetRequestOf(r query.BudgetRequest) BudgetRequest {
	return BudgetRequest{id(r.ID), r.Team, r.By, r.Amount.String(), r.Reason, r.Status, r.Granted.String(), r.Note, r.CreatedAt, r.DecidedAt}
}

func (a *API) mountBudgetRequests() {
	const path = "/teams/{team}/budget-requests"
	route(a, op{"list-budget-requests", http.MethodGet, "/budget-requests", 0, budgetsTag, "List requests for more budget"}, a.listBudgetRequests)
	route(a, op{"request-budget", http.MethodPost, path, http.StatusCreated, budgetsTag, "Ask finance for more"}, a.requestBudget)
	route(a, op{"approve-budget-request", http.MethodPost, path + "/{id}/approve", 0, budgetsTag, "Grant a request"}, a.approveBudget)
	route(a, op{"decline-budget-request", http.MethodPost, path + "/{id}/decline", 0, budgetsTag, "Decline a request"}, a.declineBudget)
	action(a, op{"withdraw-budget-request", http.MethodDelete, path + "/{id}", 0, budgetsTag, "Withdraw a request"},
		func(ctx context.Context, actor authz.Actor, in *TeamItemPath) error {
			return a.app.Budgeting.Withdraw(ctx, actor, in.Team, in.number())
		})
}

func (a *API) listBudgetRequests(ctx context.Context, actor authz.Actor, in *struct {
	Paged
	Team   string `query:"team"`
	Status string `query:"status" example:"pending"`
}) (List[BudgetRequest], error) {
	page, err := a.app.Budgeting.Requests(ctx, actor, in.Team, ledger.RequestStatus(in.Status), in.page())
	return listOf(page, budgetRequestOf), err
}

type requestBudgetInput struct {
	TeamPath
	Body struct {
		Amount string `json:"amount" example:"250.00"`
		Reason string `json:"reason"`
	}
}

func (a *API) requestBudget(ctx context.Context, actor authz.Actor, in *requestBudgetInput) (BudgetRequest, error) {
	r, err := a.app.Budgeting.Request(ctx, actor, in.Team, in.Body.Amount, in.Body.Reason)
	return budgetRequestOf(r), err
}

// BudgetApproval is finance's yes.
type BudgetApproval struct {
	Amount string `json:"amount,omitempty" doc:"By default, what was asked for."`
	Note   string `json:"note,omitempty"`
}

func (a *API) approveBudget(ctx context.Context, actor authz.Actor, in *struct {
	TeamItemPath
	Body *BudgetApproval
}) (BudgetRequest, error) {
	body := cmp.Or(in.Body, &BudgetApproval{})
	r, err := a.app.Budgeting.Approve(ctx, actor, in.Team, in.number(), body.Amount, body.Note)
	return budgetRequestOf(r), err
}

// BudgetRefusal is finance's no.
type BudgetRefusal struct {
	Note string `json:"note,omitempty"`
}

func (a *API) declineBudget(ctx context.Context, actor authz.Actor, in *struct {
	TeamItemPath
	Body *BudgetRefusal
}) (BudgetRequest, error) {
	r, err := a.app.Budgeting.Decline(ctx, actor, in.Team, in.number(), cmp.Or(in.Body, &BudgetRefusal{}).Note)
	return budgetRequestOf(r), err
}
