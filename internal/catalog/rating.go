package catalog

import "skillyard/internal/db"

// SetRating stores the totals of a skill's reviews. It takes Lock to be held. The revision rises, so
// that replicas see them, but the skill does not count as updated.
func SetRating(tx db.Tx, skillID int64, count, sum int) error {
	return tx.Exec("UPDATE skills SET rating_count = ?, rating_sum = ?, revision = nextval('catalog_revision') WHERE id = ?", count, sum, skillID).Error
}
