package api

import (
	"context"
	"time"

	"skillyard/internal/app/dashboards"
	"skillyard/internal/authz"
	"skillyard/internal/health"
)

// HealthFigures is how some calls went.
type HealthFigures struct {
	Score     *float64      `json:"score" doc:"Null without calls, as is the error rate."`
	ErrorRate *float64      `json:"error_rate"`
	P50       float64       `json:"p50_ms"`
	P95       float64       `json:"p95_ms"`
	P99       float64       `json:"p99_ms"`
	Counts    *HealthCounts `json:"counts,omitempty" doc:"For those who may read the calls of the skill's team."`
}

// HealthCounts are the calls behind some figures.
type HealthCounts struct {
	Calls            int64 `json:"calls"`
	Errors           int64 `json:"errors"`
	Refusals         int64 `json:"refusals"`
	Slow             int64 `json:"slow"`
	SchemaViolations int64 `json:"schema_violations"`
	Fallbacks        int64 `json:"fallbacks"`
	CacheHits        int64 `json:"cache_hits"`
	Mistakes         int64 `json:"caller_mistakes"`
}

// HealthPoint is one minute, hour or day.
type HealthPoint struct {
	At time.Time `json:"at"`
	HealthFigures
}

// VersionHealth is one version over the window.
type VersionHealth struct {
	Version string `json:"version"`
	Percent int    `json:"percent" doc:"Its share of its major version's calls now."`
	HealthFigures
}

// HealthEvent is a release, a withdrawal or a change of a breaker.
type HealthEvent struct {
	At      time.Time            `json:"at"`
	Kind    dashboards.EventKind `json:"kind" enum:"release,withdrawal,breaker"`
	Version string               `json:"version"`
	Title   string               `json:"title"`
	Reason  string               `json:"reason"`
}

// HealthTimeline is what a skill's health page charts.
type HealthTimeline struct {
	Window   string          `json:"window"`
	Step     string          `json:"step" enum:"minute,hour,day"`
	Points   []HealthPoint   `json:"points" nullable:"false" doc:"Oldest first."`
	Versions []VersionHealth `json:"versions" nullable:"false"`
	Events   []HealthEvent   `json:"events" nullable:"false" doc:"Newest first."`
	Incident *Incident       `json:"incident,omitempty"`
}

func (a *API) getTimeline(ctx context.Context, actor authz.Actor, in *healthInput) (HealthTimeline, error) {
	d, err := a.app.Dashboards.Skill(ctx, actor, in.Name, in.Version, in.Window)
	timeline := HealthTimeline{
		Window: d.Window.Name, Step: d.Window.Grain.Name,
		Versions: each(d.Versions, func(v dashboards.VersionMeasure) VersionHealth {
			return VersionHealth{v.Version, v.Share, healthFiguresOf(v.Measure, d.AllCalls)}
		}),
		Events: each(d.Events, func(e dashboards.Event) HealthEvent {
			return HealthEvent{e.At.UTC(), e.Kind, e.Version, e.Title, e.Reason}
		}),
	}
	for i, at := range d.Starts {
		timeline.Points = append(timeline.Points, HealthPoint{at, healthFiguresOf(d.Series[i], d.AllCalls)})
	}
	if d.Incident != nil {
		timeline.Incident = new(incidentOf(*d.Incident))
	}
	return timeline, err
}

func healthFiguresOf(m health.Measure, withCounts bool) HealthFigures {
	f := HealthFigures{Score: m.Score(), ErrorRate: errorRateOf(m.Counts), P50: percentile(m.Latency, 50), P95: percentile(m.Latency, 95), P99: percentile(m.Latency, 99)}
	if withCounts {
		f.Counts = &HealthCounts{m.Calls, m.Errors, m.Refusals, m.Slow, m.Violations, m.Fallbacks, m.CacheHits, m.Mistakes}
	}
	return f
}

// FailureGroup is the calls that went wrong in one way, or on one input.
type FailureGroup struct {
	Code      string `json:"code"`
	InputHash string `json:"input_hash,omitempty"`
	Calls     int64  `json:"calls"`
	CallID    string `json:"call_id,omitempty" doc:"The latest of them."`
	Message   string `json:"message,omitempty"`
}

// FailureGroups has the ten commonest of each. For a reader outside the skill's team it counts only their own teams' calls.
type FailureGroups struct {
	ByCause  []FailureGroup `json:"by_cause" nullable:"false"`
	ByInput  []FailureGroup `json:"by_input" nullable:"false"`
	Refusals []FailureGroup `json:"refusals" nullable:"false"`
	Mistakes []FailureGroup `json:"caller_mistakes" nullable:"false"`
	Sampled  bool           `json:"sampled" doc:"True if only the latest 1,000 errors were read."`
}

func (a *API) getFailures(ctx context.Context, actor authz.Actor, in *healthInput) (FailureGroups, error) {
	d, err := a.app.Dashboards.Skill(ctx, actor, in.Name, in.Version, in.Window)
	if err != nil {
		return FailureGroups{}, err
	}
	f, err := a.app.Dashboards.Failures(ctx, actor, d)
	byInput := each(f.Inputs, func(g dashboards.Group) FailureGroup {
		group := failureGroupOf(g)
		group.InputHash = g.Key
		return group
	})
	return FailureGroups{each(f.Causes, failureGroupOf), byInput, each(f.Refusals, failureGroupOf), each(f.Mistakes, failureGroupOf), f.Sampled}, err
}

func failureGroupOf(g dashboards.Group) FailureGroup {
	group := FailureGroup{Code: g.Code, Calls: g.Calls, Message: g.Message()}
	if g.Latest != nil {
		group.CallID = g.Latest.ID.String()
	}
	return group
}
