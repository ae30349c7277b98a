package alert

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// soon is how close to the last of its kind an alert counts as having recurred.
const soon = time.Hour

// Fire opens an alert, and reports false if its skill already has an open one of that kind.
// A mute that is still running passes on to it.
func Fire(tx db.Tx, a *Alert) (bool, error) {
	last, err := Latest(tx, a.SkillID, a.Kind)
	if err != nil {
		return false, err
	}
	if last.Muted(a.FiredAt) {
		a.MutedUntil = last.MutedUntil
	}
	a.SeenAt, a.Recurred = a.FiredAt, last.ResolvedAt != nil && a.FiredAt.Sub(*last.ResolvedAt) < soon
	result := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(a)
	return result.RowsAffected == 1, result.Error
}

// Resolve ends a skill's open alert of a kind and returns it, or nil if there is none.
func Resolve(tx db.Tx, skillID int64, kind Kind, now time.Time) (*Alert, error) {
	var a Alert
	result := tx.Model(&a).Clauses(clause.Returning{}).
		Where("skill_id = ? AND kind = ? AND resolved_at IS NULL", skillID, kind).Update("resolved_at", now)
	if result.RowsAffected == 0 {
		return nil, result.Error
	}
	return &a, result.Error
}

// Open lists some skills' open alerts, oldest first.
func Open(tx db.Tx, skillIDs ...int64) (alerts []Alert, err error) {
	err = tx.Where("skill_id IN ? AND resolved_at IS NULL", skillIDs).Order("id").Find(&alerts).Error
	return alerts, err
}

// Latest reads a skill's last alert of a kind, open or not. It is zero if there has been none.
func Latest(tx db.Tx, skillID int64, kind Kind) (a Alert, err error) {
	err = tx.Where("skill_id = ? AND kind = ?", skillID, kind).Order("id DESC").Limit(1).Find(&a).Error
	return a, err
}

// Lock comes first in a transaction that will read a skill's alerts and then save them.
func Lock(tx db.Tx, skillID int64) error {
	return tx.Exec("SELECT FROM alerts WHERE skill_id = ? AND resolved_at IS NULL ORDER BY id FOR UPDATE", skillID).Error
}

// Find reads one of a skill's alerts.
func Find(tx db.Tx, skillID, id int64) (a Alert, err error) {
	err = tx.Take(&a, "skill_id = ? AND id = ?", skillID, id).Error
	return a, db.OrNotFound(err, "That alert does not exist.")
}

// Save stores a changed alert.
func Save(tx db.Tx, a *Alert) error { return tx.Save(a).Error }

// MarkSeen notes that these alerts' causes are still there.
func MarkSeen(tx db.Tx, now time.Time, ids ...int64) error {
	if len(ids) == 0 {
		return nil
	}
	return tx.Model(&Alert{}).Where("id IN ?", ids).Update("seen_at", now).Error
}

// Mute silences a skill's alerts of one kind, the next ones included. A nil time ends the silence.
func Mute(tx db.Tx, a *Alert, until *time.Time) error {
	a.MutedUntil = until
	return tx.Model(&Alert{}).Where("skill_id = ? AND kind = ? AND id >= ?", a.SkillID, a.Kind, a.ID).Update("muted_until", until).Error
}

// StopDegrading gives a skill all of its calls again.
func StopDegrading(tx db.Tx, skillID int64) error {
	return tx.Model(&Alert{}).Where("skill_id = ? AND degraded AND resolved_at IS NULL", skillID).Update("degraded", false).Error
}

// DegradedVersions maps each skill that has a degraded version to that version.
func DegradedVersions(tx db.Tx) (map[int64]int64, error) {
	var alerts []Alert
	err := tx.Select("skill_id, version_id").Find(&alerts, "degraded AND resolved_at IS NULL").Error
	versions := make(map[int64]int64, len(alerts))
	for _, a := range alerts {
		versions[a.SkillID] = a.VersionID
	}
	return versions, err
}
