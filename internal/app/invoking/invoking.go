// Package invoking is the use case of calling a skill: it decides who may, and hands over to the gateway.
package invoking

import (
	"context"

	"github.com/maypok86/otter/v2"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
)

const (
	cachedSkills        = 5_000
	cachedSubscriptions = 50_000
)

// Service holds the use case. Once warm, it reaches the gateway without a query.
type Service struct {
	*core.Core
	gateway       *gateway.Gateway
	listings      *db.Cache[string, *catalog.Listing]
	subscriptions *db.Cache[teamAndSkill, *terms]
	// runnables outlive changes, since versions never change.
	runnables *otter.Cache[content, *gateway.Runnable]
}

// New returns the use case.
func New(c *core.Core, g *gateway.Gateway) *Service {
	return &Service{
		Core: c, gateway: g,
		listings:      db.NewCache[string, *catalog.Listing](c.DB, cachedSkills),
		subscriptions: db.NewCache[teamAndSkill, *terms](c.DB, cachedSubscriptions),
		runnables:     otter.Must(&otter.Options[content, *gateway.Runnable]{MaximumSize: cachedSkills}),
	}
}

// Invoke calls a skill. team names who pays, and is needed only if several of a person's teams could.
// An error means that the call was not admitted; a call that failed is a Result with Err set.
func (s *Service) Invoke(ctx context.Context, actor authz.Actor, team, skill string, request gateway.Request) (*gateway.Result, error) {
	access, err := s.Admit(ctx, actor, team, skill)
	if err != nil {
		return nil, err
	}
	return s.gateway.Call(ctx, access, request)
}
