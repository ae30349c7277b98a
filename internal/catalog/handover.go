package catalog

import (
	"slices"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// HandOver gives the skill to a person in a team, closes any offer and clears any flag. A draft does not go to
// another team with a published skill: that team has not seen it, and it would get their secrets.
func (l *Listing) HandOver(tx db.Tx, teamID, ownerID int64, now time.Time) error {
	if teamID != l.TeamID && l.Draft != nil && len(l.Versions) > 0 {
		return fault.New(fault.Conflict, "%s has a draft. Its team must publish or discard that before the skill can move.", l.Name)
	}
	l.TeamID, l.OwnerID, l.OfferedTeamID = teamID, ownerID, nil
	if err := l.clearFlags(tx); err != nil {
		return err
	}
	return l.save(tx, now)
}

// Offer lets another team accept the skill. nil closes the offer.
func (l *Listing) Offer(tx db.Tx, teamID *int64, now time.Time) error {
	l.OfferedTeamID = teamID
	return l.save(tx, now)
}

// Variables lists the settings and secrets that any version asks of the skill's team.
func (l *Listing) Variables() (names []string) {
	for _, v := range l.Versions {
		names = append(names, v.Manifest.EnvVars...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
