package marketplace

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
)

// Skill is all that a skill's page shows.
type Skill struct {
	*catalog.Listing
	// Shown is the version that was asked for, or the current one. Notes are its notes.
	Shown *catalog.Version
	catalog.Notes
	// Score is for everyone; the findings behind it quote the code, and are for those who may read that.
	Score int
	Team  identity.Team
	// OfferedTo is zero unless a handover is open.
	OfferedTo   identity.Team
	OwnerName   string
	OwnerEmail  string
	Subscribers int
	// Subscriptions are the open ones of the reader's teams.
	Subscriptions []query.Subscription
}

// Card is the shown version in brief.
func (s Skill) Card() Card {
	card := cardOf(query.CurrentSkill{ID: s.ID, TeamID: s.TeamID, Team: s.Team.Slug, TeamName: s.Team.Name, Manifest: s.Shown.Manifest, Status: s.Shown.Status, Curation: s.Curation, Audience: s.Audience, Disabled: s.Disabled, UpdatedAt: s.UpdatedAt})
	card.Subscribers, card.Rating, card.Badges = s.Subscribers, RatingOf(s.RatingCount, s.RatingSum), s.Badges
	return *card
}

// Skill reads a skill at one version, or at its current one if version is "".
func (s *Service) Skill(ctx context.Context, actor authz.Actor, name, version string) (skill Skill, err error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return skill, err
	}
	tx := s.DB.Read(ctx)
	if skill.Listing, err = s.FindSkill(tx, actor, name); fault.Is(err, fault.NotFound) {
		return skill, s.NotFound(ctx, actor, name)
	} else if err != nil {
		return skill, err
	}
	if skill.Shown, err = core.VersionOf(skill.Listing, version); err != nil {
		return skill, err
	}
	if skill.Notes, err = catalog.NotesOf(tx, skill.Shown.ID); err != nil {
		return skill, err
	}
	if skill.Score = skill.Findings.Score(); !s.Policy.Allows(actor, authz.ReadSource, authz.Team(skill.TeamID)) {
		skill.Findings = nil
	}
	if skill.Team, err = identity.TeamByID(tx, skill.TeamID); err != nil {
		return skill, err
	}
	if skill.OfferedTeamID != nil {
		if skill.OfferedTo, err = identity.TeamByID(tx, *skill.OfferedTeamID); err != nil {
			return skill, err
		}
	}
	owner, err := identity.UserByID(tx, skill.OwnerID)
	if err != nil {
		return skill, err
	}
	counts, err := query.SubscriberCounts(tx, []int64{skill.ID})
	if err != nil {
		return skill, err
	}
	skill.OwnerName, skill.OwnerEmail, skill.Subscribers = owner.Name, owner.Email, counts[skill.ID]
	var own authz.Scope
	for _, seat := range actor.Teams {
		own.TeamIDs = append(own.TeamIDs, seat.TeamID)
	}
	filter := query.SubscriptionFilter{SkillID: skill.ID, Statuses: []subscription.Status{subscription.Active, subscription.Pending}}
	open, err := query.SubscriptionsOf(tx, own, filter, paging.Request{Limit: paging.MaxLimit}, s.Clock.Now())
	skill.Subscriptions = open.Items
	return skill, err
}
