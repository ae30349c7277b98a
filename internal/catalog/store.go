package catalog

import (
	"maps"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
	"gorm.io/gorm"

	"skillyard/internal/bundle"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

// Find reads a skill by name, whatever its case and marks.
func Find(tx db.Tx, name string) (*Listing, error) {
	name = text.Clip(name, 100)
	listing := &Listing{}
	if err := tx.Take(&listing.Skill, "name_key = ?", manifest.NameKey(name)).Error; err != nil {
		if db.IsMissing(err) {
			return nil, NotFound(name)
		}
		return nil, err
	}
	return listing, listing.loadVersions(tx)
}

// FindAll reads, by name key, those of the skills that exist.
func FindAll(tx db.Tx, nameKeys []string) (map[string]*Listing, error) {
	if len(nameKeys) == 0 {
		return nil, nil
	}
	var skills []Skill
	if err := tx.Find(&skills, "name_key IN ?", nameKeys).Error; err != nil {
		return nil, err
	}
	byKey, byID := map[string]*Listing{}, map[int64]*Listing{}
	for _, skill := range skills {
		listing := &Listing{Skill: skill}
		byKey[manifest.NameKey(skill.Name)], byID[skill.ID] = listing, listing
	}
	var versions []*Version
	if err := findVersions(tx, &versions, slices.Collect(maps.Keys(byID))...); err != nil {
		return nil, err
	}
	for _, v := range versions {
		byID[v.SkillID].Versions = append(byID[v.SkillID].Versions, v)
	}
	for _, listing := range byID {
		if err := listing.arrange(); err != nil {
			return nil, err
		}
	}
	return byKey, nil
}

// NotFound is also the answer for a skill that the reader may not see.
func NotFound(name string) *fault.Error {
	return fault.New(fault.NotFound, "There is no skill %q.", text.Clip(name, 100))
}

// FindByID reads a skill.
func FindByID(tx db.Tx, id int64) (*Listing, error) {
	listing := &Listing{}
	if err := tx.Take(&listing.Skill, id).Error; err != nil {
		return nil, db.OrNotFound(err, "That skill does not exist.")
	}
	return listing, listing.loadVersions(tx)
}

// Lock comes first in a transaction that will change the catalogue. Such transactions take turns,
// so that revisions rise in the order of their commits.
func Lock(tx db.Tx) error { return tx.Lock("catalog") }

// NotesOf reads a version's README and findings.
func NotesOf(tx db.Tx, versionID int64) (notes Notes, err error) {
	err = tx.Table(Version{}.TableName()).Select("readme, findings, load_test").Where("id = ?", versionID).Take(&notes).Error
	return notes, err
}

// SaveLoadTest replaces a version's load test.
func SaveLoadTest(tx db.Tx, versionID int64, test LoadTest) error {
	return tx.Table(Version{}.TableName()).Select("load_test").Where("id = ?", versionID).Updates(&Notes{LoadTest: &test}).Error
}

// Archive reads a bundle as a zip.
func Archive(tx db.Tx, digest string) (archive []byte, err error) {
	err = tx.Raw("SELECT archive FROM bundles WHERE digest = ?", digest).Row().Scan(&archive)
	return archive, err
}

// Files reads a bundle.
func Files(tx db.Tx, digest string) (bundle.Files, error) {
	archive, err := Archive(tx, digest)
	if err != nil {
		return nil, err
	}
	return bundle.Unzip(archive)
}

func (l *Listing) loadVersions(tx db.Tx) error {
	if err := findVersions(tx, &l.Versions, l.ID); err != nil {
		return err
	}
	return l.arrange()
}

func findVersions(tx db.Tx, into *[]*Version, skillIDs ...int64) error {
	// QueryFields names the columns, which leaves the notes behind.
	return tx.Session(&gorm.Session{QueryFields: true}).Find(into, "skill_id IN ? AND status <> ?", skillIDs, discarded).Error
}

// arrange takes the versions as they were read.
func (l *Listing) arrange() error {
	if i := slices.IndexFunc(l.Versions, func(v *Version) bool { return v.Status == Draft }); i >= 0 {
		l.Draft = l.Versions[i]
		l.Draft.number, l.Versions = draftNumber, slices.Delete(l.Versions, i, i+1)
	}
	l.applyOverrides()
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
		if err := tx.Select("status", "disabled", "rollout", "canary_percent", "promotion", "released_at", "retires_at", "successor", "sunset", "sunset_days", "shadow").Updates(v).Error; err != nil {
			return err
		}
	}
	l.CurrentVersionID, l.Category, l.UpdatedAt = nil, "", now
	if current := l.Current(); current != nil {
		l.CurrentVersionID, l.Category = &current.ID, current.Manifest.Category
	}
	if l.ListedAt == nil && l.Public() {
		l.ListedAt = &now
	}
	if err := tx.Raw("SELECT nextval('catalog_revision')").Scan(&l.Revision).Error; err != nil {
		return err
	}
	return tx.Save(&l.Skill).Error
}
