package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// Alert is one spell of trouble in a skill.
type Alert struct {
	ID             string      `json:"id"`
	Skill          string      `json:"skill"`
	Version        string      `json:"version" doc:"Empty if it is not about one version."`
	Kind           alert.Kind  `json:"kind" example:"errors"`
	Level          alert.Level `json:"level" enum:"yellow,orange,red"`
	Summary        string      `json:"summary"`
	Response       string      `json:"response" doc:"What the server did about it, or why it did not."`
	Degraded       bool        `json:"degraded" doc:"Whether most of the version's calls go to its fallback now."`
	FiredAt        time.Time   `json:"fired_at"`
	AcknowledgedAt *time.Time  `json:"acknowledged_at"`
	AcknowledgedBy string      `json:"acknowledged_by"`
	MutedUntil     *time.Time  `json:"muted_until"`
	ResolvedAt     *time.Time  `json:"resolved_at"`
}

func alertOf(a query.Alert) Alert {
	return Alert{
		ID: id(a.ID), Skill: a.Skill, Version: a.Version, Kind: a.Kind, Level: a.Level, Summary: a.Summary, Response: a.Response,
		Degraded: a.Degraded && a.ResolvedAt == nil, FiredAt: a.FiredAt, AcknowledgedAt: a.AcknowledgedAt, AcknowledgedBy: a.AcknowledgedBy,
		MutedUntil: a.MutedUntil, ResolvedAt: a.ResolvedAt,
	}
}

// AlertRules say when a skill's alerts fire. In a change, a field that is left out stays as it is.
type AlertRules struct {
	LeastCalls    *int     `json:"least_calls,omitempty" doc:"Fewer calls than this fire no alert of errors."`
	YellowPercent *float64 `json:"yellow_percent,omitempty" doc:"Yellow above this percentage of errors."`
	OrangePercent *float64 `json:"orange_percent,omitempty" doc:"Orange above this percentage of errors, if p95 is also above orange_p95_ms."`
	OrangeP95MS   *int     `json:"orange_p95_ms,omitempty"`
	DownMinutes   *int     `json:"down_minutes,omitempty" doc:"Red once every call, or every probe, has failed for this long."`
	Degrade       *bool    `json:"degrade,omitempty" doc:"Whether orange sends calls to the fallback."`
	RollBack      *bool    `json:"roll_back,omitempty" doc:"Whether red rolls back to a healthy earlier version."`
}

func alertRulesOf(r alert.Rules) AlertRules {
	return AlertRules{&r.LeastCalls, &r.YellowPercent, &r.OrangePercent, &r.OrangeP95MS, &r.DownMinutes, &r.Degrade, &r.RollBack}
}

func (given AlertRules) apply(r *alert.Rules) {
	setIfGiven(&r.LeastCalls, given.LeastCalls)
	setIfGiven(&r.YellowPercent, given.YellowPercent)
	setIfGiven(&r.OrangePercent, given.OrangePercent)
	setIfGiven(&r.OrangeP95MS, given.OrangeP95MS)
	setIfGiven(&r.DownMinutes, given.DownMinutes)
	setIfGiven(&r.Degrade, given.Degrade)
	setIfGiven(&r.RollBack, given.RollBack)
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func (a *API) mountAlerts() {
	const tag, one, rules = "Alerts", "/skills/{name}/alerts/{id}", "/skills/{name}/alert-rules"
	route(a, op{"list-alerts", http.MethodGet, "/alerts", 0, tag, "List the alerts of your teams' skills"}, a.listAlerts)
	route(a, op{"acknowledge-alert", http.MethodPost, one + "/acknowledge", 0, tag, "Say that you are dealing with an alert"}, a.acknowledgeAlert)
	route(a, op{"mute-alert", http.MethodPut, one + "/mute", 0, tag, "Mute an alert for a time"}, a.muteAlert)
	route(a, op{"unmute-alert", http.MethodDelete, one + "/mute", 0, tag, "End a mute"}, a.unmuteAlert)
	route(a, op{"get-alert-rules", http.MethodGet, rules, 0, tag, "Read a skill's alert rules"}, a.getAlertRules)
	route(a, op{"change-alert-rules", http.MethodPatch, rules, 0, tag, "Change a skill's alert rules"}, a.changeAlertRules)
}

type listAlertsInput struct {
	Paged
	State string `query:"state" doc:"open (the default) or resolved."`
	Skill string `query:"skill"`
}

func (a *API) listAlerts(ctx context.Context, actor authz.Actor, in *listAlertsInput) (List[Alert], error) {
	page, err := a.app.Alerting.List(ctx, actor, in.Skill, in.State, in.page())
	return listOf(page, alertOf), err
}

// AlertPath is the {name} and {id} of a path.
type AlertPath struct {
	SkillPath
	IDPath
}

func (a *API) acknowledgeAlert(ctx context.Context, actor authz.Actor, in *AlertPath) (Alert, error) {
	answered, err := a.app.Alerting.Acknowledge(ctx, actor, in.Name, in.number())
	return alertOf(answered), err
}

type muteAlertInput struct {
	AlertPath
	Body struct {
		Minutes int `json:"minutes" example:"60"`
	}
}

func (a *API) muteAlert(ctx context.Context, actor authz.Actor, in *muteAlertInput) (Alert, error) {
	answered, err := a.app.Alerting.Mute(ctx, actor, in.Name, in.number(), in.Body.Minutes)
	return alertOf(answered), err
}

func (a *API) unmuteAlert(ctx context.Context, actor authz.Actor, in *AlertPath) (Alert, error) {
	answered, err := a.app.Alerting.Unmute(ctx, actor, in.Name, in.number())
	return alertOf(answered), err
}

func (a *API) getAlertRules(ctx context.Context, actor authz.Actor, in *SkillPath) (AlertRules, error) {
	rules, err := a.app.Alerting.Rules(ctx, actor, in.Name)
	return alertRulesOf(rules), err
}

type alertRulesInput struct {
	SkillPath
	Body AlertRules
}

func (a *API) changeAlertRules(ctx context.Context, actor authz.Actor, in *alertRulesInput) (AlertRules, error) {
	rules, err := a.app.Alerting.ChangeRules(ctx, actor, in.Name, in.Body.apply)
	return alertRulesOf(rules), err
}
