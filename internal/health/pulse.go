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
// A request waits for it, so it adds up no more than it needs.
func ReadPulses(tx db.Tx, now time.Time) (*Pulses, error) {
	recent, err := sumScoreCounts(FiveMinutes.fewestRows(tx, now))
	if err != nil {
		return nil, err
	}
	today, err := sumScoreCounts(OneDay.fewestRows(tx, now))
	if err != nil {
		return nil, err
	}
	var month []struct{ SkillID, Usage int64 }
	err = ThirtyDays.fewestRows(tx, now).Group("skill_id").Select("skill_id, sum(calls + cache_hits)::bigint AS usage").Scan(&month).Error
	pulses := &Pulses{make(map[int64]Pulse, len(month))}
	for _, skill := range month {
		latest := recent[skill.SkillID]
		graded := latest
		if graded.Calls < fewCalls {
			graded = today[skill.SkillID]
		}
		pulses.bySkill[skill.SkillID] = Pulse{Grade: graded.Grade(), Score: latest.Score(), Calls: latest.Calls, Usage: skill.Usage}
	}
	return pulses, err
}
