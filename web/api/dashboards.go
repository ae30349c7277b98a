package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/dashboards"
	"skillyard/internal/authz"
	"skillyard/internal/health"
)

func (a *API) mountDashboards() {
	route(a, op{"rank-health", http.MethodGet, "/health", 0, "Health", "Rank your teams' skills, worst first"}, a.rank(false))
	route(a, op{"rank-dependencies", http.MethodGet, "/health/dependencies", 0, "Health", "Rank the skills that your teams subscribe to"}, a.rank(true))
	route(a, op{"get-health-timeline", http.MethodGet, "/skills/{name}/health/timeline", 0, "Health", "Read a skill's health over time and by version"}, a.getTimeline)
	route(a, op{"get-failures", http.MethodGet, "/skills/{name}/health/failures", 0, "Health", "Group a skill's failures by cause and by input"}, a.getFailures)
}

// HealthStanding is one skill in a ranking.
type HealthStanding struct {
	Skill      string       `json:"skill"`
	Version    string       `json:"version"`
	Team       string       `json:"team"`
	Grade      health.Grade `json:"grade" enum:"healthy,degraded,failing,no_data" doc:"How it stands now. The rest is over the window."`
	Score      *float64     `json:"score"`
	ErrorRate  float64      `json:"error_rate"`
	P95        float64      `json:"p95_ms"`
	ErrorRates []*float64   `json:"error_rates" doc:"By minute, hour or day, oldest first; null without calls."`
	Calls      *int64       `json:"calls,omitempty" doc:"Not given for a dependency."`
	OwnErrors  *int64       `json:"own_errors,omitempty" doc:"For a dependency, the errors that your teams met."`
}

// HealthRanking is a page of skills, and the worst of what is wrong with any of them.
type HealthRanking struct {
	Items      []HealthStanding `json:"items" nullable:"false"`
	NextCursor string           `json:"next_cursor" doc:"Empty on the last page."`
	Incidents  []Incident       `json:"incidents" nullable:"false" doc:"At most three."`
}

// Incident is what is wrong with a skill now.
type Incident struct {
	Skill      string       `json:"skill"`
	Version    string       `json:"version"`
	Grade      health.Grade `json:"grade" enum:"degraded,failing"`
	Since      time.Time    `json:"since"`
	ErrorRate  float64      `json:"error_rate" doc:"Of that version, since then."`
	ProbeFails bool         `json:"probe_fails" doc:"True if probes show it, and calls do not."`
	ReleasedAt *time.Time   `json:"released_at" doc:"When the version was released, if that was in the day before."`
	Withdrawn  bool         `json:"withdrawn"`
	Cause      string       `json:"cause,omitempty"`
	CallID     string       `json:"call_id,omitempty" doc:"The latest call with that cause that you may read."`
}

type rankingInput struct {
	Paged
	Team   string `query:"team" doc:"A team's slug. Without one, every team whose calls you may read."`
	Window string `query:"window" doc:"5m, 1h, 24h (the default), 7d or 30d."`
}

func (a *API) rank(dependencies bool) func(context.Context, authz.Actor, *rankingInput) (HealthRanking, error) {
	return func(ctx context.Context, actor authz.Actor, in *rankingInput) (HealthRanking, error) {
		selection := dashboards.Selection{Dependencies: dependencies, Team: in.Team, Window: in.Window}
		ranking, err := a.app.Dashboards.Rank(ctx, actor, selection, in.page())
		if err != nil {
			return HealthRanking{}, err
		}
		incidents, err := a.app.Dashboards.Incidents(ctx, actor, ranking)
		items := each(ranking.Items, func(s dashboards.Standing) HealthStanding { return standingOf(s, dependencies) })
		return HealthRanking{items, ranking.Next, each(incidents, incidentOf)}, err
	}
}

func standingOf(s dashboards.Standing, dependency bool) HealthStanding {
	standing := HealthStanding{
		Skill: s.Name, Version: s.Version, Team: s.Team, Grade: s.Grade, Score: s.Counts.Score(), ErrorRate: s.Counts.ErrorRate(),
		P95: percentile(s.Latency, 95), Calls: &s.Counts.Calls,
		ErrorRates: each(s.Series, func(m health.Measure) *float64 { return errorRateOf(m.Counts) }),
	}
	if dependency {
		standing.Calls, standing.OwnErrors = nil, &s.OwnErrors
	}
	return standing
}

func errorRateOf(c health.Counts) *float64 {
	if c.Calls == 0 {
		return nil
	}
	return new(c.ErrorRate())
}

func incidentOf(i dashboards.Incident) Incident {
	incident := Incident{
		Skill: i.Skill, Version: i.Version, Grade: i.Grade, Since: i.Since.UTC(), ErrorRate: i.ErrorRate(), ProbeFails: i.ProbeFails, Withdrawn: i.Withdrawn,
	}
	if i.Release != nil {
		incident.ReleasedAt = new(i.Release.At.UTC())
	}
	if i.Cause != nil {
		incident.Cause, incident.CallID = i.Cause.Key, failureGroupOf(*i.Cause).CallID
	}
	return incident
}
