package health

import (
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"skillyard/internal/db"
)

// Starts lists when each of the window's rows begins. The last is still being filled.
func (w Window) Starts(now time.Time) (starts []time.Time) {
	for at := w.Since(now); !at.After(now); at = at.Add(w.Grain.Length) {
		starts = append(starts, at)
	}
	return starts
}

// Series merges rows of the window's grain into a measure for each of its Starts.
func (w Window) Series(rows []Row, now time.Time) []Measure {
	since, series := w.Since(now), make([]Measure, len(w.Starts(now)))
	for i := range rows {
		// A replica whose clock is ahead may have begun the next row.
		series[min(int(rows[i].At.Sub(since)/w.Grain.Length), len(series)-1)].Add(&rows[i].Measure)
	}
	return series
}

// fewestRows is a condition that covers the window exactly, taking a coarser row wherever one fits.
func (w Window) fewestRows(tx db.Tx, now time.Time) *gorm.DB {
	coarse, since := Day, w.Since(now)
	if w.Grain == Minute {
		coarse = Hour
	}
	edge := coarse.Start(since.Add(coarse.Length - 1))
	if !edge.After(since) {
		return tx.Table("measures").Where("grain = ? AND at >= ?", coarse.Name, edge)
	}
	return tx.Table("measures").Where("(grain = ? AND at >= ? AND at < ?) OR (grain = ? AND at >= ?)", w.Grain.Name, since, edge, coarse.Name, edge)
}

// manySkills is from where reading every skill's rows, which lie in order of time, beats seeking each one's.
const manySkills = 300

// ScoreCounts adds up, by skill, just the counts that a score is made of. It may give other skills' too.
func ScoreCounts(tx db.Tx, w Window, now time.Time, skillIDs []int64) (map[int64]Counts, error) {
	if len(skillIDs) >= manySkills {
		return sumScoreCounts(w.fewestRows(tx, now))
	}
	return sumScoreCounts(ofSkills(w.fewestRows(tx, now), skillIDs))
}

func sumScoreCounts(q *gorm.DB) (map[int64]Counts, error) {
	var sums []struct{ SkillID, Calls, Errors, Slow int64 }
	err := q.Group("skill_id").Select("skill_id, sum(calls)::bigint AS calls, sum(errors)::bigint AS errors, sum(slow)::bigint AS slow").Scan(&sums).Error
	counts := make(map[int64]Counts, len(sums))
	for _, sum := range sums {
		counts[sum.SkillID] = Counts{Calls: sum.Calls, Errors: sum.Errors, Slow: sum.Slow}
	}
	return counts, err
}

// Latencies merges each skill's histograms over a window.
func Latencies(tx db.Tx, w Window, now time.Time, skillIDs []int64) (map[int64]Histogram, error) {
	var rows []struct {
		SkillID int64
		Latency string
	}
	err := ofSkills(w.fewestRows(tx, now), skillIDs).Select("skill_id, string_agg(latency::text, '') AS latency").Group("skill_id").Scan(&rows).Error
	merged := make(map[int64]Histogram, len(rows))
	for _, row := range rows {
		merged[row.SkillID] = mergeStored(row.Latency)
	}
	return merged, err
}

// ScoreRows is Rows with just the counts that a score is made of, by skill. It is several times as quick.
func ScoreRows(tx db.Tx, w Window, now time.Time, skillIDs []int64) (map[int64][]Row, error) {
	return scoreRows(ofSkills(tx.Table("measures"), skillIDs).Where("grain = ? AND at >= ?", w.Grain.Name, w.Since(now)))
}

func scoreRows(q *gorm.DB) (map[int64][]Row, error) {
	rows, err := q.Select("skill_id, version_id, at, calls, errors, slow").Order("at").Rows()
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	found := map[int64][]Row{}
	for rows.Next() {
		var r Row
		if err := rows.Scan(&r.SkillID, &r.VersionID, &r.At, &r.Calls, &r.Errors, &r.Slow); err != nil {
			return nil, err
		}
		found[r.SkillID] = append(found[r.SkillID], r)
	}
	return found, rows.Err()
}

// ofSkills sends the ids as one array, since there can be more than a statement has room for.
// The subquery has it parsed once; with ANY it would be parsed for every row.
func ofSkills(q *gorm.DB, ids []int64) *gorm.DB {
	list, _ := json.Marshal(append([]int64{}, ids...)) // Integers always encode.
	return q.Where("skill_id IN (SELECT unnest(translate(?, '[]', '{}')::bigint[]))", string(list))
}
