package reporting

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// The rule for badges, which docs/reports.md states.
const (
	// BadgeCalls and BadgeDays are the least calls that a winner took in the month, and on how many days.
	BadgeCalls = 100
	BadgeDays  = 7

	winnersOfEach   = 3
	leastSteadiness = 0.9
	mostBadInputs   = 0.05
)

// award is one month's badges, given once.
type award struct {
	Month   string   `gorm:"primaryKey"`
	Winners []Winner `gorm:"serializer:json"`
}

// TableName implements GORM's Tabler.
func (award) TableName() string { return "badge_awards" }

// awardFor is nil until the month's badges are given, and empty if nobody won.
func awardFor(tx db.Tx, month time.Time) ([]Winner, error) {
	var given award
	err := tx.Select("winners").Where("month = ?", month.Format(time.DateOnly)).Find(&given).Error
	return given.Winners, err
}

// awardBadges moves the badges to a month's winners, unless that has been done.
func (s *Service) awardBadges(ctx context.Context, month time.Time) error {
	if given, err := awardFor(s.DB.Read(ctx), month); err != nil || given != nil {
		return err
	}
	winners, err := leaders(s.DB.Read(ctx), period{from: month, until: month.AddDate(0, 1, 0)})
	if err != nil {
		return err
	}
	held, err := catalog.AnyBadges(s.DB.Read(ctx))
	if err != nil {
		return err
	}
	change := s.QuietChange
	if held || len(winners) > 0 {
		change = s.Change
	}
	return change(ctx, authz.System(), func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		if given, err := awardFor(ch.Tx, month); err != nil || given != nil {
			return err
		}
		badges, names := map[int64][]catalog.Badge{}, map[catalog.Badge][]string{}
		for _, w := range winners {
			badges[w.SkillID], names[w.Badge] = append(badges[w.SkillID], w.Badge), append(names[w.Badge], w.Skill)
		}
		if err := catalog.SetBadges(ch.Tx, badges); err != nil {
			return err
		}
		if err := ch.Create(&award{month.Format(time.DateOnly), winners}).Error; err != nil || len(winners) == 0 {
			return err
		}
		fields := audit.Fields{}
		for badge, skills := range names {
			fields[string(badge)] = strings.Join(skills, ", ")
		}
		return ch.Audit(audit.Event{Action: "badge.award", Target: month.Format("2006-01"), After: fields})
	})
}

func leaders(tx db.Tx, p period) ([]Winner, error) {
	skills, err := query.ReportedSkills(tx, authz.Scope{All: true})
	if err != nil {
		return nil, err
	}
	days, err := query.SkillDays(tx, p.stretch(health.Day))
	return rank(skills, days), err
}

// rank names each badge's winners, best first. Of equals, the one with more calls wins.
func rank(skills []query.ReportedSkill, days []query.SkillDay) []Winner {
	bySkill := map[int64][]query.SkillDay{}
	for _, day := range days {
		bySkill[day.SkillID] = append(bySkill[day.SkillID], day)
	}
	var steady, easy []Winner
	for _, skill := range skills {
		var month health.Counts
		var badInputs, daysCalled int64
		for _, day := range bySkill[skill.ID] {
			month.Add(day.Counts)
			badInputs, daysCalled = badInputs+day.BadInputs, daysCalled+min(day.Calls, 1)
		}
		if !skill.InService || skill.Curation != catalog.Approved || month.Calls < BadgeCalls || daysCalled < BadgeDays || month.Grade() != health.Healthy {
			continue
		}
		about := About{skill.ID, skill.Name}
		if figure := steadiness(bySkill[skill.ID], month.Calls); figure >= leastSteadiness {
			steady = append(steady, Winner{about, catalog.Steadiest, figure, month.Calls})
		}
		if share := float64(badInputs) / float64(month.Calls+month.CacheHits+badInputs); share <= mostBadInputs {
			easy = append(easy, Winner{about, catalog.Easiest, share, month.Calls})
		}
	}
	slices.SortStableFunc(steady, func(a, b Winner) int { return cmp.Or(cmp.Compare(b.Figure, a.Figure), cmp.Compare(b.Calls, a.Calls)) })
	slices.SortStableFunc(easy, func(a, b Winner) int { return cmp.Or(cmp.Compare(a.Figure, b.Figure), cmp.Compare(b.Calls, a.Calls)) })
	return append(append([]Winner{}, top(steady, winnersOfEach)...), top(easy, winnersOfEach)...)
}

// steadiness is the mean of the daily scores less their standard deviation, each day weighted by its calls.
func steadiness(days []query.SkillDay, calls int64) float64 {
	var sum, squares float64
	for _, day := range days {
		if score := day.Score(); score != nil {
			sum += *score * float64(day.Calls)
			squares += *score * *score * float64(day.Calls)
		}
	}
	mean := sum / float64(calls)
	return mean - math.Sqrt(max(squares/float64(calls)-mean*mean, 0))
}

func top[T any](ranked []T, n int) []T { return ranked[:min(n, len(ranked))] }
