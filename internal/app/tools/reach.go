package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/toolset"
)

// candidate is a skill that some of the actor's teams own or subscribe to.
type candidate struct {
	id             int64
	name, toolName string
	teamIDs        []int64
}

// candidates is those of one set of teams, which their people and agents share.
type candidates struct {
	inOrder []*candidate
	byID    map[int64]*candidate
	byKey   map[string]*candidate
}

// reach rules skills out cheaply. Only admit, which costs queries when cold, rules one in.
type reach struct {
	*candidates
	limit *toolset.Limit
}

func (r reach) allows(c *candidate) bool { return c != nil && r.limit.Allows(c.id) }

func (s *Service) reachOf(ctx context.Context, actor authz.Actor) (r reach, err error) {
	if r.limit, err = s.config.Invoking.LimitOf(ctx, actor); err != nil {
		return r, err
	}
	scope := s.Policy.Scope(actor, authz.Call)
	r.candidates, err = s.reachable.Get(fmt.Sprint(scope), func() (*candidates, error) {
		skills, err := query.ReachableSkills(s.DB.Read(ctx), scope)
		return candidatesOf(skills), err
	})
	return r, err
}

func candidatesOf(skills []query.ReachableSkill) *candidates {
	all := &candidates{byID: make(map[int64]*candidate, len(skills)), byKey: make(map[string]*candidate, len(skills))}
	for _, skill := range skills {
		c := all.byID[skill.ID]
		if c == nil {
			c = &candidate{id: skill.ID, name: skill.Name, toolName: Name(skill.Name)}
			all.inOrder, all.byID[c.id], all.byKey[manifest.NameKey(c.name)] = append(all.inOrder, c), c, c
		}
		c.teamIDs = append(c.teamIDs, skill.TeamID)
	}
	slices.SortFunc(all.inOrder, func(a, b *candidate) int { return strings.Compare(a.toolName, b.toolName) })
	return all
}

// admitted is a candidate at the version and price that a call would get.
type admitted struct {
	*candidate
	gateway.Target
}

// admit puts a candidate through the checks of a call, and returns nil if there is none or they refuse it.
func (s *Service) admit(ctx context.Context, actor authz.Actor, c *candidate) (*admitted, error) {
	if c == nil {
		return nil, nil
	}
	for _, teamID := range c.teamIDs {
		// With just the one seat, there is no doubt who would pay, and no team to look up.
		as := actor
		as.Teams = nil
		if seat, seated := actor.SeatIn(teamID); seated {
			as.Teams = []authz.Seat{seat}
		}
		switch _, target, err := s.config.Invoking.Preview(ctx, as, "", c.name, ""); {
		case err == nil:
			return &admitted{c, target}, nil
		case fault.Is(fault.From(err), fault.Internal):
			return nil, err
		}
	}
	return nil, nil
}
