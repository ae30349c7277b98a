// Package tools is the use cases of showing a caller the skills that it may call, as tools for a model.
package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

const (
	cachedScopes = 2_000
	schemaBytes  = 16 << 20
)

// Service holds the use cases. Once warm, none makes a query.
type Service struct {
	*core.Core
	invoking    *invoking.Service
	marketplace *marketplace.Service
	reachable   *db.Cache[string, []candidate]
	schemas     *lru.Cache[gateway.Content, safeSchemas]
}

// New returns the use cases.
func New(c *core.Core, calls *invoking.Service, market *marketplace.Service) *Service {
	return &Service{
		Core: c, invoking: calls, marketplace: market,
		reachable: db.NewCache[string, []candidate](c.DB, cachedScopes),
		schemas:   lru.Weighed(schemaBytes, func(_ gateway.Content, s safeSchemas) int { return len(s.input) + len(s.output) }),
	}
}

// candidate is a skill that one of the actor's teams owns or subscribes to.
type candidate struct {
	query.ReachableSkill
	toolName string
}

// List gives the tools that the actor may call, by name. Its cursor is a name, so a change between
// pages neither repeats nor skips a tool.
func (s *Service) List(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[Tool], error) {
	tools, err := s.callable(ctx, actor, page.Size()+1, func(c candidate) bool { return c.toolName > page.Cursor })
	return paging.Cut(page, tools, func(t Tool) string { return t.Name }), err
}

// callable returns up to limit of the wanted candidates that the actor may call.
func (s *Service) callable(ctx context.Context, actor authz.Actor, limit int, wanted func(candidate) bool) (tools []Tool, err error) {
	candidates, err := s.candidates(ctx, actor)
	if err != nil {
		return nil, err
	}
	for _, c := range candidates {
		if len(tools) == limit {
			break
		}
		if !wanted(c) || len(tools) > 0 && tools[len(tools)-1].Name == c.toolName {
			continue
		}
		switch tool, err := s.admit(ctx, actor, c); {
		case err == nil:
			tools = append(tools, tool)
		case fault.Is(fault.From(err), fault.Internal):
			return nil, err
		}
	}
	return tools, nil
}

func (s *Service) candidates(ctx context.Context, actor authz.Actor) ([]candidate, error) {
	scope := s.Policy.Scope(actor, authz.Call)
	return s.reachable.Get(fmt.Sprint(scope), func() ([]candidate, error) {
		skills, err := query.ReachableSkills(s.DB.Read(ctx), scope)
		candidates := make([]candidate, len(skills))
		for i, skill := range skills {
			candidates[i] = candidate{skill, Name(skill.Name)}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return strings.Compare(a.toolName, b.toolName) })
		return candidates, err
	})
}

// admit puts a candidate through the checks of a call.
func (s *Service) admit(ctx context.Context, actor authz.Actor, c candidate) (Tool, error) {
	// With just the one seat, there is no doubt who would pay, and no team to look up.
	seat, seated := actor.SeatIn(c.TeamID)
	actor.Teams = nil
	if seated {
		actor.Teams = []authz.Seat{seat}
	}
	access, target, err := s.invoking.Preview(ctx, actor, "", c.Name, "")
	if err != nil {
		return Tool{}, err
	}
	return s.toolOf(actor, access, target), nil
}
