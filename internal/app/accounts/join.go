package accounts

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// Invitation is what a link offers. Email is empty if it is for whoever holds the link.
type Invitation struct {
	Team  identity.Team
	Role  string
	Email string
}

// Invitation reads a link that still works, or returns NOT_FOUND.
func (s *Service) Invitation(ctx context.Context, token string) (Invitation, error) {
	tx := s.DB.Read(ctx)
	link, err := identity.FindLink(tx, identity.Invitation, token, s.Clock.Now())
	if err != nil {
		return Invitation{}, err
	}
	return invitationOf(tx, link)
}

// Join accepts an invitation as someone who has an account.
func (s *Service) Join(ctx context.Context, actor authz.Actor, token string) (team identity.Team, err error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return team, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		team, err = accept(ch, token)
		return err
	})
	return team, err
}

// JoinAsNewcomer makes an account, accepts an invitation, and returns the new session's secret.
// It never takes over an account that exists: that person signs in and uses Join.
func (s *Service) JoinAsNewcomer(ctx context.Context, token string, who Newcomer) (team identity.Team, session string, err error) {
	if err := identity.NeedPasswords(s.DB.Read(ctx)); err != nil {
		return team, "", err
	}
	if _, err := s.Invitation(ctx, token); err != nil {
		return team, "", err
	}
	hash, err := identity.HashPassword(who.Password)
	if err != nil {
		return team, "", err
	}
	err = s.Change(ctx, authz.Actor{}, func(ch *core.Change) error {
		if err := register(ch, who, hash, ""); err != nil {
			return err
		}
		if team, err = accept(ch, token); err != nil {
			return err
		}
		session, err = startSession(ch)
		return err
	})
	return team, session, err
}

func accept(ch *core.Change, token string) (identity.Team, error) {
	link, err := identity.UseLink(ch.Tx, identity.Invitation, token, ch.Now)
	if err != nil {
		return identity.Team{}, err
	}
	if err := ch.MayUseLink(link); err != nil {
		return identity.Team{}, err
	}
	offer, err := invitationOf(ch.Tx, link)
	team := offer.Team
	if err != nil {
		return team, err
	}
	if offer.Email != "" && offer.Email != ch.Actor.Email {
		return team, fault.New(fault.Forbidden, "This invitation is for %s.", offer.Email).At("email")
	}
	if _, member := ch.Actor.SeatIn(team.ID); member {
		return team, fault.New(fault.Conflict, "You are already in %s. The link still works for someone else.", team.Name)
	}
	seat := identity.Membership{TeamID: team.ID, UserID: ch.Actor.UserID, Role: offer.Role, CreatedAt: ch.Now}
	if err := identity.SaveMembership(ch.Tx, seat); err != nil {
		return team, err
	}
	event := audit.Event{Action: "member.join", TeamID: team.ID, Target: ch.Actor.Email, After: audit.Fields{"role": offer.Role}}
	if err := ch.Audit(event); err != nil {
		return team, err
	}
	return team, ch.NotifyTeam(team.ID, authz.ManageMembers, notify.Message{
		Kind: event.Action, Title: ch.Actor.Name + " joined " + team.Name + " as " + offer.Role + ".", Link: "/teams/" + team.Slug + "/members",
	})
}

func invitationOf(tx db.Tx, link identity.Link) (Invitation, error) {
	team, err := identity.TeamByID(tx, *link.TeamID)
	return Invitation{Team: team, Role: link.Role, Email: link.Email}, err
}
