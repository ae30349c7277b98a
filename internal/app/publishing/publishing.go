// Package publishing is the use cases of a skill's owners and of curators: publishing versions,
// releasing and retiring them, and reviewing them.
package publishing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/app/environment"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/gate"
	"skillyard/internal/gateway"
)

// Config is what publishing needs from the rest of the server.
type Config struct {
	MaxBundleBytes int64
	Gate           *gate.Gate
	Marketplace    *marketplace.Service
	// EndTerminatedRuns makes this replica act on a termination at once.
	EndTerminatedRuns func(context.Context) error
	Environment       *environment.Service
	// Runnable makes a published version ready to run.
	Runnable func(*catalog.Version) (*gateway.Runnable, error)
}

// Service holds the use cases.
type Service struct {
	*core.Core
	config Config
	turns  *turns
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service {
	return &Service{Core: c, config: config, turns: newTurns(bundle.LimitsFor(config.MaxBundleBytes).Bytes)}
}

// changeSkill runs fn on a skill on which the actor may take the action.
func (s *Service) changeSkill(ctx context.Context, actor authz.Actor, action authz.Action, name string, fn func(*core.Change, *catalog.Listing) error) (listing *catalog.Listing, err error) {
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		if listing, err = s.SkillFor(ch.Tx, actor, action, name); err != nil {
			return err
		}
		if err := fn(ch, listing); err != nil {
			return err
		}
		return marketplace.Follow(ch, listing)
	})
	return listing, err
}
