package health

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"skillyard/internal/db"
)

// Key names a row of measures.
type Key struct {
	Grain     string
	SkillID   int64
	At        time.Time
	VersionID int64
}

// Row is one version's measure for one minute, hour or day.
type Row struct {
	Key
	Measure
}

// Tally is measures by the minute that have not been stored yet.
type Tally map[Key]*Measure

// Observe counts a call in the minute in which it ended.
func (t Tally) Observe(skillID, versionID int64, ended time.Time, o Observation) {
	t.at(Key{Minute.Name, skillID, Minute.Start(ended), versionID}).Observe(o)
}

// Add merges other into t.
func (t Tally) Add(other Tally) {
	for key, measure := range other {
		t.at(key).Add(measure)
	}
}

func (t Tally) at(key Key) *Measure {
	if t[key] == nil {
		t[key] = &Measure{}
	}
	return t[key]
}

// rows rolls the minutes up. They come in a fixed order, so that replicas cannot deadlock.
func (t Tally) rows(now time.Time) (rows []Row) {
	all := Tally{}
	for key, measure := range t {
		for _, grain := range grains {
			if at := grain.Start(key.At); now.Sub(at) < grain.Kept {
				all.at(Key{grain.Name, key.SkillID, at, key.VersionID}).Add(measure)
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(all), func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Grain, b.Grain), cmp.Compare(a.SkillID, b.SkillID), a.At.Compare(b.At), cmp.Compare(a.VersionID, b.VersionID))
	}) {
		rows = append(rows, Row{key, *all[key]})
	}
	return rows
}

// Store adds the tally to what is stored, in one statement.
func (t Tally) Store(ctx context.Context, database *db.DB, now time.Time) error {
	rows := t.rows(now)
	if len(rows) == 0 {
		return nil
	}
	number := func(field func(*Row) int64) any { return db.Column(rows, field) }
	_, err := database.Pool.Exec(ctx, `
		INSERT INTO measures AS m (grain, skill_id, at, version_id, calls, errors, refusals, slow, violations, fallbacks,
			cache_hits, mistakes, result_bytes, latency, error_codes, refusal_codes, mistake_codes)
		SELECT * FROM unnest($1::text[], $2::bigint[], $3::timestamptz[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[],
			$8::bigint[], $9::bigint[], $10::bigint[], $11::bigint[], $12::bigint[], $13::bigint[],
			$14::jsonb[], $15::jsonb[], $16::jsonb[], $17::jsonb[])
		ON CONFLICT (grain, skill_id, at, version_id) DO UPDATE SET
			calls = m.calls + excluded.calls, errors = m.errors + excluded.errors, refusals = m.refusals + excluded.refusals,
			slow = m.slow + excluded.slow, violations = m.violations + excluded.violations,
			fallbacks = m.fallbacks + excluded.fallbacks, cache_hits = m.cache_hits + excluded.cache_hits,
			mistakes = m.mistakes + excluded.mistakes, result_bytes = m.result_bytes + excluded.result_bytes,
			latency = add_counts(m.latency, excluded.latency), error_codes = add_counts(m.error_codes, excluded.error_codes),
			refusal_codes = add_counts(m.refusal_codes, excluded.refusal_codes),
			mistake_codes = add_counts(m.mistake_codes, excluded.mistake_codes)`,
		db.Column(rows, func(r *Row) string { return r.Grain }), number(func(r *Row) int64 { return r.SkillID }),
		db.Column(rows, func(r *Row) time.Time { return r.At }), number(func(r *Row) int64 { return r.VersionID }),
		number(func(r *Row) int64 { return r.Calls }), number(func(r *Row) int64 { return r.Errors }),
		number(func(r *Row) int64 { return r.Refusals }), number(func(r *Row) int64 { return r.Slow }),
		number(func(r *Row) int64 { return r.Violations }), number(func(r *Row) int64 { return r.Fallbacks }),
		number(func(r *Row) int64 { return r.CacheHits }), number(func(r *Row) int64 { return r.Mistakes }),
		number(func(r *Row) int64 { return r.ResultBytes }),
		db.Column(rows, func(r *Row) []byte { return object(r.Latency) }),
		db.Column(rows, func(r *Row) []byte { return object(r.ErrorCodes) }),
		db.Column(rows, func(r *Row) []byte { return object(r.RefusalCodes) }),
		db.Column(rows, func(r *Row) []byte { return object(r.MistakeCodes) }))
	return err
}

func object[M ~map[K]int64, K comparable](counts M) []byte {
	if counts == nil {
		return []byte("{}")
	}
	encoded, _ := json.Marshal(counts) // Strings and integers always encode.
	return encoded
}

// Rows reads some skills' measures from since on, oldest first.
func Rows(tx db.Tx, grain Grain, since time.Time, skillIDs ...int64) (rows []Row, err error) {
	err = tx.Table("measures").Where("grain = ? AND skill_id IN ? AND at >= ?", grain.Name, skillIDs, since).Order("at").Find(&rows).Error
	return rows, err
}

// Sum merges rows.
func Sum(rows []Row) (sum Measure) {
	for i := range rows {
		sum.Add(&rows[i].Measure)
	}
	return sum
}

// DeleteOldMeasures removes the rows that have outlived their grain's retention.
func DeleteOldMeasures(tx db.Tx, now time.Time) error {
	for _, grain := range grains {
		if err := tx.Exec("DELETE FROM measures WHERE grain = ? AND at < ?", grain.Name, now.Add(-grain.Kept)).Error; err != nil {
			return err
		}
	}
	return nil
}
