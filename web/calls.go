package web

import (
	"strconv"

	"skillyard/internal/app/history"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showCalls(v *visit) (err error) {
	filter := history.Filter{
		Team: v.QueryParam("team"), ProviderTeam: v.QueryParam("provider"), Skill: v.QueryParam("skill"),
		Outcome: v.QueryParam("outcome"), Month: v.QueryParam("month"), Day: v.QueryParam("day"),
	}
	if agent := v.QueryParam("agent"); agent != "" {
		if filter.AgentID, err = strconv.ParseInt(agent, 10, 64); err != nil {
			return fault.Field("agent", "An agent is named by its number.")
		}
	}
	calls, err := v.app.History.List(v.ctx, v.actor, filter, v.paging())
	if err != nil {
		return err
	}
	teams, err := v.teamOptions(authz.ReadCalls)
	if err != nil {
		return err
	}
	return v.page("Calls", views.Calls(views.CallsPage{Calls: calls.Items, Filter: filter, Teams: teams, Pages: v.pages(calls.Next)}))
}

func showCall(v *visit) error {
	call, err := v.app.History.Get(v.ctx, v.actor, v.Param("id"))
	if err != nil {
		return err
	}
	return v.page("Call to "+call.Skill, views.Call(call))
}
