package catalog

import (
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
	"gorm.io/gorm"

	"skillyard/internal/bundle"
	"skillyard/internal/db"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// Find reads a skill by name, whatever its case and marks.
func Find(tx db.Tx, name string) (*Listing, error) {
	name = text.Clip(name, 100)
	listing := &Listing{}
	if err := tx.Take(&listing.Skill, "name_key = ?", manifest.NameKey(name)).Error; err != nil {
		return nil, db.OrNotFound(err, "There is no skill %q.", name)
	}
	return listing, listing.loadVersions(tx)
}

// FindByID reads a skill.
func FindByID(tx db.Tx, id int64) (*Listing, error) {
	listing := &Listing{}
	if err := tx.Take(&listing.Skill, id).Error; err != nil {
		return nil, db.OrNotFound(err, "That skill does not exist.")
	}
	return listing, listing.loadVersions(tx)
}

// FindToChange is Find for a transaction that will change the catalogue. Such transactions take
// turns, so that revisions rise in the order of their commits.
func FindToChange(tx db.Tx, name string) (*Listing, error) {
	if err := tx.Lock("catalog"); err != nil {
		return nil, err
	}
	return Find(tx, name)
}

// NotesOf reads a version's README and findings.
func NotesOf(tx db.Tx, versionID int64) (notes Notes, err error) {
	err = tx.Table(Version{}.TableName()).Select("readme, findings").Where("id = ?", versionID).Take(&notes).Error
	return notes, err
}

// Files reads a bundle.
func Files(tx db.Tx, digest string) (bundle.Files, error) {
	var archive []byte
	if err := tx.Raw("SELECT archive FROM bundles WHERE digest = ?", digest).Row().Scan(&archive); err != nil {
		return nil, err
	}
	return bundle.Unzip(archive)
}

func (l *Listing) loadVersions(tx db.Tx) error {
	// QueryFields names the columns, which leaves the notes behind.
	if err := tx.Session(&gorm.Session{QueryFields: true}).Find(&l.Versions, "skill_id = ?", l.ID).Error; err != nil {
		return err
	}
	return l.sortVersions()
}

func (l *Listing) sortVersions() (err error) {
	for _, v := range l.Versions {
		if v.number, err = semver.StrictNewVersion(v.Version); err != nil {
			return err
		}
	}
	slices.SortFunc(l.Versions, func(a, b *Version) int { return b.number.Compare(a.number) })
	return nil
}

// save stores the state of the changed versions, and the skill's new revision.
func (l *Listing) save(tx db.Tx, now time.Time, changed ...*Version) error {
	for _, v := range changed {
		if err := tx.Select("status", "rollout", "canary_percent", "promotion", "released_at").Updates(v).Error; err != nil {
			return err
		}
	}
	l.CurrentVersionID, l.UpdatedAt = &l.Current().ID, now
	return tx.Exec("UPDATE skills SET current_version_id = ?, updated_at = ?, revision = nextval('catalog_revision') WHERE id = ?",
		l.CurrentVersionID, now, l.ID).Error
}
