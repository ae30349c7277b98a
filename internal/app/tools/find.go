package tools

import (
	"context"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// Describe returns one of the tools that the actor may call, by its own name or its skill's.
func (s *Service) Describe(ctx context.Context, actor authz.Actor, name string) (Tool, error) {
	reach, err := s.reachOf(ctx, actor)
	if err != nil {
		return Tool{}, err
	}
	if found, err := s.admit(ctx, actor, reach.byKey[manifest.NameKey(name)]); err != nil {
		return Tool{}, err
	} else if found != nil {
		return s.toolOf(actor, found), nil
	}
	return Tool{}, s.Unknown(ctx, actor, name)
}

// Unknown is the error for a name that the actor cannot call. It offers only a name that the actor can.
func (s *Service) Unknown(ctx context.Context, actor authz.Actor, name string) error {
	reach, err := s.reachOf(ctx, actor)
	if err != nil {
		return err
	}
	var names []string
	for _, c := range reach.inOrder {
		if reach.allows(c) {
			names = append(names, c.toolName)
		}
	}
	unknown := fault.New(fault.NotFound, "There is no tool %q that you may call.", text.Clip(name, 100))
	for range maxGuesses {
		nearest := manifest.Nearest(name, names)
		if found, err := s.admit(ctx, actor, reach.byKey[manifest.NameKey(nearest)]); err != nil {
			return err
		} else if found != nil {
			unknown.Message += ` Did you mean "` + nearest + `"?`
			break
		}
		names = slices.DeleteFunc(names, func(other string) bool { return other == nearest })
	}
	return unknown
}

const maxGuesses = 3
