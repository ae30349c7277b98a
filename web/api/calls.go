package api

import (
	"context"
	"encoding/json"
	"net/http"

	"skillyard/internal/app/history"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/query"
)

// Call is a past call, in the shape in which it was answered.
type Call struct {
	Status   string          `json:"status" enum:"success,fallback,pending,error"`
	Data     json.RawMessage `json:"data,omitempty" doc:"For the calling team, for 24 hours after a keyed or pending call. Never in a list."`
	Code     fault.Code      `json:"error_code,omitempty"`
	Message  string          `json:"error_message,omitempty"`
	Details  []fault.Detail  `json:"details,omitzero"`
	Metadata Metadata        `json:"metadata"`
	Trace    CallTrace       `json:"trace"`
	Pending  *PendingCall    `json:"pending,omitempty" doc:"Until the call has ended."`
	Webhook  *CallWebhook    `json:"webhook,omitempty" doc:"If the call has one. Never in a list."`
	Refund   *CallRefund     `json:"refund,omitempty" doc:"If the cost was given back. Never in a list."`
}

func (a *API) mountCalls() {
	const tag = "Calls"
	route(a, op{"list-calls", http.MethodGet, "/calls", 0, tag, "List ended calls, newest first"}, a.listCalls)
	route(a, op{"get-call", http.MethodGet, "/calls/{id}", 0, tag, "Read one call, by its id or its trace's"}, a.getCall)
	a.mountPendingCalls()
}

type listCallsInput struct {
	Paged
	Team         string `query:"team" doc:"The team that called."`
	ProviderTeam string `query:"provider_team" doc:"The team that owns the skill."`
	Skill        string `query:"skill"`
	Agent        int64  `query:"agent" minimum:"1" doc:"An agent's id."`
	Outcome      string `query:"outcome" doc:"With pending, the list is of the calls that have not ended."`
	TraceID      string `query:"trace_id" doc:"32 hex digits, or a whole traceparent."`
	Month        string `query:"month" example:"2026-12" doc:"When the call began, in the billing zone."`
	Day          string `query:"day" example:"2026-12-31"`
}

func (a *API) listCalls(ctx context.Context, actor authz.Actor, in *listCallsInput) (List[Call], error) {
	filter := history.Filter{
		Team: in.Team, ProviderTeam: in.ProviderTeam, Skill: in.Skill, AgentID: in.Agent, Outcome: in.Outcome, Month: in.Month, Day: in.Day,
		TraceID: in.TraceID,
	}
	if in.Outcome == history.Pending {
		page, err := a.app.History.ListOpen(ctx, actor, filter, in.page())
		return listOf(page, func(open query.OpenCall) Call { return callOf(history.OpenCall(open)) }), err
	}
	page, err := a.app.History.List(ctx, actor, filter, in.page())
	return listOf(page, func(call query.Call) Call { return callOf(history.Call{Call: call}) }), err
}

func (a *API) getCall(ctx context.Context, actor authz.Actor, in *IDPath) (Call, error) {
	call, err := a.app.History.Get(ctx, actor, in.ID)
	return callOf(call), err
}

func callOf(c history.Call) Call {
	result := c.Result()
	call := Call{Status: result.Status(), Data: c.Data, Metadata: metadataOf(result), Trace: callTraceOf(c), Refund: callRefundOf(c.Refund)}
	call.Pending, call.Webhook = pendingOf(c)
	if c.Err != nil {
		p := problemOf(c.Err)
		call.Code, call.Message, call.Details = p.Code, p.Message, p.Details
	}
	return call
}
