package accounts

import (
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/notify"
)

// changeSeat moves a person from one role in a team to another, where "" is being out of the team.
func changeSeat(ch *core.Change, user identity.User, team identity.Team, before, after string) error {
	if before == after {
		return nil
	}
	if err := maySeat(ch, team.ID, before, after); err != nil {
		return err
	}
	if before == authz.Owner {
		if err := ch.KeepOwner(team.ID, user.ID); err != nil {
			return err
		}
	}
	event := audit.Event{Action: "member.remove", TeamID: team.ID, Target: user.Email, Before: audit.Fields{"role": before}}
	if after == "" {
		if err := identity.RemoveMembership(ch.Tx, team.ID, user.ID); err != nil {
			return err
		}
		return ch.Audit(event)
	}
	if err := identity.SaveMembership(ch.Tx, identity.Membership{TeamID: team.ID, UserID: user.ID, Role: after, CreatedAt: ch.Now}); err != nil {
		return err
	}
	event.Action, event.After = "member.set_role", audit.Fields{"role": after}
	if err := ch.Audit(event); err != nil {
		return err
	}
	return ch.Notify([]int64{user.ID}, notify.Message{Kind: event.Action, Title: "Your role in " + team.Name + " is now " + after + ".", Link: "/teams/" + team.Slug})
}

func maySeat(ch *core.Change, teamID int64, roles ...string) error {
	for _, role := range roles {
		if role == "" {
			continue
		}
		if err := ch.MayGrant(role, authz.Team(teamID)); err != nil {
			return err
		}
	}
	return nil
}
