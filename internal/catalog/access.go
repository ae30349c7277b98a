package catalog

import (
	"slices"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Visibility is which other teams may know of a skill.
type Visibility string

// A skill starts visible to all.
const (
	ToAll     Visibility = "all"
	ToTeams   Visibility = "teams"
	ToOwnTeam Visibility = "own"
)

// Audience is who sees a listed skill, besides its own team.
type Audience struct {
	Visibility Visibility `gorm:"default:all"`
	// VisibleTo is the ids of the listed teams. It is empty unless Visibility is ToTeams.
	VisibleTo []int64 `gorm:"serializer:json"`
}

// Limited reports whether some teams are left out.
func (a Audience) Limited() bool { return a.Visibility == ToTeams || a.Visibility == ToOwnTeam }

// Includes reports whether someone in these teams is in the audience.
func (a Audience) Includes(teamIDs ...int64) bool {
	return !a.Limited() || slices.ContainsFunc(teamIDs, func(id int64) bool { return slices.Contains(a.VisibleTo, id) })
}

// SeenBy reports whether a team may know of the skill.
func (l *Listing) SeenBy(teamID int64) bool {
	return l.TeamID == teamID || l.Public() && l.Includes(teamID)
}

// SetAccess says who sees the skill, and whether its team approves each subscriber.
// What would show it to others goes: an offer to a team left out, and its naming as a successor.
func (l *Listing) SetAccess(tx db.Tx, audience Audience, approve bool, now time.Time) error {
	switch {
	case audience.Visibility != ToAll && !audience.Limited():
		return fault.Field("visibility", "The visibility is all, teams or own.")
	case audience.Visibility == ToTeams && len(audience.VisibleTo) == 0:
		return fault.Field("teams", "List at least one other team, or make the skill visible to its own team only.")
	case audience.Visibility != ToTeams && len(audience.VisibleTo) > 0:
		return fault.Field("teams", `Teams are listed only with the visibility "teams".`)
	}
	l.Audience, l.ApproveSubscribers = audience, approve
	if l.OfferedTeamID != nil && !l.Includes(*l.OfferedTeamID) {
		l.OfferedTeamID = nil
	}
	if l.Limited() {
		if err := tx.Model(&Version{}).Where("successor = ? AND skill_id <> ?", l.Name, l.ID).Update("successor", "").Error; err != nil {
			return err
		}
	}
	return l.save(tx, now)
}
