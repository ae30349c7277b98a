package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/query"
)

// BreakerEvent is a change of stage in one version's breaker.
type BreakerEvent struct {
	At      time.Time `json:"at"`
	Version string    `json:"version"`
	Stage   string    `json:"stage" enum:"closed,warning,degraded,open,half_open"`
	Reason  string    `json:"reason"`
}

func (a *API) mountOperations() {
	const tag = "Operations"
	route(a, op{"disable", http.MethodPost, "/skills/{name}/disable", 0, tag, "Refuse new calls to a skill or one version"}, a.disable)
	route(a, op{"enable", http.MethodPost, "/skills/{name}/enable", 0, tag, "Take calls again"}, a.enable)
	route(a, op{"terminate-active-runs", http.MethodPost, "/skills/{name}/terminate-active-runs", 0, tag, "End a skill's running and queued calls"}, a.terminateRuns)
	route(a, op{"list-breaker-events", http.MethodGet, "/skills/{name}/breaker-events", 0, tag, "List a skill's breaker events"}, a.listBreakerEvents)
	a.mountDependencies()
}

// DisableRequest says what to disable, and why.
type DisableRequest struct {
	Version string `json:"version,omitempty" doc:"The whole skill unless given."`
	Reason  string `json:"reason,omitempty" doc:"Subscribers are told."`
}

type disableInput struct {
	SkillPath
	Body *DisableRequest
}

func (a *API) disable(ctx context.Context, actor authz.Actor, in *disableInput) (Releases, error) {
	if in.Body == nil {
		in.Body = &DisableRequest{}
	}
	return releasesOf(a.app.Publishing.Disable(ctx, actor, in.Name, in.Body.Version, in.Body.Reason))
}

type enableInput struct {
	SkillPath
	Body *struct {
		Version string `json:"version,omitempty" doc:"The whole skill unless given."`
	}
}

func (a *API) enable(ctx context.Context, actor authz.Actor, in *enableInput) (Releases, error) {
	version := ""
	if in.Body != nil {
		version = in.Body.Version
	}
	return releasesOf(a.app.Publishing.Enable(ctx, actor, in.Name, version))
}

func (a *API) terminateRuns(ctx context.Context, actor authz.Actor, in *SkillPath) (Releases, error) {
	return releasesOf(a.app.Publishing.TerminateRuns(ctx, actor, in.Name))
}

func (a *API) listBreakerEvents(ctx context.Context, actor authz.Actor, in *skillList) (List[BreakerEvent], error) {
	page, err := a.app.Marketplace.BreakerEvents(ctx, actor, in.Name, in.page())
	return listOf(page, func(e query.BreakerEvent) BreakerEvent {
		return BreakerEvent{At: e.At, Version: e.Version, Stage: e.Stage, Reason: e.Reason}
	}), err
}
