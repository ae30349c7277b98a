package api

import (
	"context"
	"time"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/search"
)

// FoundSkills is a page of the catalogue, and counts over all its pages.
type FoundSkills struct {
	Items      []Skill            `json:"items" nullable:"false"`
	NextCursor string             `json:"next_cursor" doc:"Empty on the last page."`
	Total      int                `json:"total"`
	Facets     map[string][]Facet `json:"facets" doc:"For category, tag, team, kind, price and health. Each is counted with the other filters applied, but not its own."`
}

// Facet is one value of a filter, and how many skills choosing it would find.
type Facet struct {
	Value string `json:"value"`
	Label string `json:"label"`
	Count int    `json:"count"`
}

// Demand is something that several teams searched for and did not find.
type Demand struct {
	Words  string    `json:"words"`
	Teams  int       `json:"teams"`
	LastAt time.Time `json:"last_searched_at"`
}

type listSkillsInput struct {
	Paged
	Q        string `query:"q" doc:"A few words, or a whole sentence."`
	Category string `query:"category"`
	Tag      string `query:"tag"`
	Team     string `query:"team"`
	Kind     string `query:"kind" doc:"python, http, mcp, wasm, steps or instructions."`
	Price    string `query:"price" doc:"free, paid, under_0.01, 0.01_to_0.10, 0.10_to_1 or 1_and_up, for one unit."`
	Health   string `query:"health" doc:"healthy, degraded, failing or no_data."`
	Sort     string `query:"sort" doc:"relevance, rating, updated, usage or price."`
}

func (a *API) listSkills(ctx context.Context, actor authz.Actor, in *listSkillsInput) (FoundSkills, error) {
	found, err := a.app.Marketplace.Search(ctx, actor, marketplace.Search{
		Words: in.Q, Category: in.Category, Tag: in.Tag, Team: in.Team, Kind: in.Kind, Price: in.Price, Health: in.Health, Sort: in.Sort,
	}, in.page())
	facet := func(f marketplace.Facet) Facet { return Facet(f) }
	return FoundSkills{Items: each(found.Items, skillOf), NextCursor: found.Next, Total: found.Total, Facets: map[string][]Facet{
		"category": each(found.Categories, facet), "tag": each(found.Tags, facet), "team": each(found.Teams, facet),
		"kind": each(found.Kinds, facet), "price": each(found.Prices, facet), "health": each(found.Healths, facet),
	}}, err
}

func (a *API) listDemand(ctx context.Context, actor authz.Actor, in *Paged) (List[Demand], error) {
	page, err := a.app.Marketplace.Demand(ctx, actor, in.page())
	return listOf(page, func(d search.Demand) Demand { return Demand(d) }), err
}
