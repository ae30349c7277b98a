package subscription

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxReason = 1000

var open = []Status{Active, Pending}

// Create stores a new subscription. A team has at most one open subscription to a skill.
func Create(tx db.Tx, s *Subscription) (err error) {
	if s.Reason, err = text.Optional("reason", s.Reason, maxReason); err != nil {
		return err
	}
	s.UpdatedAt = s.CreatedAt
	if err = tx.Create(s).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "This team already has a subscription to that skill. Cancel it first to change its range.")
	}
	return err
}

// FindOpen returns a team's open subscription to a skill, or NOT_FOUND.
func FindOpen(tx db.Tx, teamID, skillID int64) (s Subscription, err error) {
	err = tx.Take(&s, "team_id = ? AND skill_id = ? AND status IN ?", teamID, skillID, open).Error
	return s, db.OrNotFound(err, "This team has no subscription to that skill.")
}

// LockOpen reads an open subscription that is about to change.
func LockOpen(tx db.Tx, id int64) (s Subscription, err error) {
	err = tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Take(&s, "id = ? AND status IN ?", id, open).Error
	if db.IsMissing(err) {
		return s, NotFound(id)
	}
	return s, err
}

// NotFound is also the answer for another team's subscription.
func NotFound(id int64) error {
	return fault.New(fault.NotFound, "There is no open subscription %d here.", id)
}

// OpenTo lists the open subscriptions to a skill.
func OpenTo(tx db.Tx, skillID int64) (all []Subscription, err error) {
	err = tx.Order("id").Find(&all, "skill_id = ? AND status IN ?", skillID, open).Error
	return all, err
}

// Move changes an open subscription's status.
func (s *Subscription) Move(tx db.Tx, to Status, now time.Time) error {
	if to == Active && s.Approved || to == Declined && s.Status != Pending {
		return fault.New(fault.Conflict, "That request has already been approved.")
	}
	s.Status, s.Approved, s.UpdatedAt = to, to == Active, now
	return tx.Select("status", "approved", "updated_at").Updates(s).Error
}
