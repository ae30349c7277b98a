// Package fleet is the server's side of edge devices: what they may pull, and what they report.
package fleet

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	invoking *invoking.Service
}

// New returns the use cases.
func New(c *core.Core, calls *invoking.Service) *Service { return &Service{Core: c, invoking: calls} }

// Grant is a version that an agent may run on a device, and its right to.
type Grant struct {
	Access *gateway.Access
	gateway.Target
}

// Skills lists all that the agent's device should hold now.
func (s *Service) Skills(ctx context.Context, actor authz.Actor) (grants []Grant, err error) {
	teamID, err := s.teamOf(actor)
	if err != nil {
		return nil, err
	}
	names, err := query.EdgeCandidates(s.DB.Read(ctx), teamID)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		grant, err := s.grant(ctx, actor, name, "")
		if err == nil {
			grants = append(grants, grant)
		} else if f := fault.From(err); f.Code == fault.Internal || f.Code == fault.Unavailable {
			// A device deletes what the list leaves out, so only a refusal may shorten it.
			return nil, err
		}
	}
	return grants, nil
}

// Bundle gives a version's files, once the audit log says who took them.
func (s *Service) Bundle(ctx context.Context, actor authz.Actor, name, version string) ([]byte, error) {
	teamID, err := s.teamOf(actor)
	if err != nil {
		return nil, err
	}
	grant, err := s.grant(ctx, actor, name, version)
	if err != nil {
		return nil, err
	}
	archive, err := catalog.Archive(s.DB.Read(ctx), grant.Digest)
	if err != nil {
		return nil, err
	}
	return archive, s.Record(ctx, actor, audit.Event{
		Action: "edge.pull", TeamID: teamID, Target: grant.Access.Skill, After: audit.Fields{"version": grant.Version, "digest": grant.Digest},
	})
}

// grant takes the version that the agent's call would get, so that every rule of calling holds here too.
func (s *Service) grant(ctx context.Context, actor authz.Actor, name, version string) (Grant, error) {
	access, target, err := s.invoking.Preview(ctx, actor, "", name, version)
	if err == nil && (!target.Manifest.Edge || target.Version == string(catalog.Draft)) {
		err = fault.New(fault.NotFound, "%s %s is not published with execution_mode: edge.", access.Skill, target.Version)
	}
	return Grant{access, target}, err
}

func (s *Service) teamOf(actor authz.Actor) (int64, error) {
	if actor.AgentID != 0 {
		return actor.Teams[0].TeamID, s.Authorize(actor, authz.RunEdge, authz.Team(actor.Teams[0].TeamID))
	}
	if err := s.Authorize(actor, authz.RunEdge, authz.Org()); err != nil {
		return 0, err
	}
	return 0, fault.New(fault.InvalidRequest, "A device takes an agent's key, not a person's token. Make an agent on the team's Agents page.")
}
