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
	return listing.Public() || c.Policy.Allows(actor, authz.ReadUnlisted, authz.Team(listing.TeamID))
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
