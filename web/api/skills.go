package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

// Skill is a skill in brief.
type Skill struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Version     string          `json:"version"`
	Description string          `json:"description"`
	Team        string          `json:"team"`
	Category    string          `json:"category"`
	Tags        []string        `json:"tags" nullable:"false"`
	Kind        manifest.Kind   `json:"kind"`
	Status      catalog.Status  `json:"status" enum:"active,deprecated,archived,draft,in_review,rejected"`
	Disabled    bool            `json:"disabled"`
	Rating      *float64        `json:"rating" doc:"The mean of its reviews; null if it has none."`
	Badges      []catalog.Badge `json:"badges" nullable:"false" enum:"steadiest,easiest_to_integrate" doc:"Won last month."`
	Price       string          `json:"price" doc:"For one unit."`
	Unit        string          `json:"unit"`
	MaxUnits    int64           `json:"max_units"`
	Health      string          `json:"health,omitempty" enum:"healthy,degraded,failing,no_data" doc:"In lists."`
	Subscribers int             `json:"subscribers"`
	UpdatedAt   time.Time       `json:"updated_at"`
}

// SkillDetail is a skill in full.
type SkillDetail struct {
	Skill
	Owner        string             `json:"owner"`
	Readme       string             `json:"readme"`
	Score        int                `json:"score" doc:"Its quality, from 0 to 100."`
	Findings     manifest.Findings  `json:"findings,omitempty" doc:"For its team and for curators."`
	LoadTest     *catalog.LoadTest  `json:"load_test,omitempty"`
	Packages     []manifest.Package `json:"packages,omitempty" doc:"The Python packages that it runs with."`
	Examples     []manifest.Example `json:"examples,omitempty"`
	InputSchema  json.RawMessage    `json:"input_schema"`
	OutputSchema json.RawMessage    `json:"output_schema"`
	Versions     []Version          `json:"versions" nullable:"false" doc:"Highest first."`
}

// Version is one version of a skill.
type Version struct {
	Version   string          `json:"version"`
	Status    catalog.Status  `json:"status"`
	Rollout   catalog.Rollout `json:"rollout" enum:"waiting,canary,released,withdrawn"`
	Percent   int             `json:"percent" doc:"Its share of its major's calls."`
	Price     string          `json:"price"`
	Disabled  bool            `json:"disabled"`
	RetiresAt *time.Time      `json:"retires_at,omitempty" doc:"When a deprecated version stops answering."`
	Successor string          `json:"successor,omitempty"`
	Digest    string          `json:"digest"`
	Commit    string          `json:"commit,omitempty" doc:"The Git commit that a linked source published it from."`
	CreatedAt time.Time       `json:"created_at"`
}

func (a *API) mountSkills() {
	const tag = "Catalogue"
	route(a, op{"list-skills", http.MethodGet, "/skills", 0, tag, "Search the catalogue"}, a.listSkills)
	route(a, op{"list-demand", http.MethodGet, "/demand", 0, tag, "List what several teams searched for and did not find"}, a.listDemand)
	route(a, op{"get-skill", http.MethodGet, "/skills/{name}", 0, tag, "Read a skill"}, a.getSkill)
}

type getSkillInput struct {
	SkillPath
	Version string `query:"version" doc:"The current one unless given."`
}

func (a *API) getSkill(ctx context.Context, actor authz.Actor, in *getSkillInput) (SkillDetail, error) {
	skill, err := a.app.Marketplace.Skill(ctx, actor, in.Name, in.Version)
	if err != nil {
		return SkillDetail{}, err
	}
	m := skill.Shown.Manifest
	return SkillDetail{
		Skill: skillOf(skill.Card()), Owner: skill.OwnerEmail, Readme: skill.Readme, Score: skill.Score, Findings: skill.Findings, LoadTest: skill.LoadTest, Packages: m.Packages, Examples: m.Examples,
		InputSchema: m.InputSchema, OutputSchema: m.OutputSchema, Versions: versionsOf(skill.Listing),
	}, nil
}

func skillOf(c marketplace.Card) Skill {
	return Skill{
		Name: c.Name, Title: c.Title, Version: c.Version, Description: c.Description, Team: c.Team, Category: c.Category,
		Tags: append([]string{}, c.Tags...), Kind: c.Kind, Status: c.Status, Disabled: c.Disabled, Price: c.Price.Each.String(), Unit: unitOf(c.Price), MaxUnits: max(c.Price.MaxUnits, 1),
		Rating: meanOf(c.Rating), Badges: append([]catalog.Badge{}, c.Badges...), Health: c.Health, Subscribers: c.Subscribers, UpdatedAt: c.UpdatedAt,
	}
}

func unitOf(price money.Price) string {
	if price.Unit == "" {
		return money.PerCall
	}
	return price.Unit
}

func versionsOf(listing *catalog.Listing) []Version {
	return each(listing.Versions, func(v *catalog.Version) Version {
		return Version{
			Version: v.Version, Status: catalog.StatusOf(listing.Curation, v.Status), Disabled: v.Disabled, RetiresAt: v.RetiresAt, Successor: v.Successor, Rollout: v.Rollout, Percent: listing.Share(v),
			Price: v.Manifest.Price.Each.String(), Digest: v.BundleDigest, Commit: v.SourceCommit, CreatedAt: v.CreatedAt,
		}
	})
}
