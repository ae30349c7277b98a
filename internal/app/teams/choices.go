package teams

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
	"skillyard/internal/text"
	"skillyard/internal/toolset"
)

// Choices is what a team can put in a pack or give to an agent, each by name.
type Choices struct {
	Packs, Skills []query.Named
	Categories    []string
}

// Choices lists the team's packs, the skills that it owns or subscribes to, and the categories that it subscribes to.
func (s *Service) Choices(ctx context.Context, actor authz.Actor, slug string) (Choices, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return Choices{}, err
	}
	return choicesOf(s.DB.Read(ctx), team.ID)
}

func choicesOf(tx db.Tx, teamID int64) (c Choices, err error) {
	skills, err := query.ReachableSkills(tx, authz.Scope{TeamIDs: []int64{teamID}})
	if err != nil {
		return c, err
	}
	for _, skill := range skills {
		c.Skills = append(c.Skills, query.Named{ID: skill.ID, Name: skill.Name})
	}
	slices.SortFunc(c.Skills, byName)
	c.Skills = slices.Compact(c.Skills)
	if c.Categories, err = subscription.CategoriesOf(tx, teamID); err != nil {
		return c, err
	}
	c.Packs, err = query.PackNames(tx, teamID)
	return c, err
}

func byName(a, b query.Named) int { return strings.Compare(a.Name, b.Name) }

// kind is one of the lists in Choices, and how its names are told apart.
type kind struct {
	field, unknown string
	key            func(string) string
}

var (
	packKind     = kind{"packs", "The team has no pack %q.", strings.ToLower}
	skillKind    = kind{"skills", "The team neither owns nor subscribes to a skill %q.", manifest.NameKey}
	categoryKind = kind{"categories", "The team does not subscribe to a category %q.", subscription.CategoryKey}
)

// pick looks names up. Nil names keep what is held. What is held can be named again though it is
// no longer offered, so that an ended subscription does not block other changes.
func (k kind) pick(names *[]string, held, offered []query.Named) ([]query.Named, error) {
	if names == nil {
		return held, nil
	}
	if len(*names) > toolset.MaxItems {
		return nil, fault.Field(k.field, "Name at most %d %s.", toolset.MaxItems, k.field)
	}
	known := map[string]query.Named{}
	for _, item := range slices.Concat(held, offered) {
		known[k.key(item.Name)] = item
	}
	var picked []query.Named
	for _, name := range *names {
		item, ok := known[k.key(strings.TrimSpace(name))]
		if !ok {
			return nil, fault.Field(k.field, k.unknown, text.Clip(name, 100))
		}
		picked = append(picked, item)
	}
	slices.SortFunc(picked, byName)
	return slices.Compact(picked), nil
}

func idsOf(list []query.Named) (ids []int64) {
	for _, item := range list {
		ids = append(ids, item.ID)
	}
	return ids
}

func unnumbered(names []string) (list []query.Named) {
	for _, name := range names {
		list = append(list, query.Named{Name: name})
	}
	return list
}
