package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/releasing"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/rollout"
)

// RolloutState is where a skill's releases stand.
type RolloutState struct {
	Canaries   []Canary    `json:"canaries" nullable:"false"`
	RollBackTo string      `json:"roll_back_to,omitempty" doc:"The version that a rollback would go to."`
	Sunsets    []SunsetDay `json:"sunsets" nullable:"false"`
}

// Canary is a version on trial.
type Canary struct {
	Percent int             `json:"percent"`
	Since   time.Time       `json:"since" doc:"When its share last changed."`
	Verdict rollout.Verdict `json:"verdict" enum:"watching,sound,worse,too_little_traffic"`
	Reason  string          `json:"reason"`
	TrialCounts
	Stable *TrialCounts `json:"stable,omitempty" doc:"The stable version over the same time."`
}

// TrialCounts is one version's calls in a canary's present step.
type TrialCounts struct {
	Version  string `json:"version"`
	Calls    int64  `json:"calls"`
	Errors   int64  `json:"errors"`
	Refusals int64  `json:"refusals"`
}

// ShareChange is a change in the share of calls that a version takes.
type ShareChange struct {
	Version string    `json:"version"`
	At      time.Time `json:"at"`
	Percent int       `json:"percent" doc:"0 for a withdrawal."`
	Reason  string    `json:"reason" doc:"Why the server made the change. Empty if a person did."`
}

// SunsetDay is when an old major stops.
type SunsetDay struct {
	Major uint64 `json:"major"`
	Date  string `json:"date" doc:"The first day, in UTC, on which it no longer answers."`
}

// SunsetTeams is a page of the teams that are still on an old major.
type SunsetTeams struct {
	SunsetDay
	List[SunsetTeam]
}

// SunsetTeam is one of them.
type SunsetTeam struct {
	Team       string     `json:"team"`
	Range      string     `json:"range,omitempty"`
	Calls      int64      `json:"calls" doc:"In the last seven days."`
	LastCallAt *time.Time `json:"last_call_at,omitempty"`
}

// ShadowReport is how a version compared in its latest runs in shadow.
type ShadowReport struct {
	Running     bool               `json:"running"`
	Runs        int                `json:"runs"`
	Same        int                `json:"same"`
	Different   int                `json:"different"`
	Failed      int                `json:"failed"`
	UnfitInput  int                `json:"unfit_input"`
	P50MS       float64            `json:"p50_ms"`
	StableP50MS float64            `json:"stable_p50_ms"`
	Differences []ShadowDifference `json:"differences" nullable:"false" doc:"The commonest."`
}

// ShadowDifference is the runs that differed in one way.
type ShadowDifference struct {
	Finding gateway.Finding `json:"finding" enum:"different,failed,unfit_input"`
	Detail  string          `json:"detail" doc:"The path of the first difference, or an error's code."`
	Runs    int             `json:"runs"`
	CallID  string          `json:"call_id" doc:"The latest call on which it was seen."`
}

func (a *API) mountRollouts() {
	const tag, version = "Versions", "/skills/{name}/versions/{version}"
	route(a, op{"get-rollout", http.MethodGet, "/skills/{name}/rollout", 0, tag, "Read how a skill's canaries are doing"}, a.getRollout)
	route(a, op{"list-release-events", http.MethodGet, "/skills/{name}/release-events", 0, tag, "List the last 90 days' changes in versions' shares"}, a.listShareChanges)
	route(a, op{"get-shadow", http.MethodGet, version + "/shadow", 0, tag, "Read how a version compared in shadow"}, a.getShadow)
	route(a, op{"start-shadow", http.MethodPut, version + "/shadow", 0, tag, "Run a version on copies of calls"}, a.setShadow(true))
	route(a, op{"stop-shadow", http.MethodDelete, version + "/shadow", 0, tag, "Stop a version's shadow runs"}, a.setShadow(false))
	route(a, op{"get-sunset", http.MethodGet, version + "/sunset", 0, tag, "List who is still on a version's old major"}, a.getSunset)
	route(a, op{"move-sunset", http.MethodPut, version + "/sunset", 0, tag, "Move the sunset date of a version's major"}, a.moveSunset)
}

