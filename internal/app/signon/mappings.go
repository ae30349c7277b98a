package signon

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/text"
)

// Mappings lists the mappings of groups to roles, oldest first.
func (s *Service) Mappings(ctx context.Context, actor authz.Actor, page paging.Request) (none paging.Page[identity.Mapping], err error) {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return none, err
	}
	all, err := identity.Mappings(s.DB.Read(ctx))
	if err != nil {
		return none, err
	}
	return paging.Slice(page, all)
}

// AddMapping gives a group's people a role from their next sign-in: in a team or, if slug is empty, in the organisation.
func (s *Service) AddMapping(ctx context.Context, actor authz.Actor, group, slug, role string) (m identity.Mapping, err error) {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return m, err
	}
	if m.GroupName, err = text.Required("group", group, maxValue); err != nil {
		return m, err
	}
	if m.Role, err = text.Required("role", authz.FoldRole(role), maxValue); err != nil {
		return m, err
	}
	if strings.TrimSpace(slug) != "" {
		team, err := s.teamNamed(ctx, slug)
		if err != nil {
			return m, err
		}
		if err := team.CheckOpen(); err != nil {
			return m, err
		}
		m.TeamID, m.Team, m.TeamName = team.ID, team.Slug, team.Name
	} else if known, err := s.Policy.Role(s.DB.Read(ctx), m.Role); err == nil && known.Kind == authz.ForTeams {
		return m, fault.Field("team", "%s is a role in a team. Name the team.", m.Role)
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(m.Role, authz.Team(m.TeamID)); err != nil {
			return err
		}
		if err := identity.CreateMapping(ch.Tx, &m); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.add_mapping", TeamID: m.TeamID, Target: m.GroupName, After: audit.Fields{"role": m.Role}})
	})
	return m, err
}

// RemoveMapping ends a mapping. People lose what it gave at their next sign-in.
func (s *Service) RemoveMapping(ctx context.Context, actor authz.Actor, id int64) error {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		m, err := identity.MappingByID(ch.Tx, id)
		if err != nil {
			return err
		}
		if err := ch.MayGrant(m.Role, authz.Team(m.TeamID)); err != nil {
			return err
		}
		if err := identity.DeleteMapping(ch.Tx, id); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "sign_on.remove_mapping", TeamID: m.TeamID, Target: m.GroupName, Before: audit.Fields{"role": m.Role}})
	})
}

// MappableRoles lists the roles that a mapping can give.
func (s *Service) MappableRoles(ctx context.Context, actor authz.Actor) ([]authz.Role, error) {
	if err := s.Authorize(actor, authz.ManageSignOn, authz.Org()); err != nil {
		return nil, err
	}
	roles, err := s.Policy.Roles(s.DB.Read(ctx))
	return slices.DeleteFunc(roles, func(role authz.Role) bool { return role.Kind == authz.Named }), err
}
