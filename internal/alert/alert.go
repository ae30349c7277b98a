// Package alert keeps what is wrong with skills: each alert fires once, and is open until it resolves.
package alert

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// Level is how grave an alert is.
type Level string

// The levels, mildest first.
const (
	Yellow Level = "yellow"
	Orange Level = "orange"
	Red    Level = "red"
)

// Kind names a cause. A skill has at most one open alert of each. The values are stored.
type Kind string

// Alert is one spell of trouble.
type Alert struct {
	ID      int64
	SkillID int64
	Kind    Kind
	Level   Level
	// Summary says what is wrong, in a sentence that names the skill.
	Summary        string
	FiredAt        time.Time
	AcknowledgedAt *time.Time
	AcknowledgedBy string
	ResolvedAt     *time.Time
}

// Fire opens an alert, and reports false if its skill already has an open one of that kind.
func Fire(tx db.Tx, a *Alert) (bool, error) {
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
