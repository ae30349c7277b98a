package subscription

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxReason = 1000

var open = []Status{Active, Pending}

// Create stores a new subscription. A team has at most one open to a skill, and one to a category.
func Create(tx db.Tx, s *Subscription, now time.Time) (err error) {
	if s.Reason, err = text.Optional("reason", s.Reason, maxReason); err != nil {
		return err
	}
	s.CreatedAt, s.UpdatedAt = now, now
	if err = tx.Create(s).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "This team already has that subscription. Change its range or ceiling among the team's subscriptions.")
	}
	return err
}

// Save stores all that can change. Writers take turns by the catalogue's lock.
func (s *Subscription) Save(tx db.Tx) error {
	return tx.Select("*").Omit("id", "team_id", "skill_id", "category", "parent_id", "created_at").Updates(s).Error
}

// FindOpen returns a team's open subscription to a skill, or NOT_FOUND.
func FindOpen(tx db.Tx, teamID, skillID int64) (s Subscription, err error) {
	err = tx.Take(&s, "team_id = ? AND skill_id = ? AND status IN ?", teamID, skillID, open).Error
	return s, db.OrNotFound(err, "This team has no subscription to that skill.")
}

// OpenByID reads an open subscription.
func OpenByID(tx db.Tx, id int64) (s Subscription, err error) {
	if err = tx.Take(&s, "id = ? AND status IN ?", id, open).Error; db.IsMissing(err) {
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

// ActiveTeams lists the teams that have an active subscription to a skill.
func ActiveTeams(tx db.Tx, skillID int64) (ids []int64, err error) {
	err = tx.Model(&Subscription{}).Where("skill_id = ? AND status = ?", skillID, Active).Pluck("team_id", &ids).Error
	return ids, err
}

// ToCategory lists the active subscriptions to a category.
func ToCategory(tx db.Tx, category string) (all []Subscription, err error) {
	err = tx.Order("id").Find(&all, "skill_id IS NULL AND status = ? AND category = ?", Active, CategoryKey(category)).Error
	return all, err
}

// CategoriesOf names, in order, the categories that a team subscribes to.
func CategoriesOf(tx db.Tx, teamID int64) (names []string, err error) {
	err = tx.Model(&Subscription{}).Where("team_id = ? AND skill_id IS NULL AND status = ?", teamID, Active).Order("category").Pluck("category", &names).Error
	return names, err
}

// TakenInBy lists the open subscriptions that one to a category has made.
func TakenInBy(tx db.Tx, parentID int64) (all []Subscription, err error) {
	err = tx.Order("id").Find(&all, "parent_id = ? AND status IN ?", parentID, open).Error
	return all, err
}

// Move changes an open subscription's status. The note says why, for the subscriber.
func (s *Subscription) Move(tx db.Tx, to Status, note string, now time.Time) (err error) {
	if s.Note, err = text.Optional("reason", note, maxReason); err != nil {
		return err
	}
	s.Status, s.UpdatedAt = to, now
	return s.Save(tx)
}

// Decide is Move for the answer of the skill's team: Active, Declined or Revoked.
func (s *Subscription) Decide(tx db.Tx, to Status, note string, now time.Time) error {
	if to == Active && s.Approved {
		return fault.New(fault.Conflict, "That request has already been approved.")
	}
	if to == Declined && s.Status != Pending {
		return fault.New(fault.Conflict, "That subscription is already active. Revoke it instead.")
	}
	s.Approved = to == Active
	return s.Move(tx, to, note, now)
}

// EndAll ends a team's open subscriptions, and counts them.
func EndAll(tx db.Tx, teamID int64, note string, now time.Time) (int64, error) {
	ended := tx.Exec("UPDATE subscriptions SET status = ?, note = ?, updated_at = ? WHERE team_id = ? AND status IN ?", Ended, note, now, teamID, open)
	return ended.RowsAffected, ended.Error
}
