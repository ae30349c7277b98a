package accounts

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Profile is a person, and all that their deactivation would touch.
type Profile struct {
	identity.User
	query.Holdings
}

// Profile reads one person.
func (s *Service) Profile(ctx context.Context, actor authz.Actor, email string) (p Profile, err error) {
	if err := s.Authorize(actor, authz.ReadPeople, authz.Org()); err != nil {
		return p, err
	}
	if p.User, err = identity.UserByEmail(s.DB.Read(ctx), email); err != nil {
		return p, err
	}
	p.Holdings, err = query.HoldingsOf(s.DB.Read(ctx), p.ID, s.Policy.Scope(actor, authz.ReadUnlisted), s.Clock.Now())
	return p, err
}

// Deactivate ends a person's access and flags their skills. Their roles are kept for a reactivation, and count
// for nothing until then. successor becomes an owner of the teams that would be left without one.
func (s *Service) Deactivate(ctx context.Context, actor authz.Actor, email, successor string) (identity.User, error) {
	return s.changeStanding(ctx, actor, email, func(ch *core.Change, user identity.User) error {
		switch {
		case user.DeactivatedAt != nil:
			return nil
		case user.Email == identity.OperatorEmail:
			return fault.New(fault.Conflict, "This account only holds the --admin-token. Revoke that token, and start the server without the flag.")
		case user.ID == actor.UserID:
			return fault.New(fault.Conflict, "You cannot deactivate yourself. Ask another administrator.")
		}
		if err := ch.KeepAdministrator(user.ID); err != nil {
			return err
		}
		// No skill is published or handed over between finding theirs and flagging them.
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		held, err := query.HoldingsOf(ch.Tx, user.ID, authz.Scope{All: true}, ch.Now)
		if err != nil {
			return err
		}
		if err := replaceOwner(ch, user, held.OwnedAlone(), successor); err != nil {
			return err
		}
		if err := identity.Deactivate(ch.Tx, user, ch.Now); err != nil {
			return err
		}
		if err := flagSkills(ch, user, held.Skills); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "user.deactivate", Target: user.Email,
			Before: audit.Fields{"active": true, "sessions": held.Sessions, "tokens": held.Tokens}, After: audit.Fields{"active": false, "flagged_skills": len(held.Skills)},
		})
	})
}

// Reactivate gives a person back their roles and their password, and clears their flags. Their tokens stay ended.
func (s *Service) Reactivate(ctx context.Context, actor authz.Actor, email string) (identity.User, error) {
	return s.changeStanding(ctx, actor, email, func(ch *core.Change, user identity.User) error {
		if user.DeactivatedAt == nil {
			return nil
		}
		return reactivate(ch, user)
	})
}

// FlaggedSkills lists the skills that deactivated people left behind, in the teams where the actor can hand them over.
func (s *Service) FlaggedSkills(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[query.FlaggedSkill], error) {
	return query.FlaggedSkills(s.DB.Read(ctx), s.Policy.Scope(actor, authz.Release), page)
}

// LeftBy names the deactivated people who left a skill behind. It is empty for a reader who may not read its team.
func (s *Service) LeftBy(ctx context.Context, actor authz.Actor, listing *catalog.Listing) (string, error) {
	if !s.Policy.Allows(actor, authz.ReadTeam, authz.Team(listing.TeamID)) {
		return "", nil
	}
	return query.LeftBy(s.DB.Read(ctx), listing.ID)
}

func (s *Service) changeStanding(ctx context.Context, actor authz.Actor, email string, fn func(*core.Change, identity.User) error) (identity.User, error) {
	if err := s.Authorize(actor, authz.ManagePeople, authz.Org()); err != nil {
		return identity.User{}, err
	}
	err := s.Change(ctx, actor, func(ch *core.Change) error {
		if _, err := ch.Granter(); err != nil {
			return err
		}
		user, err := identity.UserByEmail(ch.Tx, email)
		if err != nil {
			return err
		}
		if err := ch.MayActFor(user); err != nil {
			return err
		}
		return fn(ch, user)
	})
	if err != nil {
		return identity.User{}, err
	}
	return identity.UserByEmail(s.DB.Read(ctx), email)
}

func reactivate(ch *core.Change, user identity.User) error {
	if err := identity.Reactivate(ch.Tx, user); err != nil {
		return err
	}
	if err := catalog.ClearFlagsOf(ch.Tx, user.ID); err != nil {
		return err
	}
	return ch.Audit(audit.Event{Action: "user.reactivate", Target: user.Email, Before: audit.Fields{"active": false}, After: audit.Fields{"active": true}})
}

func replaceOwner(ch *core.Change, leaving identity.User, teams []query.HeldSeat, email string) error {
	if len(teams) == 0 {
		return nil
	}
	if strings.TrimSpace(email) == "" {
		var names []string
		for _, team := range teams {
			names = append(names, team.Name)
		}
		return fault.New(fault.Conflict, "%s is the last owner of %s. Name a successor.", leaving.Email, strings.Join(names, ", ")).At("successor")
	}
	successor, err := identity.UserByEmail(ch.Tx, email)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	if err != nil || successor.ID == leaving.ID || successor.DeactivatedAt != nil {
		return fault.Field("successor", "The successor must be someone else who has an active account.")
	}
	for _, team := range teams {
		before, err := identity.RoleInTeam(ch.Tx, team.TeamID, successor.ID)
		if err != nil {
			return err
		}
		if err := changeSeat(ch, successor, identity.Team{ID: team.TeamID, Slug: team.Slug, Name: team.Name}, before, authz.Owner); err != nil {
			return err
		}
	}
	return nil
}

func flagSkills(ch *core.Change, user identity.User, skills []query.HeldSkill) error {
	for _, skill := range skills {
		if err := catalog.Flag(ch.Tx, skill.ID, user.ID, ch.Now); err != nil {
			return err
		}
		event := audit.Event{Action: "skill.flag", TeamID: skill.TeamID, Target: skill.Name, After: audit.Fields{"left_by": user.Email}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		message := notify.Message{Kind: event.Action, Title: skill.Name + " needs an owner: " + user.Name + " was deactivated.", Link: "/skills/" + skill.Name}
		if err := ch.NotifyTeam(skill.TeamID, authz.Release, message); err != nil {
			return err
		}
	}
	return nil
}
