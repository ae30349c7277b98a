package catalog

import (
	"cmp"
	"slices"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// OverrideChange records that someone set or removed an override. Before and After are empty for none.
type OverrideChange struct {
	ID            int64
	SkillID       int64
	At            time.Time
	ChangedBy     string
	Setting       string
	Before, After string
	Reason        string
}

// Declared is the manifest as it was published, without the skill's overrides.
func (v *Version) Declared() *manifest.Manifest { return cmp.Or(v.declared, v.Manifest) }

func (l *Listing) applyOverrides() {
	for _, v := range slices.Concat(l.Versions, []*Version{l.Draft}) {
		if v != nil {
			v.declared = v.Declared()
			v.Manifest = l.Overrides.Over(v.declared)
		}
	}
}

// SetOverrides replaces the skill's overrides, and returns what changed, which it records.
func (l *Listing) SetOverrides(tx db.Tx, after manifest.Overrides, by, reason string, now time.Time) (changes []OverrideChange, err error) {
	for _, name := range manifest.SettingNames() {
		if l.Overrides[name] != after[name] {
			changes = append(changes, OverrideChange{SkillID: l.ID, At: now, ChangedBy: by, Setting: name, Before: l.Overrides[name], After: after[name], Reason: reason})
		}
	}
	if changes == nil {
		return nil, nil
	}
	if err := tx.Create(&changes).Error; err != nil {
		return nil, err
	}
	l.Overrides = after
	l.applyOverrides()
	return changes, l.save(tx, now)
}

// OverrideChanges reads a skill's latest, newest first.
func OverrideChanges(tx db.Tx, skillID int64, limit int) (changes []OverrideChange, err error) {
	err = tx.Where("skill_id = ?", skillID).Order("id DESC").Limit(limit).Find(&changes).Error
	return changes, err
}
