package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// Waiver is a curator's leave for one team's skill to run commands or evaluate strings.
// It goes by name, since a skill that was refused does not exist yet.
type Waiver struct {
	ID        int64
	TeamID    int64
	Skill     string
	NameKey   string
	Reason    string
	GrantedBy string
	CreatedAt time.Time
}

// CreateWaiver checks and stores a waiver.
func CreateWaiver(tx db.Tx, w *Waiver) (err error) {
	if !manifest.ValidName(w.Skill) {
		return fault.Field("skill", "A skill's name is 1 to 64 letters, digits, _, - and dots.")
	}
	if w.Reason, err = text.Required("reason", w.Reason, maxNote); err != nil {
		return err
	}
	w.NameKey = manifest.NameKey(w.Skill)
	if err = tx.Create(w).Error; db.IsDuplicate(err) {
		return fault.New(fault.Conflict, "That team already has a waiver for %s.", w.Skill).At("skill")
	}
	return err
}

// WaiverFor returns a team's waiver for a skill. Its ID is zero if there is none.
func WaiverFor(tx db.Tx, teamID int64, name string) (w Waiver, err error) {
	err = tx.Find(&w, "team_id = ? AND name_key = ?", teamID, manifest.NameKey(name)).Error
	return w, err
}

// DeleteWaiver ends a waiver and returns it. Versions published under it stay.
func DeleteWaiver(tx db.Tx, id int64) (w Waiver, err error) {
	if err := tx.Take(&w, "id = ?", id).Error; err != nil {
		return w, db.OrNotFound(err, "There is no waiver %d.", id)
	}
	return w, tx.Delete(&w).Error
}
