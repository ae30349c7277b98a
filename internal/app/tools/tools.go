// Package tools is the use cases of showing a caller the skills that it may call, as tools for a model.
package tools

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
	"skillyard/internal/lru"
	"skillyard/internal/paging"
	"skillyard/internal/toolset"
)

const (
	cachedScopes = 2_000
	schemaBytes  = 16 << 20
)

// Config is what tools need from the other use cases.
type Config struct {
	Invoking    *invoking.Service
	Marketplace *marketplace.Service
	Pulses      func(context.Context) *health.Pulses
}

// Service holds the use cases. Once warm, none makes a query.
type Service struct {
	*core.Core
	config    Config
	reachable *db.Cache[string, *candidates]
	packs     *db.Cache[[2]string, map[int64]bool]
	weights   *db.Cache[struct{}, toolset.Weights]
	schemas   *lru.Cache[gateway.Content, safeSchemas]
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service {
	return &Service{
		Core: c, config: config,
		reachable: db.NewCache[string, *candidates](c.DB, cachedScopes),
		packs:     db.NewCache[[2]string, map[int64]bool](c.DB, cachedScopes),
		weights:   db.NewCache[struct{}, toolset.Weights](c.DB, 1),
		schemas:   lru.Weighed(schemaBytes, func(_ gateway.Content, s safeSchemas) int { return len(s.input) + len(s.output) }),
	}
}

// List gives the tools that the actor may call, by name. Its cursor is a name, so a change between
// pages neither repeats nor skips a tool.
func (s *Service) List(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[Tool], error) {
	reach, err := s.reachOf(ctx, actor)
	if err != nil {
		return paging.Page[Tool]{}, err
	}
	var tools []Tool
	for _, c := range reach.inOrder {
		if len(tools) > page.Size() {
			break
		}
		if c.toolName <= page.Cursor || !reach.allows(c) {
			continue
		}
		if found, err := s.admit(ctx, actor, c); err != nil {
			return paging.Page[Tool]{}, err
		} else if found != nil {
			tools = append(tools, s.toolOf(actor, found))
		}
	}
	return paging.Cut(page, tools, func(t Tool) string { return t.Name }), nil
}
