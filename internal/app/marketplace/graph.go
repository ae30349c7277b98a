package marketplace

import (
	"context"
	"slices"
	"strings"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
)

// graphWidth bounds the skills at each level above, since any number may use one skill.
const graphWidth = 10

// Graph is the skills that a skill calls and those that call it, as far as calls go. It leaves out
// those that the reader may not see, and whatever is reached only through them.
type Graph struct {
	// Nodes begins with the skill itself.
	Nodes []Node
	Edges []Edge
	// More counts the users for which there was no room.
	More int
}

// Node is a skill, at the version that a call would get. Version is "" if none would.
type Node struct {
	Name, Version string
	Deprecated    bool
}

// Edge says that one skill calls another.
type Edge struct {
	From, To, Range string
	Backup, MayFail bool
}

// usesOf lists a version's dependencies and its backup, under the names that the manifest gives.
func usesOf(m *manifest.Manifest) (uses []Edge) {
	for _, d := range m.Dependencies {
		uses = append(uses, Edge{From: m.Name, To: d.Skill, Range: d.Range(), MayFail: d.IgnoreFailure})
	}
	if m.Fallback.Skill != "" {
		uses = append(uses, Edge{From: m.Name, To: m.Fallback.Skill, Range: "*", Backup: true})
	}
	return uses
}

// answering is the version that a call within the range would get, from among those that also pass.
func answering(listing *catalog.Listing, versions string, now time.Time, also func(*catalog.Version) bool) *catalog.Version {
	if listing.Disabled {
		return nil
	}
	return listing.Choose(func(v *catalog.Version) bool {
		return v.Usable(now) && !v.Disabled && manifest.InRange(v.Version, versions) && (also == nil || also(v))
	}, catalog.NoCanary)
}

// graphing is one walk. Each level takes a fixed number of queries.
type graphing struct {
	*Service
	actor authz.Actor
	now   time.Time
	Graph
	// drawn is the version of each node, by name key. It is nil if none would answer.
	drawn map[string]*catalog.Version
	names map[string]string
}

// Graph walks down from a skill's shown version, and up through the current versions that use it.
func (s *Service) Graph(ctx context.Context, actor authz.Actor, skill Skill) (Graph, error) {
	g := &graphing{Service: s, actor: actor, now: s.Clock.Now(), drawn: map[string]*catalog.Version{}, names: map[string]string{}}
	start := []string{g.add(skill.Listing, skill.Shown)}
	for _, step := range []func(context.Context, []string) ([]string, error){g.down, g.up} {
		var err error
		for level, keys := 0, start; level < gateway.MaxDepth && len(keys) > 0; level++ {
			if keys, err = step(ctx, keys); err != nil {
				return Graph{}, err
			}
		}
	}
	for _, node := range g.Nodes {
		for _, edge := range g.usesOf(manifest.NameKey(node.Name)) {
			if edge.From, edge.To = node.Name, g.names[manifest.NameKey(edge.To)]; edge.To != "" {
				g.Edges = append(g.Edges, edge)
			}
		}
	}
	return g.Graph, nil
}

func (g *graphing) add(listing *catalog.Listing, v *catalog.Version) (key string) {
	node, key := Node{Name: listing.Name}, manifest.NameKey(listing.Name)
	if v != nil {
		node.Version, node.Deprecated = v.Version, v.Status == catalog.Deprecated
	}
	g.Nodes, g.drawn[key], g.names[key] = append(g.Nodes, node), v, listing.Name
	return key
}

func (g *graphing) usesOf(key string) []Edge {
	if v := g.drawn[key]; v != nil {
		return usesOf(v.Manifest)
	}
	return nil
}

func (g *graphing) down(ctx context.Context, keys []string) (next []string, err error) {
	var wanted []string
	ranges := map[string]string{}
	for _, key := range keys {
		for _, use := range g.usesOf(key) {
			if to := manifest.NameKey(use.To); g.names[to] == "" && ranges[to] == "" {
				wanted, ranges[to] = append(wanted, to), use.Range
			}
		}
	}
	listings, err := catalog.FindAll(g.DB.Read(ctx), wanted)
	for _, key := range wanted {
		if listing := listings[key]; listing != nil && g.MaySee(g.actor, listing) {
			next = append(next, g.add(listing, answering(listing, ranges[key], g.now, nil)))
		}
	}
	return next, err
}

func (g *graphing) up(ctx context.Context, keys []string) (next []string, err error) {
	tx, unlisted := g.DB.Read(ctx), g.Policy.Scope(g.actor, authz.ReadUnlisted)
	ids, err := query.SkillsUsing(tx, keys...)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	var wanted []string
	err = g.shelf.read(ctx, func(cards map[int64]*Card) {
		for _, id := range ids {
			if card := cards[id]; card != nil && card.visible(unlisted) && g.names[manifest.NameKey(card.Name)] == "" {
				wanted = append(wanted, manifest.NameKey(card.Name))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(wanted, strings.Compare)
	g.More, wanted = g.More+max(len(wanted)-graphWidth, 0), wanted[:min(len(wanted), graphWidth)]
	listings, err := catalog.FindAll(tx, wanted)
	for _, key := range wanted {
		if listing := listings[key]; listing != nil {
			next = append(next, g.add(listing, listing.Current()))
		}
	}
	return next, err
}
