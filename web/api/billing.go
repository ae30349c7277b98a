package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
)

// Grant is money added to a team's budget.
type Grant struct {
	ID        string    `json:"id"`
	Amount    string    `json:"amount"`
	Memo      string    `json:"memo"`
	CreatedAt time.Time `json:"created_at"`
}

// Balance is where a team stands now.
type Balance struct {
	Available   string `json:"available" doc:"What new calls can draw on."`
	CreditLimit string `json:"credit_limit" doc:"How far below zero the team may go. What is left of it is part of available."`
	Held        string `json:"held" doc:"Reserved for running calls."`
	Spent       string `json:"spent" doc:"All charges so far."`
	Earned      string `json:"earned" doc:"All that other teams have paid this one."`
	Currency    string `json:"currency"`
}

// LedgerVerdict says whether the accounts agree with the entries.
type LedgerVerdict struct {
	OK       bool     `json:"ok"`
	Problems []string `json:"problems" nullable:"false"`
}

const billingTag = "Billing"

func (a *API) mountBilling() {
	route(a, op{"grant", http.MethodPost, "/teams/{team}/grants", http.StatusCreated, billingTag, "Add to a team's budget"}, a.grant)
	route(a, op{"get-balance", http.MethodGet, "/teams/{team}/balance", 0, billingTag, "Read a team's balance"}, a.getBalance)
	route(a, op{"verify-ledger", http.MethodGet, "/ledger/verify", 0, billingTag, "Recompute every account from the entries"}, a.verifyLedger)
	a.mountExport()
}

type grantInput struct {
	TeamPath
	IdempotencyKey string `header:"Idempotency-Key" doc:"A repeat with the same key returns the first grant."`
	Body           struct {
		Amount string `json:"amount" example:"250.00"`
		Memo   string `json:"memo,omitempty"`
	}
}

func (a *API) grant(ctx context.Context, actor authz.Actor, in *grantInput) (Grant, error) {
	grant, err := a.app.Budgeting.Grant(ctx, actor, in.Team, budgeting.GrantForm{Amount: in.Body.Amount, Memo: in.Body.Memo, IdempotencyKey: in.IdempotencyKey})
	return Grant{ID: id(grant.ID), Amount: grant.Amount.String(), Memo: grant.Memo, CreatedAt: grant.At}, err
}

func (a *API) getBalance(ctx context.Context, actor authz.Actor, in *TeamPath) (Balance, error) {
	b, err := a.app.Billing.Balance(ctx, actor, in.Team)
	if err != nil {
		return Balance{}, err
	}
	settings, err := a.app.Billing.Settings(ctx)
	return Balance{
		Available: b.Available.String(), CreditLimit: b.CreditLimit.String(), Held: b.Held.String(), Spent: b.Spent.String(), Earned: b.Earned.String(), Currency: settings.Currency,
	}, err
}

func (a *API) verifyLedger(ctx context.Context, actor authz.Actor, _ *struct{}) (LedgerVerdict, error) {
	problems, err := a.app.Billing.Verify(ctx, actor)
	return LedgerVerdict{OK: len(problems) == 0, Problems: problems}, err
}
