package web

import (
	"context"
	"fmt"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/views"
	"skillyard/views/ui"
)

func budgetNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	limits, err := v.app.Budgeting.LowLimits(ctx, v.actor)
	return needsOf(limits, func(low budgeting.Low) views.Need {
		need := views.Need{
			Icon: "wallet", Title: fmt.Sprintf("%s has %s left", low.Name, ui.Money(ctx, low.Left())), Tone: ui.Warn, Badge: "Low budget", Verb: "Open budget", URL: low.Link,
			Text: fmt.Sprintf("%s of %s is spent, and the month's forecast is %s.", ui.Money(ctx, low.Spent), ui.Money(ctx, low.Amount), ui.Money(ctx, low.Forecast)),
		}
		if low.IsCap {
			need.Badge, need.Verb = "Near its cap", "Open caps"
		}
		if low.UsedUp() {
			need.Tone, need.Text = ui.Bad, "Calls that need more are refused."
		}
		return need
	}), err
}

func budgetRequestNeeds(ctx context.Context, v *visit) ([]views.Need, error) {
	if !v.may(authz.Grant, authz.Org()) {
		return nil, nil
	}
	waiting, err := v.app.Budgeting.Requests(ctx, v.actor, "", ledger.Pending, paging.Request{})
	return needsOf(waiting.Items, func(r query.BudgetRequest) views.Need {
		return views.Need{Icon: "wallet", Title: r.TeamName + " asks for " + ui.Money(ctx, r.Amount) + " more", Text: r.Reason, Verb: "Decide", URL: views.BudgetURL(r.Team)}
	}), err
}
