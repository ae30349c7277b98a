package teams

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// ArchivedReason is why a skill was disabled, if a restore is to enable it again. It is stored.
const ArchivedReason = "Its team is archived."

const archivedNote = "The team was archived."

// Impact is who and what an archive of a team affects.
type Impact struct {
	Team identity.Team
	query.TeamTies
	Allowance money.Amount
	// Balance is below zero for a team that owes.
	Balance money.Amount
}

// ArchiveImpact says what Archive would do.
func (s *Service) ArchiveImpact(ctx context.Context, actor authz.Actor, slug string) (impact Impact, err error) {
	if impact.Team, err = s.TeamFor(ctx, actor, authz.ArchiveTeam, slug); err != nil {
		return impact, err
	}
	tx := s.DB.Read(ctx)
	if impact.TeamTies, err = query.TiesOf(tx, impact.Team.ID); err != nil {
		return impact, err
	}
	allowance, err := ledger.AllowanceOf(tx, impact.Team.ID)
	if err != nil {
		return impact, err
	}
	balance, err := ledger.BalanceOf(tx, impact.Team.ID)
	impact.Allowance, impact.Balance = allowance.Amount, balance.Net()
	return impact, err
}

// Archive stops a team: its agents, its skills, its subscriptions and its allowance. It posts nothing to the ledger.
func (s *Service) Archive(ctx context.Context, actor authz.Actor, slug string) (identity.Team, error) {
	return s.setArchived(ctx, actor, slug, true, func(ch *core.Change, team *identity.Team) error {
		allowance, err := s.stopFunding(ch, team.ID)
		if err != nil {
			return err
		}
		if err := identity.Archive(ch.Tx, team.ID, ch.Now); err != nil {
			return err
		}
		team.ArchivedAt = &ch.Now
		ended, err := subscription.EndAll(ch.Tx, team.ID, archivedNote, ch.Now)
		if err != nil {
			return err
		}
		disabled, err := switchSkills(ch, *team)
		if err != nil {
			return err
		}
		return announceStanding(ch, *team, " was archived. Its ledger and statements stay.", audit.Event{
			Action: "team.archive", Before: audit.Fields{"archived": false, "allowance": allowance.String()},
			After: audit.Fields{"archived": true, "allowance": money.Amount(0).String(), "ended_subscriptions": ended, "disabled_skills": disabled},
		})
	})
}

// Restore lets an archived team's agents call again, and enables the skills that Archive disabled.
// Subscriptions and the allowance were others' decisions, and have to be asked for anew.
func (s *Service) Restore(ctx context.Context, actor authz.Actor, slug string) (identity.Team, error) {
	return s.setArchived(ctx, actor, slug, false, func(ch *core.Change, team *identity.Team) error {
		if err := identity.Restore(ch.Tx, team.ID); err != nil {
			return err
		}
		team.ArchivedAt = nil
		enabled, err := switchSkills(ch, *team)
		if err != nil {
			return err
		}
		return announceStanding(ch, *team, " was restored, without its subscriptions or its allowance.", audit.Event{
			Action: "team.restore", Before: audit.Fields{"archived": true}, After: audit.Fields{"archived": false, "enabled_skills": enabled},
		})
	})
}

// setArchived holds the catalogue's lock, so that no publish or subscription slips past.
func (s *Service) setArchived(ctx context.Context, actor authz.Actor, slug string, archived bool, fn func(*core.Change, *identity.Team) error) (identity.Team, error) {
	team, err := s.TeamFor(ctx, actor, authz.ArchiveTeam, slug)
	if err != nil {
		return team, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		if team, err = identity.TeamByID(ch.Tx, team.ID); err != nil || archived == (team.ArchivedAt != nil) {
			return err
		}
		return fn(ch, &team)
	})
	return team, err
}

// stopFunding returns the allowance that it ended. What is unused of this month's still expires, if it would have.
func (s *Service) stopFunding(ch *core.Change, teamID int64) (money.Amount, error) {
	desk, err := ledger.Lock(ch.Tx, s.Clock, teamID)
	if err != nil {
		return 0, err
	}
	if err := ledger.WithdrawRequests(ch.Tx, teamID, archivedNote, ch.Now); err != nil {
		return 0, err
	}
	allowance, err := ledger.AllowanceOf(ch.Tx, teamID)
	if err != nil || allowance.Amount == 0 {
		return 0, err
	}
	return allowance.Amount, desk.SetAllowance(ledger.Allowance{TeamID: teamID, Expires: allowance.Expires}, ch.Actor.UserID)
}

// switchSkills disables an archived team's skills, or enables a restored team's, and names them.
// One that was disabled for another reason stays as it is.
func switchSkills(ch *core.Change, team identity.Team) (names []string, err error) {
	ties, err := query.TiesOf(ch.Tx, team.ID)
	if err != nil {
		return nil, err
	}
	disable := team.ArchivedAt != nil
	for _, skill := range ties.Skills {
		if skill.Disabled == disable || !disable && skill.DisabledReason != ArchivedReason {
			continue
		}
		if err := switchSkill(ch, skill.ID, disable); err != nil {
			return nil, err
		}
		names = append(names, skill.Name)
	}
	return names, nil
}

func switchSkill(ch *core.Change, id int64, disable bool) error {
	listing, err := catalog.FindByID(ch.Tx, id)
	if err != nil {
		return err
	}
	verb, reason := "enable", ""
	if disable {
		verb, reason = "disable", ArchivedReason
	}
	if err := listing.SetDisabled(ch.Tx, nil, disable, reason, ch.Now); err != nil {
		return err
	}
	subscribers, err := subscription.OpenTo(ch.Tx, id)
	if err != nil {
		return err
	}
	message := notify.Message{Kind: "skill." + verb, Title: strings.TrimSpace(listing.Name + " was " + verb + "d. " + reason), Link: "/skills/" + listing.Name}
	for _, sub := range subscribers {
		if err := ch.NotifyTeam(sub.TeamID, authz.ManageSubscriptions, message); err != nil {
			return err
		}
	}
	return marketplace.Follow(ch, listing)
}

// announceStanding audits the event, and tells the team's people and finance.
func announceStanding(ch *core.Change, team identity.Team, news string, event audit.Event) error {
	event.TeamID, event.Target = team.ID, team.Slug
	if err := ch.Audit(event); err != nil {
		return err
	}
	message := notify.Message{Kind: event.Action, Title: team.Name + news, Link: "/teams/" + team.Slug}
	if err := ch.NotifyTeam(team.ID, authz.ReadTeam, message); err != nil {
		return err
	}
	return ch.NotifyWhoMay(authz.ManageBudgets, message)
}
