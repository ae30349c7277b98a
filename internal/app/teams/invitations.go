package teams

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
)

// Invite makes a link with which one person joins a team. With an email, only that person can use it.
func (s *Service) Invite(ctx context.Context, actor authz.Actor, slug, email, role string) (link identity.Link, token string, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageMembers, slug)
	if err != nil {
		return link, "", err
	}
	if email = strings.TrimSpace(email); email != "" {
		if email, err = identity.CleanEmail(email); err != nil {
			return link, "", err
		}
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.MayGrant(role, authz.Team(team.ID)); err != nil {
			return err
		}
		if err := team.CheckOpen(); err != nil {
			return err
		}
		link = identity.Link{Purpose: identity.Invitation, Email: email, TeamID: &team.ID, Role: role, CreatedBy: actor.UserID, CreatedAt: ch.Now}
		if token, err = identity.CreateLink(ch.Tx, &link); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "invitation.create", TeamID: team.ID, Target: team.Slug, After: invitationFields(link)})
	})
	return link, token, err
}

// Invitations lists a team's invitations that still work.
func (s *Service) Invitations(ctx context.Context, actor authz.Actor, slug string) ([]identity.Link, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageMembers, slug)
	if err != nil {
		return nil, err
	}
	return identity.OpenInvitations(s.DB.Read(ctx), team.ID, s.Clock.Now())
}

// WithdrawInvitation stops a link from working.
func (s *Service) WithdrawInvitation(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageMembers, slug)
	if err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		link, err := identity.WithdrawInvitation(ch.Tx, team.ID, id)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "invitation.withdraw", TeamID: team.ID, Target: team.Slug, Before: invitationFields(link)})
	})
}

func invitationFields(link identity.Link) audit.Fields {
	return audit.Fields{"id": link.ID, "email": link.Email, "role": link.Role}
}
