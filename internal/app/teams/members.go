package teams

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Members lists a team's people by address.
func (s *Service) Members(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (paging.Page[query.Member], error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return paging.Page[query.Member]{}, err
	}
	return query.Members(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), team.ID, page)
}

// SetMember adds a person to a team or changes their role in it.
func (s *Service) SetMember(ctx context.Context, actor authz.Actor, slug, email, role string) (user identity.User, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageMembers, slug)
	if err != nil {
		return user, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(role, authz.Team(team.ID)); err != nil {
			return err
		}
		var before string
		if user, before, err = seatToChange(ch, team, email, role); err != nil || before == role {
			return err
		}
		if err := identity.SaveMembership(ch.Tx, identity.Membership{TeamID: team.ID, UserID: user.ID, Role: role, CreatedAt: ch.Now}); err != nil {
			return err
		}
		event := audit.Event{Action: "member.set_role", TeamID: team.ID, Target: user.Email, Before: audit.Fields{"role": before}, After: audit.Fields{"role": role}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.Notify([]int64{user.ID}, notify.Message{Kind: event.Action, Title: "Your role in " + team.Name + " is now " + role + ".", Link: "/teams/" + team.Slug})
	})
	return user, err
}

// RemoveMember takes a person out of a team.
func (s *Service) RemoveMember(ctx context.Context, actor authz.Actor, slug, email string) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageMembers, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		user, before, err := seatToChange(ch, team, email, "")
		if err != nil && !fault.Is(err, fault.NotFound) {
			return err
		}
		if before == "" {
			return fault.New(fault.NotFound, "%s is not in this team.", email)
		}
		if err := identity.RemoveMembership(ch.Tx, team.ID, user.ID); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "member.remove", TeamID: team.ID, Target: user.Email, Before: audit.Fields{"role": before}})
	})
}

// seatToChange finds a person and their present role. It refuses to take away more than the actor holds, or the last owner.
func seatToChange(ch *core.Change, team identity.Team, email, newRole string) (user identity.User, role string, err error) {
	if _, err := ch.Granter(); err != nil {
		return user, "", err
	}
	if user, err = identity.UserByEmail(ch.Tx, email); err != nil {
		return user, "", err
	}
	if role, err = identity.RoleInTeam(ch.Tx, team.ID, user.ID); err != nil || role == "" || role == newRole {
		return user, role, err
	}
	if err := ch.MayGrant(role, authz.Team(team.ID)); err != nil || role != authz.Owner {
		return user, role, err
	}
	if err := ch.KeepOwner(team.ID, user.ID); err != nil {
		return user, role, err
	}
	// Or a former owner could use an invitation that they made earlier to get back in.
	return user, role, identity.DeleteLinksBy(ch.Tx, user.ID, team.ID)
}
