package core

import (
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// MaySee is the one rule for whether a skill exists as far as the actor can tell.
func (c *Core) MaySee(actor authz.Actor, listing *catalog.Listing) bool {
	if listing.Public() && !listing.Limited() {
		return true
	}
	return Visible(c.Policy.Scope(actor, authz.ReadUnlisted), listing.TeamID, listing.Public(), listing.Audience)
}

// Visible is the rule behind MaySee, for many skills at a time. reader is the scope in which the
// reader may read unlisted skills: their own teams, or all for those who oversee the catalogue.
func Visible(reader authz.Scope, ownerTeamID int64, listed bool, audience catalog.Audience) bool {
	return listed && audience.Includes(reader.TeamIDs...) || reader.Has(ownerTeamID)
}

// FindSkill reads a skill as the actor may see it: NOT_FOUND if it is hidden, and without another team's draft.
func (c *Core) FindSkill(tx db.Tx, actor authz.Actor, name string) (*catalog.Listing, error) {
	listing, err := catalog.Find(tx, name)
	if err != nil {
		return nil, err
	}
	if !c.MaySee(actor, listing) {
		return nil, catalog.NotFound(name)
	}
	if !c.Policy.Allows(actor, authz.ReadUnlisted, authz.Team(listing.TeamID)) {
		listing.Draft = nil
	}
	return listing, nil
}

// SkillFor finds a skill on which the actor may take the action.
func (c *Core) SkillFor(tx db.Tx, actor authz.Actor, action authz.Action, name string) (*catalog.Listing, error) {
	listing, err := c.FindSkill(tx, actor, name)
	if err != nil {
		return nil, err
	}
	return listing, c.Authorize(actor, action, authz.Team(listing.TeamID))
}

// VersionOf finds a version by its number or "draft". "" is the current one.
func VersionOf(listing *catalog.Listing, number string) (*catalog.Version, error) {
	if number == "" {
		return listing.Current(), nil
	}
	if version := listing.Version(number); version != nil {
		return version, nil
	}
	return nil, fault.New(fault.NotFound, "%s has no version %q.", listing.Name, text.Clip(number, 100))
}
