package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/adoption"
	"skillyard/internal/authz"
	"skillyard/internal/health"
	"skillyard/internal/outside"
)

// UsageBatch is a report of the tools that an agent runs itself.
type UsageBatch struct {
	BatchID string    `json:"batch_id" doc:"Your own id for this batch. Sent again, it counts once."`
	Team    string    `json:"team,omitempty" doc:"An agent need not name its team."`
	Uses    []ToolUse `json:"uses" doc:"1 to 1,000."`
}

// ToolUse is one run of an outside tool.
type ToolUse struct {
	Tool       string    `json:"tool" example:"geocode_address"`
	At         time.Time `json:"at,omitempty" doc:"Within the last 7 days. The default is now."`
	DurationMS float64   `json:"duration_ms"`
	Failed     bool      `json:"failed,omitempty"`
}

// UsageReceipt says what became of a batch.
type UsageReceipt struct {
	Uses     int  `json:"uses"`
	Repeated bool `json:"repeated" doc:"True if it had been counted already."`
}

// OutsideTool is a candidate to publish, with its use in the last 30 days.
type OutsideTool struct {
	Key        string    `json:"key" doc:"The name's letters and digits, in lower case."`
	Name       string    `json:"name"`
	Teams      int64     `json:"teams"`
	Uses       int64     `json:"uses"`
	Errors     int64     `json:"errors"`
	LastUsedAt time.Time `json:"last_used_at"`
	ReplacedBy []string  `json:"replaced_by" nullable:"false"`
}

// ToolRecord is how a tool or a skill did in the last 30 days.
type ToolRecord struct {
	Name      string  `json:"name"`
	Uses      int64   `json:"uses"`
	Errors    int64   `json:"errors"`
	ErrorRate float64 `json:"error_rate"`
	P50MS     float64 `json:"p50_ms"`
	P95MS     float64 `json:"p95_ms"`
	P99MS     float64 `json:"p99_ms"`
}

func toolRecordOf(name string, m health.Measure) ToolRecord {
	percentile := func(p int64) float64 { return float64(m.Latency.Percentile(p).Microseconds()) / 1000 }
	return ToolRecord{name, m.Calls, m.Errors, m.ErrorRate(), percentile(50), percentile(95), percentile(99)}
}

// TeamToolRecord is one team's use of a tool.
type TeamToolRecord struct {
	Team string `json:"team"`
	ToolRecord
	ReplacedBy string `json:"replaced_by"`
}

// ToolComparison is a tool beside the skills that replace it.
type ToolComparison struct {
	Tool   ToolRecord       `json:"tool"`
	Skills []ToolRecord     `json:"skills" nullable:"false" doc:"Each over all its callers."`
	Teams  []TeamToolRecord `json:"teams" nullable:"false"`
}

// ToolSuggestion is a skill that might replace a tool.
type ToolSuggestion struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	SameName    bool   `json:"same_name"`
}

// OutsideToolPath is the {tool} of a path.
type OutsideToolPath struct {
	Tool string `path:"tool" doc:"The tool's name or key."`
	AdoptionTeam
}

type replacementInput struct {
	OutsideToolPath
	Body struct {
		Skill string `json:"skill"`
	}
}

func (a *API) mountOutsideTools() {
	const path = "/outside-tools/{tool}"
	route(a, op{"report-usage", http.MethodPost, "/usage", 0, adoptionTag, "Report uses of an agent's own tools, unbilled"}, a.reportUsage)
	route(a, op{"list-outside-tools", http.MethodGet, "/outside-tools", 0, adoptionTag, "Rank outside tools as candidates to publish"}, a.listOutsideTools)
	route(a, op{"compare-outside-tool", http.MethodGet, path, 0, adoptionTag, "Compare a tool with the skills that replace it"}, a.compareOutsideTool)
	route(a, op{"suggest-replacements", http.MethodGet, path + "/suggestions", 0, adoptionTag, "Find skills that might replace a tool"}, a.suggestReplacements)
	action(a, op{"link-outside-tool", http.MethodPut, path + "/replacement", 0, adoptionTag, "Say which skill replaces a tool"},
		func(ctx context.Context, actor authz.Actor, in *replacementInput) error {
			return a.app.Adoption.Link(ctx, actor, in.Team, in.Tool, in.Body.Skill)
		})
	action(a, op{"unlink-outside-tool", http.MethodDelete, path + "/replacement", 0, adoptionTag, "Say that no skill replaces a tool"},
		func(ctx context.Context, actor authz.Actor, in *OutsideToolPath) error {
			return a.app.Adoption.Unlink(ctx, actor, in.Team, in.Tool)
		})
	action(a, op{"forget-outside-tool", http.MethodDelete, path, 0, adoptionTag, "Remove all that was reported of a tool"},
		func(ctx context.Context, actor authz.Actor, in *OutsideToolPath) error {
			return a.app.Adoption.Forget(ctx, actor, in.Team, in.Tool)
		})
}

func (a *API) reportUsage(ctx context.Context, actor authz.Actor, in *struct{ Body UsageBatch }) (UsageReceipt, error) {
	batch := outside.Batch{ID: in.Body.BatchID, Uses: each(in.Body.Uses, func(u ToolUse) outside.Use { return outside.Use(u) })}
	repeated, err := a.app.Adoption.Report(ctx, actor, in.Body.Team, batch)
	return UsageReceipt{len(batch.Uses), repeated}, err
}

func (a *API) listOutsideTools(ctx context.Context, actor authz.Actor, in *struct {
	AdoptionTeam
	Paged
}) (List[OutsideTool], error) {
	page, err := a.app.Adoption.Candidates(ctx, actor, in.Team, in.page())
	return listOf(page, func(c adoption.Candidate) OutsideTool {
		return OutsideTool{c.Key, c.Name, c.Teams, c.Calls, c.Errors, c.LastAt, append([]string{}, c.ReplacedBy...)}
	}), err
}

func (a *API) compareOutsideTool(ctx context.Context, actor authz.Actor, in *OutsideToolPath) (ToolComparison, error) {
	c, err := a.app.Adoption.Compare(ctx, actor, in.Team, in.Tool)
	return ToolComparison{
		Tool:   toolRecordOf(c.Tool.Name, c.Tool.Total),
		Skills: each(c.Skills, func(r adoption.Record) ToolRecord { return toolRecordOf(r.Name, r.Total) }),
		Teams: each(c.Teams, func(u adoption.TeamUse) TeamToolRecord {
			return TeamToolRecord{u.Team, toolRecordOf(u.Name, u.Total), u.Skill}
		}),
	}, err
}

func (a *API) suggestReplacements(ctx context.Context, actor authz.Actor, in *struct {
	OutsideToolPath
	Words string `query:"q" doc:"What to search for. The default is the tool's name."`
}) (List[ToolSuggestion], error) {
	found, err := a.app.Adoption.Suggest(ctx, actor, a.app.Marketplace, in.Team, in.Tool, in.Words)
	return List[ToolSuggestion]{Items: each(found, func(s adoption.Suggestion) ToolSuggestion { return ToolSuggestion(s) })}, err
}
