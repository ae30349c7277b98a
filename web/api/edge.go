package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/device"
	"skillyard/internal/query"
)

// EdgeHoldings is all that an agent's device should hold. It is never paged, since a device deletes the rest.
type EdgeHoldings struct {
	CallerID       string      `json:"caller_id"`
	CallerName     string      `json:"caller_name"`
	Team           string      `json:"team"`
	MaxResultChars int         `json:"max_result_chars"`
	MaxResultItems int         `json:"max_result_items"`
	Items          []EdgeSkill `json:"items" nullable:"false"`
}

// EdgeSkill is the version of a skill that a device runs.
type EdgeSkill struct {
	Name         string          `json:"name"`
	Version      string          `json:"version"`
	Digest       string          `json:"digest" doc:"A SHA-256 of the bundle's paths and contents."`
	AuthorizedBy string          `json:"authorized_by"`
	Hints        []string        `json:"hints,omitempty"`
	Manifest     json.RawMessage `json:"manifest" doc:"As the server holds it, with its owner's overrides."`
}

// EdgeReceipt says what became of a report.
type EdgeReceipt struct {
	Ignored int `json:"ignored" doc:"Counts of versions that the team cannot have pulled."`
}

// EdgeDay is a day's calls to one version on one agent's devices.
type EdgeDay struct {
	Day        string    `json:"day" format:"date"`
	Skill      string    `json:"skill"`
	Version    string    `json:"version"`
	Team       string    `json:"team" doc:"Whose devices made the calls."`
	Agent      string    `json:"agent,omitempty" doc:"Absent for another team's devices."`
	Calls      int64     `json:"calls"`
	Refused    int64     `json:"refused"`
	Errors     int64     `json:"errors"`
	ReportedAt time.Time `json:"reported_at"`
}

func (a *API) mountEdge() {
	const tag = "Edge"
	route(a, op{"list-edge-skills", http.MethodGet, "/edge/skills", 0, tag, "List what this agent's device should hold"}, a.listEdgeSkills)
	register(a, op{"pull-edge-bundle", http.MethodGet, "/edge/skills/{name}/versions/{version}/bundle", 0, tag, "Download an edge skill as a zip"}.huma(), a.pullEdgeBundle)
	route(a, op{"report-edge-counts", http.MethodPost, "/edge/counts", 0, tag, "Report a device's counts of calls"}, a.reportEdgeCounts)
	route(a, op{"list-edge-counts", http.MethodGet, "/teams/{team}/edge/counts", 0, tag, "List the calls on a team's devices, and to its skills on others'"}, a.listEdgeCounts)
}

func (a *API) listEdgeSkills(ctx context.Context, actor authz.Actor, _ *struct{}) (EdgeHoldings, error) {
	grants, err := a.app.Fleet.Skills(ctx, actor)
	if err != nil {
		return EdgeHoldings{}, err
	}
	items := make([]EdgeSkill, len(grants))
	for i, g := range grants {
		items[i] = EdgeSkill{Name: g.Access.Skill, Version: g.Version, Digest: g.Digest, AuthorizedBy: g.Access.Rule, Hints: g.Hints}
		if items[i].Manifest, err = json.Marshal(g.Manifest); err != nil {
			return EdgeHoldings{}, err
		}
	}
	return EdgeHoldings{actor.ID(), actor.Name, actor.Teams[0].Slug, actor.MaxResultChars, actor.MaxResultItems, items}, nil
}

func (a *API) pullEdgeBundle(ctx context.Context, actor authz.Actor, in *VersionPath) (*bundleOutput, error) {
	archive, err := a.app.Fleet.Bundle(ctx, actor, in.Name, in.Version)
	return &bundleOutput{"application/zip", "attachment", archive}, err
}

type reportEdgeCountsInput struct {
	Body struct {
		Counts []device.Count `json:"counts" doc:"1 to 1,000. Sent again, each counts once."`
	}
}

func (a *API) reportEdgeCounts(ctx context.Context, actor authz.Actor, in *reportEdgeCountsInput) (EdgeReceipt, error) {
	ignored, err := a.app.Fleet.Report(ctx, actor, in.Body.Counts)
	return EdgeReceipt{ignored}, err
}

func (a *API) listEdgeCounts(ctx context.Context, actor authz.Actor, in *teamList) (List[EdgeDay], error) {
	page, err := a.app.Fleet.Days(ctx, actor, in.Team, in.page())
	return listOf(page, func(d query.EdgeDay) EdgeDay {
		return EdgeDay{d.Day.Format(time.DateOnly), d.Skill, d.Version, d.Team, d.Agent, d.Calls, d.Refused, d.Errors, d.ReportedAt}
	}), err
}
