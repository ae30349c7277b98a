package health

import (
	"cmp"
	"slices"
	"time"

	"skillyard/internal/db"
)

// Spell is a stretch of errors or slow answers that a version is in now.
type Spell struct {
	VersionID int64
	Since     time.Time
	// Counts are those since then.
	Counts
	// Grade is how the version stands now, by the rule of a Pulse.
	Grade Grade
}

// Unwell reports whether the grade is degraded or failing.
func (g Grade) Unwell() bool { return g == Degraded || g == Failing }

const (
	// A healthy skill may fail this share of its calls. In the score, ten slow answers cost about as much as an error.
	allowedErrors = 0.05
	slowWeight    = 0.1
	// calmCalls are enough good calls to part one spell from an earlier one.
	calmCalls = 50
)

// ReadSpells finds a skill's spells, the one with the most errors first. It dates them to the minute within
// the last day, and to the hour for 30 days.
func ReadSpells(tx db.Tx, skillID int64, now time.Time) ([]Spell, error) {
	today := OneDay.Since(now)
	rows, err := scoreRows(tx.Table("measures").Where("skill_id = ?", skillID).
		Where("(grain = ? AND at >= ? AND at < ?) OR (grain = ? AND at >= ?)", Hour.Name, ThirtyDays.Since(now), today, Minute.Name, today))
	return spellsIn(rows[skillID], now), err
}

// spellsIn takes rows that do not overlap, oldest first.
func spellsIn(rows []Row, now time.Time) (spells []Spell) {
	byVersion := map[int64][]Row{}
	for _, row := range rows {
		byVersion[row.VersionID] = append(byVersion[row.VersionID], row)
	}
	skillUnwell := gradedCounts(rows, now).Grade().Unwell()
	for id, own := range byVersion {
		if graded := gradedCounts(own, now); graded.Grade().Unwell() && (skillUnwell || graded.Calls >= fewCalls) {
			spell := lastSpell(own)
			spell.VersionID, spell.Grade = id, graded.Grade()
			spells = append(spells, spell)
		}
	}
	slices.SortFunc(spells, func(a, b Spell) int {
		return cmp.Or(cmp.Compare(b.Errors, a.Errors), cmp.Compare(b.VersionID, a.VersionID))
	})
	return spells
}

func gradedCounts(rows []Row, now time.Time) (sum Counts) {
	for _, window := range []Window{FiveMinutes, OneDay} {
		sum = Counts{}
		for i, since := len(rows)-1, window.Since(now); i >= 0 && !rows[i].At.Before(since); i-- {
			sum.Add(rows[i].Counts)
		}
		if sum.Calls >= fewCalls {
			break
		}
	}
	return sum
}

// lastSpell walks back from now to where the harm, beyond what is allowed, is greatest.
func lastSpell(rows []Row) (spell Spell) {
	var sum Counts
	var harm, most float64
	for i := len(rows) - 1; i >= 0 && harm > most-calmCalls*allowedErrors; i-- {
		row := &rows[i]
		sum.Add(row.Counts)
		harm += float64(row.Errors) + slowWeight*float64(row.Slow) - allowedErrors*float64(row.Calls)
		if most == 0 {
			// Good calls since the last bad one do not hide it.
			harm = max(harm, 0)
		}
		if harm > most {
			most, spell.Since, spell.Counts = harm, row.At, sum
		}
	}
	if most == 0 {
		// Errors and slow answers can together cost the grade while no one row shows it.
		return Spell{Since: rows[0].At, Counts: sum}
	}
	return spell
}
