package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const maxDisabledReason = 300

// SetDisabled stops or resumes calls to one version or, if v is nil, to the whole skill.
func (l *Listing) SetDisabled(tx db.Tx, v *Version, disabled bool, reason string, now time.Time) (err error) {
	if reason, err = text.Optional("reason", reason, maxDisabledReason); err != nil {
		return err
	}
	if v == nil {
		l.Disabled, l.DisabledReason = disabled, reason
		return l.save(tx, now)
	}
	if v.Status == Draft {
		return fault.Field("version", "A draft cannot be disabled. Discard it instead.")
	}
	v.Disabled = disabled
	return l.save(tx, now, v)
}

// Terminate counts one more request to end the skill's running calls. Each replica acts on the count.
func (l *Listing) Terminate(tx db.Tx) error {
	l.Terminations++
	return tx.Model(&l.Skill).Update("terminations", l.Terminations).Error
}

// Terminations gives the id and the count of each skill whose calls have ever been ended.
func Terminations(tx db.Tx) (skills []Skill, err error) {
	err = tx.Select("id", "terminations").Find(&skills, "terminations > 0").Error
	return skills, err
}
