package catalog

import (
	"encoding/json"

	"skillyard/internal/db"
)

// Badge is an honour that a skill holds for a month. The values are stored, and part of the API.
type Badge string

// The badges.
const (
	Steadiest Badge = "steadiest"
	Easiest   Badge = "easiest_to_integrate"
)

// SetBadges gives these skills their badges, and takes away all others. It takes Lock to be held.
// Revisions rise, so that replicas see the change, but no skill counts as updated.
func SetBadges(tx db.Tx, bySkill map[int64][]Badge) error {
	encoded, err := json.Marshal(bySkill)
	if err != nil {
		return err
	}
	return tx.Exec(`
		UPDATE skills SET badges = coalesce(won -> id::text, '[]'), revision = nextval('catalog_revision')
		FROM CAST(? AS jsonb) won WHERE badges <> coalesce(won -> id::text, '[]')`, string(encoded)).Error
}

// AnyBadges reports whether any skill holds a badge.
func AnyBadges(tx db.Tx) (held bool, err error) {
	err = tx.Raw("SELECT EXISTS (SELECT FROM skills WHERE badges <> '[]')").Scan(&held).Error
	return held, err
}