func (a *API) getRollout(ctx context.Context, actor authz.Actor, in *SkillPath) (RolloutState, error) {
	state, err := a.app.Releasing.State(ctx, actor, in.Name)
	out := RolloutState{Canaries: each(state.Canaries, canaryOf), Sunsets: each(state.Sunsets, sunsetDayOf)}
	if state.Retreat != nil && state.Retreat.To != nil {
		out.RollBackTo = state.Retreat.To.Version
	}
	return out, err
}

func canaryOf(c releasing.Canary) Canary {
	out := Canary{
		Percent: c.Version.CanaryPercent, Since: c.Since, Verdict: c.Verdict(), Reason: c.Reason(),
		TrialCounts: TrialCounts{c.Version.Version, c.Canary.Calls, c.Canary.Errors, c.Canary.Refusals},
	}
	if c.Rival != nil {
		out.Stable = &TrialCounts{c.Rival.Version, c.Stable.Calls, c.Stable.Errors, c.Stable.Refusals}
	}
	return out
}

func sunsetDayOf(s catalog.Sunset) SunsetDay {
	return SunsetDay{s.Major, s.Date.UTC().Format(time.DateOnly)}
}

type shareChangesInput struct {
	SkillPath
	Paged
}

func (a *API) listShareChanges(ctx context.Context, actor authz.Actor, in *shareChangesInput) (List[ShareChange], error) {
	state, err := a.app.Releasing.State(ctx, actor, in.Name)
	if err != nil {
		return List[ShareChange]{}, err
	}
	page, err := paging.Slice(in.page(), state.Events)
	return listOf(page, func(e releasing.Event) ShareChange { return ShareChange{e.Version, e.At, e.Percent, e.Reason} }), err
}

func (a *API) getShadow(ctx context.Context, actor authz.Actor, in *VersionPath) (ShadowReport, error) {
	s, err := a.app.Releasing.Shadow(ctx, actor, in.Name, in.Version)
	if err != nil {
		return ShadowReport{}, err
	}
	return ShadowReport{
		Running: s.Version.Shadow, Runs: s.Runs, Same: s.Found[gateway.SameAnswer], Different: s.Found[gateway.DifferentAnswer],
		Failed: s.Found[gateway.ShadowFailed], UnfitInput: s.Found[gateway.UnfitInput],
		P50MS: float64(s.Took.Microseconds()) / 1000, StableP50MS: float64(s.AnswerTook.Microseconds()) / 1000,
		Differences: each(s.Differences, func(d releasing.Difference) ShadowDifference {
			return ShadowDifference{d.Finding, d.Detail, d.Runs, d.CallID.String()}
		}),
	}, nil
}

func (a *API) setShadow(on bool) func(context.Context, authz.Actor, *VersionPath) (Releases, error) {
	return func(ctx context.Context, actor authz.Actor, in *VersionPath) (Releases, error) {
		return releasesOf(a.app.Publishing.SetShadow(ctx, actor, in.Name, in.Version, on))
	}
}

type sunsetInput struct {
	VersionPath
	Paged
}

func (a *API) getSunset(ctx context.Context, actor authz.Actor, in *sunsetInput) (SunsetTeams, error) {
	sunset, err := a.app.Releasing.Sunset(ctx, actor, in.Name, in.Version)
	if err != nil {
		return SunsetTeams{}, err
	}
	page, err := paging.Slice(in.page(), sunset.Teams)
	return SunsetTeams{sunsetDayOf(sunset.Sunset), listOf(page, func(u query.VersionUser) SunsetTeam {
		return SunsetTeam{u.Team, u.VersionRange, u.Calls, u.LastCallAt}
	})}, err
}

type moveSunsetInput struct {
	VersionPath
	Body struct {
		Date string `json:"date" doc:"The first day, in UTC, on which the major no longer answers."`
	}
}

func (a *API) moveSunset(ctx context.Context, actor authz.Actor, in *moveSunsetInput) (Releases, error) {
	return releasesOf(a.app.Publishing.MoveSunset(ctx, actor, in.Name, in.Version, in.Body.Date))
}
