package web

import (
	"cmp"
	"crypto/rand"
	"strings"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/views/ui"
)

const budgetPage = "/billing/budget"

func showTeamBudget(v *visit) (err error) {
	page := views.TeamBudgetPage{
		Tabs: v.teamBillingTabs(), Form: v.form, Key: rand.Text(),
		MayGrant: v.mayInTeam(authz.Grant), MayManage: v.mayInTeam(authz.ManageBudgets), MayAsk: v.mayInTeam(authz.RequestBudget),
	}
	if page.Budget, err = v.app.Budgeting.Budget(v.ctx, v.actor, v.team.Slug, ""); err != nil {
		return err
	}
	waiting, err := v.app.Budgeting.Requests(v.ctx, v.actor, v.team.Slug, ledger.Pending, paging.Request{})
	if err != nil {
		return err
	}
	requests, err := v.app.Budgeting.Requests(v.ctx, v.actor, v.team.Slug, "", v.paging())
	if err != nil {
		return err
	}
	page.Waiting, page.Requests, page.Pages = waiting.Items, requests.Items, v.pages(requests.Next)
	return v.page("Budget · "+v.team.Name, views.TeamBudget(page))
}

// afterBudgetForm shows the budget's page again, with the refusal or with what was done.
func (v *visit) afterBudgetForm(err error, done string) error {
	if err != nil {
		return v.refuse(err, showTeamBudget)
	}
	return v.finish(nil, v.teamURL(budgetPage), done)
}

func setBudgetTerms(v *visit) error {
	orZero := func(field string) *string { return new(cmp.Or(strings.TrimSpace(v.FormValue(field)), "0")) }
	return v.afterBudgetForm(v.app.Budgeting.SetTerms(v.ctx, v.actor, v.team.Slug, budgeting.TermsForm{
		Allowance: orZero("allowance"), Expires: new(v.FormValue("unused") == "expires"), CreditLimit: orZero("credit_limit"),
	}), "The terms are saved.")
}

func grantToTeam(v *visit) error {
	ctx, err := v.viewContext()
	if err != nil {
		return err
	}
	granted, err := v.app.Budgeting.Grant(v.ctx, v.actor, v.team.Slug, budgeting.GrantForm{
		Amount: v.FormValue("amount"), Memo: v.FormValue("memo"), IdempotencyKey: v.FormValue("key"),
	})
	return v.afterBudgetForm(err, "Granted "+ui.Money(ctx, granted.Amount)+".")
}

func requestBudget(v *visit) error {
	_, err := v.app.Budgeting.Request(v.ctx, v.actor, v.team.Slug, v.FormValue("amount"), v.FormValue("reason"))
	return v.afterBudgetForm(err, "Finance has your request.")
}

func approveBudget(v *visit) error {
	_, err := v.app.Budgeting.Approve(v.ctx, v.actor, v.team.Slug, v.id(), v.FormValue("amount"), v.FormValue("note"))
	return v.afterBudgetForm(err, "The request is approved, and the team can spend the grant at once.")
}

func declineBudget(v *visit) error {
	_, err := v.app.Budgeting.Decline(v.ctx, v.actor, v.team.Slug, v.id(), v.FormValue("note"))
	return v.afterBudgetForm(err, "The request is declined.")
}

func withdrawBudgetRequest(v *visit) error {
	return v.finish(v.app.Budgeting.Withdraw(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL(budgetPage), "The request is withdrawn.")
}
