package api

import (
	"context"
	"net/http"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
)

// MonthlyCap is the most that an agent or a subscription may cost in a month, and this month's use of it.
type MonthlyCap struct {
	Kind       string `json:"kind" enum:"agent,subscription"`
	ID         string `json:"id" doc:"The agent's or the subscription's."`
	Name       string `json:"name" doc:"The agent's, the skill's or the category's."`
	MonthlyCap string `json:"monthly_cap"`
	LimitUse
}

func monthlyCapOf(c budgeting.Cap) MonthlyCap {
	return MonthlyCap{c.Kind(), id(c.AgentID + c.SubscriptionID), c.Name, c.Amount.String(), limitUseOf(c.Use)}
}

// TeamItemPath is the {team} and {id} of a path.
type TeamItemPath struct {
	TeamPath
	IDPath
}

type capInput struct {
	TeamItemPath
	Body struct {
		MonthlyCap string `json:"monthly_cap" example:"50.00"`
	}
}

func (a *API) mountCaps() {
	route(a, op{"list-caps", http.MethodGet, "/teams/{team}/caps", 0, budgetsTag, "List a team's monthly caps with their use"}, a.listCaps)
	a.mountCap("agent", func(id int64) ledger.Spender { return ledger.Spender{AgentID: id} })
	a.mountCap("subscription", func(id int64) ledger.Spender { return ledger.Spender{SubscriptionID: id} })
}

func (a *API) mountCap(kind string, spender func(int64) ledger.Spender) {
	path := "/teams/{team}/" + kind + "s/{id}/cap"
	route(a, op{"set-" + kind + "-cap", http.MethodPut, path, 0, budgetsTag, "Set the " + kind + "'s monthly cap"},
		func(ctx context.Context, actor authz.Actor, in *capInput) (MonthlyCap, error) {
			set, err := a.app.Budgeting.SetCap(ctx, actor, in.Team, spender(in.number()), in.Body.MonthlyCap)
			return monthlyCapOf(set), err
		})
	action(a, op{"remove-" + kind + "-cap", http.MethodDelete, path, 0, budgetsTag, "Lift the " + kind + "'s monthly cap"},
		func(ctx context.Context, actor authz.Actor, in *TeamItemPath) error {
			return a.app.Budgeting.RemoveCap(ctx, actor, in.Team, spender(in.number()))
		})
}

func (a *API) listCaps(ctx context.Context, actor authz.Actor, in *struct {
	TeamPath
	Paged
}) (List[MonthlyCap], error) {
	all, err := a.app.Budgeting.Caps(ctx, actor, in.Team)
	if err != nil {
		return List[MonthlyCap]{}, err
	}
	page, err := paging.Slice(in.page(), all)
	return listOf(page, monthlyCapOf), err
}
