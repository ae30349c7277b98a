package health

import (
	"time"

	"skillyard/internal/db"
)

// Pulse is a skill's health in brief, for lists and for choosing between skills.
type Pulse struct {
	// Grade is that of the last five minutes or, if they had too few calls, of the last 24 hours.
	Grade Grade
	// Score and Calls are those of the last five minutes. Score is nil without calls.
	Score *float64
	Calls int64
	// Usage is the calls of the last 30 days, cache hits included.
	Usage int64
}

// Pulses is every skill's pulse at one moment. It never changes.
type Pulses struct{ bySkill map[int64]Pulse }

// Of returns a skill's pulse.
func (p *Pulses) Of(skillID int64) Pulse {
	if pulse, ok := p.bySkill[skillID]; ok {
		return pulse
	}
	return Pulse{Grade: NoData}
}

// fewCalls keeps one failed call in a quiet five minutes from branding a skill as failing.
const fewCalls = 5

// ReadPulses reads the pulse of every skill that has been called in the last 30 days.
func ReadPulses(tx db.Tx, now time.Time) (*Pulses, error) {
	recent, err := CountsBySkill(tx, FiveMinutes, now)
	if err != nil {
		return nil, err
	}
	today, err := CountsBySkill(tx, OneDay, now)
	if err != nil {
		return nil, err
	}
	month, err := CountsBySkill(tx, ThirtyDays, now)
	pulses := &Pulses{make(map[int64]Pulse, len(month))}
	for id, counts := range month {
		graded := recent[id]
		if graded.Calls < fewCalls {
			graded = today[id]
		}
		pulses.bySkill[id] = Pulse{Grade: graded.Grade(), Score: recent[id].Score(), Calls: recent[id].Calls, Usage: counts.Calls + counts.CacheHits}
	}
	return pulses, err
}

// CountsBySkill adds up a window for each skill that has measures in it.
func CountsBySkill(tx db.Tx, window Window, now time.Time) (map[int64]Counts, error) {
	rows, err := tx.Raw(`
		SELECT skill_id, sum(calls)::bigint, sum(errors)::bigint, sum(refusals)::bigint, sum(slow)::bigint, sum(violations)::bigint,
			sum(fallbacks)::bigint, sum(cache_hits)::bigint, sum(mistakes)::bigint, sum(result_bytes)::bigint
		FROM measures WHERE grain = ? AND at >= ? GROUP BY skill_id`, window.Grain.Name, window.Since(now)).Rows()
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	counts := map[int64]Counts{}
	for rows.Next() {
		var id int64
		var c Counts
		if err := rows.Scan(&id, &c.Calls, &c.Errors, &c.Refusals, &c.Slow, &c.Violations, &c.Fallbacks, &c.CacheHits, &c.Mistakes, &c.ResultBytes); err != nil {
			return nil, err
		}
		counts[id] = c
	}
	return counts, rows.Err()
}
