package catalog

import (
	"time"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

// Curation is where a skill's first listing stands with the curators.
type Curation string

// A skill is Approved from the start unless reviews are required.
const (
	Approved Curation = "approved"
	InReview Curation = "in_review"
	Rejected Curation = "rejected"
)

const maxNote = 2000

// StatusOf is the status to show for a version: its own, unless its skill has yet to pass a review.
func StatusOf(curation Curation, status Status) Status {
	if curation != Approved && status != Draft {
		return Status(curation)
	}
	return status
}

// Listed reports whether a skill whose current version shows this status is in everyone's catalogue.
func (s Status) Listed() bool { return s == Active || s == Deprecated }

// Settings is the catalogue's rules that an administrator chooses.
type Settings struct {
	// RequireReview holds each new skill back until a curator approves it.
	RequireReview bool
}

// ReadSettings reads the settings.
func ReadSettings(tx db.Tx) (s Settings, err error) {
	err = tx.Raw("SELECT require_review FROM catalog_settings").Scan(&s).Error
	return s, err
}

// SaveSettings replaces the settings.
func SaveSettings(tx db.Tx, s Settings) error {
	return tx.Exec("UPDATE catalog_settings SET require_review = ?", s.RequireReview).Error
}

// askForCuration runs before a version is added. A rejected skill goes back to the curators.
func (l *Listing) askForCuration(tx db.Tx) error {
	if l.Curation == Rejected {
		l.Curation = InReview
	}
	if len(l.Versions) > 0 {
		return nil
	}
	settings, err := ReadSettings(tx)
	if settings.RequireReview {
		l.Curation = InReview
	}
	return err
}

// Curate approves or rejects a listing. version is the one that the curator read.
func (l *Listing) Curate(tx db.Tx, verdict Curation, version, note string, now time.Time) (err error) {
	switch {
	case l.Curation == Approved:
		return fault.New(fault.Conflict, "%s is not waiting for a review.", l.Name)
	case version != l.Current().Version:
		return fault.New(fault.Conflict, "%s is now at version %s. Read that one first.", l.Name, l.Current().Version).At("version")
	case verdict == Rejected:
		l.CurationNote, err = text.Required("note", note, maxNote)
	default:
		l.CurationNote, err = text.Optional("note", note, maxNote)
	}
	if err != nil {
		return err
	}
	l.Curation = verdict
	return l.save(tx, now)
}
