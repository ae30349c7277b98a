package access

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// NoRole replaces a deleted organisation role to leave its holders with none.
const NoRole = "none"

// Role is a role and how many hold it.
type Role struct {
	authz.Role
	Holders int
}

// Roles lists the shipped roles, and then the others by name.
func (s *Service) Roles(ctx context.Context, actor authz.Actor) (roles []Role, err error) {
	if err := s.Authorize(actor, authz.ReadRoles, authz.Org()); err != nil {
		return nil, err
	}
	tx := s.DB.Read(ctx)
	all, err := s.Policy.Roles(tx)
	if err != nil {
		return nil, err
	}
	counts, err := query.RoleHolderCounts(tx)
	for _, role := range all {
		roles = append(roles, Role{role, counts[role.Name]})
	}
	return roles, err
}

// Role finds one role.
func (s *Service) Role(ctx context.Context, actor authz.Actor, name string) (Role, error) {
	roles, err := s.Roles(ctx, actor)
	if err != nil {
		return Role{}, err
	}
	i := slices.IndexFunc(roles, func(r Role) bool { return r.Name == authz.FoldRole(name) })
	if i < 0 {
		return Role{}, authz.NoSuchRole(name)
	}
	return roles[i], nil
}

// Holders lists those who hold a role.
func (s *Service) Holders(ctx context.Context, actor authz.Actor, name string, page paging.Request) (holders paging.Page[query.RoleHolder], err error) {
	if err := s.Authorize(actor, authz.ReadRoles, authz.Org()); err != nil {
		return holders, err
	}
	role, err := s.Policy.Role(s.DB.Read(ctx), name)
	if err != nil {
		return holders, err
	}
	return query.RoleHolders(s.DB.Read(ctx), role.Name, page)
}

// Choice is a role that can be held somewhere, and whether the actor holds enough to give it there.
type Choice struct {
	authz.Role
	Givable bool
}

// Choices lists the roles that can be held in a team or, if slug is empty, in the organisation.
func (s *Service) Choices(ctx context.Context, actor authz.Actor, slug string) (choices []Choice, err error) {
	kind, target := authz.ForOrg, authz.Org()
	if slug == "" {
		err = s.Authorize(actor, authz.ReadPeople, target)
	} else {
		var team identity.Team
		team, err = s.TeamFor(ctx, actor, authz.ReadTeam, slug)
		kind, target = authz.ForTeams, authz.Team(team.ID)
	}
	if err != nil {
		return nil, err
	}
	roles, err := s.Policy.Roles(s.DB.Read(ctx))
	for _, role := range roles {
		if role.Kind == kind {
			choices = append(choices, Choice{role, len(s.Policy.Lacks(actor, role, target)) == 0})
		}
	}
	return choices, err
}

// CreateRole makes a custom or named role.
func (s *Service) CreateRole(ctx context.Context, actor authz.Actor, role authz.Role) (authz.Role, error) {
	err := s.changeRoles(ctx, actor, func(ch *core.Change, granter authz.Actor) (err error) {
		if role.Actions, err = s.Policy.CleanActions(role.Kind, role.Actions); err != nil {
			return err
		}
		if err := s.holdsAll(granter, role); err != nil {
			return err
		}
		if err := authz.CreateRole(ch.Tx, &role); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "role.create", Target: role.Name, After: roleFields(role)})
	})
	return role, err
}

// UpdateRole changes what a role allows, at once, for all who hold it.
func (s *Service) UpdateRole(ctx context.Context, actor authz.Actor, name, description string, actions []authz.Action) (role authz.Role, err error) {
	err = s.changeRoles(ctx, actor, func(ch *core.Change, granter authz.Actor) error {
		before, err := s.roleToChange(ch, granter, name)
		if err != nil {
			return err
		}
		role = before
		role.Description = description
		if role.Actions, err = s.Policy.CleanActions(role.Kind, actions); err != nil {
			return err
		}
		if err := s.holdsAll(granter, role); err != nil {
			return err
		}
		if err := authz.UpdateRole(ch.Tx, &role); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "role.update", Target: role.Name, Before: roleFields(before), After: roleFields(role)})
	})
	return role, err
}

