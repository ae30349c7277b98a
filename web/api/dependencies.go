package api

import (
	"context"
	"net/http"

	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
)

func (a *API) mountDependencies() {
	const tag = "Operations"
	route(a, op{"get-dependency-graph", http.MethodGet, "/skills/{name}/dependencies", 0, tag, "Get the skills that a skill calls, and those that call it"}, a.getGraph)
	route(a, op{"get-impact", http.MethodGet, "/skills/{name}/impact", 0, tag, "See whom a deprecation or disable would hit"}, a.getImpact)
}

// DependencyGraph leaves out the skills that the reader may not see.
type DependencyGraph struct {
	Nodes []DependencyNode `json:"nodes" nullable:"false" doc:"The first is the skill itself."`
	Edges []DependencyEdge `json:"edges" nullable:"false"`
	More  int              `json:"more" doc:"How many skills that call it were left out for lack of room."`
}

// DependencyNode is a skill in a graph.
type DependencyNode struct {
	Name       string `json:"name"`
	Version    string `json:"version,omitempty" doc:"The one that a call would get. Missing if none answers."`
	Deprecated bool   `json:"deprecated"`
}

// DependencyEdge says that one skill calls another.
type DependencyEdge struct {
	From    string `json:"from"`
	To      string `json:"to"`
	Range   string `json:"range"`
	Backup  bool   `json:"backup"`
	MayFail bool   `json:"may_fail"`
}

type graphInput struct {
	SkillPath
	Version string `query:"version" doc:"The current one unless given."`
}

func (a *API) getGraph(ctx context.Context, actor authz.Actor, in *graphInput) (DependencyGraph, error) {
	skill, err := a.app.Marketplace.Skill(ctx, actor, in.Name, in.Version)
	if err != nil {
		return DependencyGraph{}, err
	}
	graph, err := a.app.Marketplace.Graph(ctx, actor, skill)
	return DependencyGraph{
		Nodes: each(graph.Nodes, func(n marketplace.Node) DependencyNode { return DependencyNode(n) }),
		Edges: each(graph.Edges, func(e marketplace.Edge) DependencyEdge { return DependencyEdge(e) }), More: graph.More,
	}, err
}

// Impact is whom it would hit if a skill or a version stopped answering.
type Impact struct {
	Subscribers []string    `json:"subscribers" nullable:"false" doc:"The teams whose subscription covers it."`
	Skills      []Dependant `json:"skills" nullable:"false" doc:"Worst first."`
	Hidden      int         `json:"hidden_skills" doc:"How many more skills would be hit that you may not see."`
}

// Dependant is a skill that would be hit.
type Dependant struct {
	Name        string             `json:"name"`
	Versions    []string           `json:"versions" nullable:"false"`
	Effect      marketplace.Effect `json:"effect" enum:"breaks,goes_without,loses_backup,moves"`
	Through     string             `json:"through,omitempty" doc:"The skill that it calls."`
	MovesTo     string             `json:"moves_to,omitempty" doc:"The version that it would get instead."`
	Subscribers int                `json:"subscribers"`
}

type impactInput struct {
	SkillPath
	Version string `query:"version" doc:"The whole skill unless given."`
}

func (a *API) getImpact(ctx context.Context, actor authz.Actor, in *impactInput) (Impact, error) {
	impact, err := a.app.Marketplace.Impact(ctx, actor, in.Name, in.Version)
	return Impact{Subscribers: append([]string{}, impact.Subscribers...), Hidden: impact.Hidden, Skills: each(impact.Skills, func(d marketplace.Dependant) Dependant {
		return Dependant{Name: d.Name, Versions: d.Versions, Effect: d.Effect, Through: d.Through, MovesTo: d.MovesTo, Subscribers: d.Subscribers}
	})}, err
}
