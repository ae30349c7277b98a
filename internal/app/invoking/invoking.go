// Package invoking is the use case of calling a skill: it decides who may, and hands over to the gateway.
package invoking

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/toolset"
)

const (
	cachedSkills        = 5_000
	cachedSubscriptions = 50_000
)

// Config is what calls need from the rest of the server.
type Config struct {
	Meter   gateway.Meter
	Runners map[manifest.Kind]gateway.Runner
	// Environment gives what a skill's team has set for one of its versions.
	Environment func(context.Context, *catalog.Listing, *manifest.Manifest) (*gateway.Environment, error)
	// NotFound is the error for a name that the actor cannot see.
	NotFound func(ctx context.Context, actor authz.Actor, name string) error
	// NestedSpendCap bounds what a skill spends in a day on calls that it makes for one team.
	NestedSpendCap money.Amount
}

// Service holds the use case. Once warm, it reaches the gateway without a query.
type Service struct {
	*core.Core
	config        Config
	gateway       *gateway.Gateway
	tabs          *lru.Cache[teamAndSkill, *tab]
	listings      *db.Cache[string, *catalog.Listing]
	names         *db.Cache[int64, string]
	subscriptions *db.Cache[teamAndSkill, *terms]
	subscribers   *db.Cache[int64, []int64]
	limits        *db.Cache[int64, *toolset.Limit]
	teams         *db.Cache[int64, *authz.TeamAccess]
	degraded      *db.Cache[struct{}, map[int64]int64]
	// runnables outlive changes, since versions never change.
	runnables *lru.Cache[gateway.Content, *gateway.Runnable]
}

// New returns the use case.
func New(c *core.Core, config Config) *Service {
	s := &Service{
		Core: c, config: config,
		tabs:          lru.New[teamAndSkill, *tab](cachedSubscriptions),
		listings:      db.NewCache[string, *catalog.Listing](c.DB, cachedSkills),
		names:         db.NewCache[int64, string](c.DB, cachedSkills),
		subscriptions: db.NewCache[teamAndSkill, *terms](c.DB, cachedSubscriptions),
		subscribers:   db.NewCache[int64, []int64](c.DB, cachedSubscriptions),
		limits:        db.NewCache[int64, *toolset.Limit](c.DB, cachedSubscriptions),
		teams:         db.NewCache[int64, *authz.TeamAccess](c.DB, cachedSubscriptions),
		degraded:      db.NewCache[struct{}, map[int64]int64](c.DB, 1),
		runnables:     lru.New[gateway.Content, *gateway.Runnable](cachedSkills),
	}
	s.gateway = gateway.New(config.Meter, config.Runners, c.Clock, s.breakerMoved)
	return s
}

// Invoke calls a skill. team names who pays, and is needed only if several of a person's teams could.
// An error means that the call was not admitted; a call that failed is a Result with Err set.
func (s *Service) Invoke(ctx context.Context, actor authz.Actor, team, skill string, request gateway.Request) (*gateway.Result, error) {
	access, err := s.Admit(ctx, actor, team, skill)
	if err != nil {
		return nil, s.RecordRefusal(ctx, actor, "call", skill, err)
	}
	result, err := s.gateway.Call(ctx, access, request)
	if err != nil {
		return nil, s.RecordRefusal(ctx, actor, "call", skill, err)
	}
	if result.Err != nil && core.IsRefusal(result.Err) {
		// A copy, since those who measure and export the call may still be reading it.
		refused := *result
		refused.Err = fault.From(s.RecordRefusal(ctx, actor, "call", skill, result.Err))
		return &refused, nil
	}
	return result, nil
}