// DeleteRole removes a role. Those who hold a custom one get the replacement, which must be named if there are any.
func (s *Service) DeleteRole(ctx context.Context, actor authz.Actor, name, replacement string) error {
	return s.changeRoles(ctx, actor, func(ch *core.Change, granter authz.Actor) error {
		role, err := s.roleToChange(ch, granter, name)
		if err != nil {
			return err
		}
		holders, err := query.EveryRoleHolder(ch.Tx, role.Name)
		if err != nil {
			return err
		}
		if replacement, err = s.replacementFor(ch, granter, role, holders, authz.FoldRole(replacement)); err != nil {
			return err
		}
		for _, holder := range holders {
			if err := ch.Audit(lossOf(role, holder, replacement)); err != nil {
				return err
			}
		}
		if err := identity.ReplaceRole(ch.Tx, role.Name, replacement); err != nil {
			return err
		}
		if err := authz.DeleteRole(ch.Tx, role); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "role.delete", Target: role.Name, Before: roleFields(role)})
	})
}

// replacementFor returns the role that the holders get, as it is stored.
func (s *Service) replacementFor(ch *core.Change, granter authz.Actor, role authz.Role, holders []query.RoleHolder, replacement string) (string, error) {
	switch {
	case role.Kind == authz.Named && replacement != "":
		return "", fault.Field("replacement", "A named role has no replacement. Its holders just lose it.")
	case role.Kind == authz.Named || len(holders) == 0:
		return "", nil
	case replacement == "" || replacement == role.Name:
		return "", fault.New(fault.Conflict, "%s still holds %s (%d in all). Name another role as the replacement.", holders[0].Who, role.Name, len(holders)).At("replacement")
	case role.Kind == authz.ForOrg && replacement == NoRole:
		return "", nil
	}
	other, err := s.Policy.Role(ch.Tx, replacement)
	if err != nil {
		return "", onField("replacement", err)
	}
	if other.Kind != role.Kind {
		return "", fault.Field("replacement", "%s is another kind of role, so it cannot replace %s.", other.Name, role.Name)
	}
	return other.Name, s.holdsAll(granter, other)
}

// lossOf is the same entry as if the holder's role had been changed by hand.
func lossOf(role authz.Role, holder query.RoleHolder, replacement string) audit.Event {
	event := audit.Event{Action: "user.set_role", TeamID: holder.TeamID, Target: holder.Who, Before: audit.Fields{"role": role.Name}, After: audit.Fields{"role": replacement}}
	switch role.Kind {
	case authz.ForTeams:
		event.Action = "member.set_role"
	case authz.Named:
		event.Action, event.After = "role.revoke", nil
	}
	return event
}

// changeRoles runs fn with the actor as they are once no other change to roles is under way.
func (s *Service) changeRoles(ctx context.Context, actor authz.Actor, fn func(ch *core.Change, granter authz.Actor) error) error {
	if err := s.Authorize(actor, authz.ManageRoles, authz.Org()); err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		granter, err := ch.Granter()
		if err != nil {
			return err
		}
		if err := s.Authorize(granter, authz.ManageRoles, authz.Org()); err != nil {
			return err
		}
		return fn(ch, granter)
	})
}

func (s *Service) roleToChange(ch *core.Change, granter authz.Actor, name string) (authz.Role, error) {
	role, err := s.Policy.Role(ch.Tx, name)
	if err != nil {
		return role, err
	}
	return role, s.MayChange(granter, role)
}

// MayChange refuses unless the actor may edit, delete or grant the role: it is not shipped, and they hold all of it.
func (s *Service) MayChange(actor authz.Actor, role authz.Role) error {
	if err := s.Authorize(actor, authz.ManageRoles, authz.Org()); err != nil {
		return err
	}
	if role.Shipped() {
		return fault.New(fault.Conflict, "%s ships with Skillyard and cannot be changed. Make a custom role instead.", role.Name)
	}
	if role.Kind == authz.Named && actor.Role != authz.Admin && !slices.Contains(actor.Named, role.Name) {
		return fault.New(fault.Forbidden, "Only an administrator, or someone who holds %s, can give, change or take it away.", role.Name)
	}
	return s.holdsAll(actor, role)
}

// holdsAll asks across the organisation even for a team role, which can be held in any team.
func (s *Service) holdsAll(actor authz.Actor, role authz.Role) error {
	if lacking := s.Policy.Lacks(actor, role, authz.Org()); len(lacking) > 0 {
		return fault.New(fault.Forbidden, "You do not hold %s across the organisation, so you cannot make, change or give a role that has it.", lacking[0]).At("permissions")
	}
	return nil
}

func roleFields(role authz.Role) audit.Fields {
	return audit.Fields{"kind": role.Kind, "description": role.Description, "permissions": role.Actions}
}
