package core

import (
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

// MembersWhoMay returns the people of a team whose role there, shipped or custom, allows all of the actions.
func (c *Core) MembersWhoMay(tx db.Tx, teamID int64, actions ...authz.Action) ([]int64, error) {
	roles, err := c.Policy.RoleNames(tx, authz.ForTeams, actions...)
	if err != nil {
		return nil, err
	}
	return identity.MembersWithRole(tx, teamID, roles...)
}

// PeopleWhoMay returns the people whose organisation role allows the action. Administrators, who may do everything, are left out.
func (c *Core) PeopleWhoMay(tx db.Tx, action authz.Action) ([]int64, error) {
	roles, err := c.Policy.RoleNames(tx, authz.ForOrg, action)
	if err != nil {
		return nil, err
	}
	return identity.UsersWithRole(tx, slices.DeleteFunc(roles, func(role string) bool { return role == authz.Admin })...)
}

// MembersWhoMay is Core.MembersWhoMay within the change.
func (ch *Change) MembersWhoMay(teamID int64, actions ...authz.Action) ([]int64, error) {
	return ch.core.MembersWhoMay(ch.Tx, teamID, actions...)
}

// PeopleWhoMay is Core.PeopleWhoMay within the change.
func (ch *Change) PeopleWhoMay(action authz.Action) ([]int64, error) {
	return ch.core.PeopleWhoMay(ch.Tx, action)
}
