package authz

import (
	"slices"

	"skillyard/internal/db"
)

// Approver is the roles for which a person may answer a workflow's approvals.
type Approver struct {
	// Everywhere is their organisation role and their own named roles.
	Everywhere []string
	// InTeam is, by team, their role there and the shipped roles below it.
	InTeam map[int64][]string
}

// AsApprover is empty for an agent: an approval is a person's.
func (a Actor) AsApprover() (approver Approver) {
	if a.UserID == 0 {
		return approver
	}
	approver.Everywhere, approver.InTeam = slices.Clone(a.Named), map[int64][]string{}
	if a.Role != "" {
		approver.Everywhere = append(approver.Everywhere, a.Role)
	}
	for _, seat := range a.Teams {
		approver.InTeam[seat.TeamID] = []string{seat.Role}
		if rank := slices.Index(TeamRoles, seat.Role); rank >= 0 {
			approver.InTeam[seat.TeamID] = TeamRoles[rank:]
		}
	}
	return approver
}

// Holds reports whether they answer for the role in a run of that team.
func (a Approver) Holds(role string, teamID int64) bool {
	return slices.Contains(a.Everywhere, role) || slices.Contains(a.InTeam[teamID], role)
}

// TeamRolesFrom is a role and, if it is a shipped role of teams, those above it.
func TeamRolesFrom(role string) []string {
	if rank := slices.Index(TeamRoles, role); rank >= 0 {
		return TeamRoles[:rank+1]
	}
	return []string{role}
}

// PeopleNamed lists the people who were themselves given a named role.
func PeopleNamed(tx db.Tx, role string) (userIDs []int64, err error) {
	err = tx.Model(&RoleGrant{}).Where("role = ? AND user_id IS NOT NULL", role).Pluck("user_id", &userIDs).Error
	return userIDs, err
}
