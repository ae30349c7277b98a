package identity

import (
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
)

// previewLife is how long a preview waits to be applied.
const previewLife = 24 * time.Hour

// PeopleImport is an uploaded file's plan, and whether it has been carried out.
type PeopleImport struct {
	ID        int64
	FileName  string
	Plan      ImportPlan `gorm:"serializer:json"`
	CreatedAt time.Time
	AppliedAt *time.Time
}

// ImportPlan is what an import will do. It is stored as JSON, so its field names are a stored format.
type ImportPlan struct {
	People []PlannedPerson
	// Ignored names the parts of the file that were not read.
	Ignored []string
}

// PlannedPerson is what will happen to one person. Row is the first that names them.
type PlannedPerson struct {
	Row              int
	Email            string
	New              bool
	NameBefore, Name string
	RoleBefore, Role string
	Seats            []PlannedSeat
}

// PlannedSeat is a person's role in a team, where "" is being out of it.
type PlannedSeat struct {
	Row           int
	TeamID        int64
	Slug, Name    string
	Before, After string
}

// Changes reports whether anything happens to the person.
func (p PlannedPerson) Changes() bool {
	changes := p.New || p.Name != p.NameBefore || p.Role != p.RoleBefore
	for _, seat := range p.Seats {
		changes = changes || seat.Before != seat.After
	}
	return changes
}

// ChangesFirst lists the people who change before those who do not.
func (p ImportPlan) ChangesFirst() []PlannedPerson {
	var changing, staying []PlannedPerson
	for _, person := range p.People {
		if person.Changes() {
			changing = append(changing, person)
		} else {
			staying = append(staying, person)
		}
	}
	return append(changing, staying...)
}

// Count gives the number of people who are made, and of those others who change.
func (p ImportPlan) Count() (made, changed int) {
	for _, person := range p.People {
		if person.New {
			made++
		} else if person.Changes() {
			changed++
		}
	}
	return made, changed
}

// SaveImport stores a preview, and drops those that were never applied and are too old.
func SaveImport(tx db.Tx, i *PeopleImport) error {
	if err := tx.Delete(&PeopleImport{}, "applied_at IS NULL AND created_at < ?", i.CreatedAt.Add(-previewLife)).Error; err != nil {
		return err
	}
	return tx.Create(i).Error
}

const liveImport = "(applied_at IS NOT NULL OR created_at >= ?)"

// ImportByID finds an import that was applied, or a preview that still can be. In a transaction it also locks it.
func ImportByID(tx db.Tx, id int64, now time.Time) (i PeopleImport, err error) {
	err = tx.Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Take(&i, "id = ? AND "+liveImport, id, now.Add(-previewLife)).Error
	return i, db.OrNotFound(err, "There is no import %d. A preview lasts a day; upload the file again.", id)
}

// LatestImports lists at most limit, newest first.
func LatestImports(tx db.Tx, limit int, now time.Time) (all []PeopleImport, err error) {
	err = tx.Order("id DESC").Limit(limit).Find(&all, liveImport, now.Add(-previewLife)).Error
	return all, err
}

// MarkApplied notes that the import was carried out.
func (i *PeopleImport) MarkApplied(tx db.Tx, now time.Time) error {
	i.AppliedAt = &now
	return tx.Model(&PeopleImport{ID: i.ID}).Update("applied_at", now).Error
}
