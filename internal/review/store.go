package review

import (
	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// By returns a person's review of a skill. Its ID is zero if they have not written one.
func By(tx db.Tx, skillID, userID int64) (r Review, err error) {
	err = tx.Limit(1).Find(&r, "skill_id = ? AND user_id = ?", skillID, userID).Error
	r.SkillID, r.UserID = skillID, userID
	return r, err
}

// Find returns one of a skill's reviews.
func Find(tx db.Tx, skillID, id int64) (r Review, err error) {
	if err = tx.Take(&r, "id = ? AND skill_id = ?", id, skillID).Error; db.IsMissing(err) {
		return r, NotFound(id)
	}
	return r, err
}

// NotFound is also the answer for a review that is hidden from the reader.
func NotFound(id int64) error { return fault.New(fault.NotFound, "This skill has no review %d.", id) }

// Save stores a new or changed review.
func (r *Review) Save(tx db.Tx) error { return tx.Save(r).Error }

// Delete removes a review with its answer. A hidden one stays, or writing it anew would undo the curator's decision.
func (r *Review) Delete(tx db.Tx) error {
	if r.Hidden() {
		return fault.New(fault.Conflict, "A curator has hidden this review, so it cannot be deleted. You can still edit it.")
	}
	return tx.Delete(r).Error
}

// SpreadOf counts a skill's reviews by their stars.
func SpreadOf(tx db.Tx, skillID int64) (spread Spread, err error) {
	var rows []struct{ Stars, Count int }
	err = tx.Raw("SELECT stars, count(*) FROM reviews WHERE skill_id = ? AND hidden_reason = '' GROUP BY stars", skillID).Scan(&rows).Error
	for _, row := range rows {
		spread[row.Stars-1] = row.Count
	}
	return spread, err
}
