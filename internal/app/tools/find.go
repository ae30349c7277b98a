package tools

import (
	"context"
	"math"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// Find returns up to limit of the tools that the actor may call, best match first. With no words, they come by name.
func (s *Service) Find(ctx context.Context, actor authz.Actor, words string, limit int) ([]Tool, error) {
	if words == "" {
		return s.callable(ctx, actor, limit, everything)
	}
	all, err := s.callable(ctx, actor, math.MaxInt, everything)
	if err != nil {
		return nil, err
	}
	byID := make(map[int64]*Tool, len(all))
	for i := range all {
		byID[all[i].SkillID] = &all[i]
	}
	matches, err := s.marketplace.Rank(ctx, words, func(id int64) bool { return byID[id] != nil })
	found := make([]Tool, min(len(matches), limit))
	shown := make([]int64, len(found))
	for i := range found {
		found[i], shown[i] = *byID[matches[i].ID], matches[i].ID
	}
	// Every search for tools must be noted, or search learns nothing from the call that follows.
	s.marketplace.NoteSearch(ctx, actor, words, shown)
	return found, err
}

func everything(candidate) bool { return true }

// Describe returns one of the tools that the actor may call, by its own name or its skill's.
func (s *Service) Describe(ctx context.Context, actor authz.Actor, name string) (Tool, error) {
	key := manifest.NameKey(name)
	found, err := s.callable(ctx, actor, 1, func(c candidate) bool { return manifest.NameKey(c.Name) == key })
	if err != nil {
		return Tool{}, err
	}
	if len(found) == 0 {
		return Tool{}, s.Unknown(ctx, actor, name)
	}
	return found[0], nil
}

// Unknown is the error for a name that the actor cannot call. It offers only a name that the actor can.
func (s *Service) Unknown(ctx context.Context, actor authz.Actor, name string) error {
	all, err := s.callable(ctx, actor, math.MaxInt, everything)
	if err != nil {
		return err
	}
	names := make([]string, len(all))
	for i, tool := range all {
		names[i] = tool.Name
	}
	unknown := fault.New(fault.NotFound, "There is no tool %q that you may call.", text.Clip(name, 100))
	if nearest := manifest.Nearest(name, names); slices.Contains(names, nearest) {
		unknown.Message += ` Did you mean "` + nearest + `"?`
	}
	return unknown
}
