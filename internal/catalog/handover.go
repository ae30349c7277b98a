package catalog

import (
	"time"

	"skillyard/internal/db"
)

// HandOver gives the skill to a person in a team, and closes any offer.
func (l *Listing) HandOver(tx db.Tx, teamID, ownerID int64, now time.Time) error {
	l.TeamID, l.OwnerID, l.OfferedTeamID = teamID, ownerID, nil
	return l.save(tx, now)
}

// Offer lets another team accept the skill. nil closes the offer.
func (l *Listing) Offer(tx db.Tx, teamID *int64, now time.Time) error {
	l.OfferedTeamID = teamID
	return l.save(tx, now)
}
