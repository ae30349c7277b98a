package web

import (
	"strconv"
	"strings"

	"skillyard/internal/app/history"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/views"
)

func showCalls(v *visit) (err error) {
	sought := strings.TrimSpace(v.QueryParam("id"))
	if sought != "" {
		if call, err := v.app.History.Get(v.ctx, v.actor, sought); err == nil {
			return v.goTo("/calls/" + call.ID.String())
		} else if !fault.Is(err, fault.NotFound) {
			return err
		}
	}
	filter := history.Filter{
		Team: v.QueryParam("team"), ProviderTeam: v.QueryParam("provider"), Skill: v.QueryParam("skill"),
		Outcome: v.QueryParam("outcome"), Month: v.QueryParam("month"), Day: v.QueryParam("day"), TraceID: v.QueryParam("trace_id"),
	}
	if agent := v.QueryParam("agent"); agent != "" {
		if filter.AgentID, err = strconv.ParseInt(agent, 10, 64); err != nil {
			return fault.Field("agent", "An agent is named by its number.")
		}
	}
	p := views.CallsPage{Filter: filter, NotFound: sought}
	if err := v.listCalls(&p); err != nil {
		return err
	}
	if p.Teams, err = v.teamOptions(authz.ReadCalls); err != nil {
		return err
	}
	return v.page("Calls", views.Calls(p))
}

func showCall(v *visit) error {
	call, err := v.app.History.Get(v.ctx, v.actor, v.Param("id"))
	if err != nil {
		return err
	}
	isRun, err := v.app.Workflows.IsRun(v.ctx, call.ID)
	if err != nil {
		return err
	}
	if call.Open != nil {
		return v.page("Call to "+call.Skill, views.PendingCall(call, isRun, v.app.Deferring.MayCancel(v.actor, call.Call) == nil))
	}
	return v.page("Call to "+call.Skill, views.Call(call, isRun, v.callRefundForm()))
}
