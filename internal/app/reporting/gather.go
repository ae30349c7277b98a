package reporting

import (
	"math"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

const (
	// leastCallsToCompare keeps one failed call on a quiet day from topping the list.
	leastCallsToCompare = 10
	leastChange         = 0.01
	trendWeeks          = 4
)

// gathering collects one report's contents.
type gathering struct {
	Contents
	period
	tx     db.Tx
	owners authz.Scope
	zone   *time.Location
	skills []query.ReportedSkill
	names  map[int64]string
}

func gather(tx db.Tx, schedule Schedule, p period, skills []query.ReportedSkill) (Contents, error) {
	g := &gathering{period: p, tx: tx, owners: schedule.Subject.owners(), zone: schedule.Location, skills: skills, names: map[int64]string{}}
	for _, skill := range skills {
		g.names[skill.ID] = skill.Name
	}
	parts := map[Cadence][]func() error{
		Daily:   {g.healthChanges, g.openAlerts, g.releases},
		Weekly:  {g.trend, g.unused, g.failures},
		Monthly: {g.estimates, g.winners},
	}
	for _, part := range parts[schedule.Cadence] {
		if err := part(); err != nil {
			return Contents{}, err
		}
	}
	return g.Contents, nil
}

func (g *gathering) about(skillID int64) About { return About{skillID, g.names[skillID]} }

func (g *gathering) healthChanges() error {
	const day = 24 * time.Hour
	last := g.stretch(health.Hour)
	last.From = last.Until.Add(-day)
	after, err := query.CountsIn(g.tx, g.owners, last)
	if err != nil {
		return err
	}
	before, err := query.CountsIn(g.tx, g.owners, query.Stretch{Grain: health.Hour, From: last.From.Add(-day), Until: last.From})
	for _, skill := range g.skills {
		was, is := before[skill.ID], after[skill.ID]
		if min(was.Calls, is.Calls) >= leastCallsToCompare && math.Abs(*is.Score()-*was.Score()) >= leastChange {
			g.HealthChanges = append(g.HealthChanges, HealthChange{g.about(skill.ID), *was.Score(), *is.Score(), is.Grade(), is.Calls})
		}
	}
	return err
}

func (g *gathering) openAlerts() error {
	alerts, err := query.AlertsToReport(g.tx, g.owners)
	for _, a := range alerts {
		g.Alerts = append(g.Alerts, OpenAlert{g.about(a.SkillID), a.Level, a.Summary, a.FiredAt, a.AcknowledgedAt != nil})
	}
	return err
}

func (g *gathering) releases() error {
	events, err := query.ReleasesBetween(g.tx, g.owners, g.from, g.until)
	for _, e := range events {
		g.Releases = append(g.Releases, Release{g.about(e.SkillID), e.Version, e.At, e.Percent, e.Reason != "", e.Reason})
	}
	return err
}

func (g *gathering) trend() error {
	start := dateOf(g.from.In(g.zone)).AddDate(0, 0, -7*(trendWeeks-1))
	for i := range trendWeeks {
		week := Week{First: start.AddDate(0, 0, 7*i), BySkill: map[int64]Use{}}
		p := g.period
		if i < trendWeeks-1 {
			p = period{from: wallTime(week.First, 0, g.zone), until: wallTime(week.First.AddDate(0, 0, 7), 0, g.zone)}
		}
		counts, err := query.CountsIn(g.tx, g.owners, p.stretch(health.Hour))
		if err != nil {
			return err
		}
		for id, c := range counts {
			week.BySkill[id] = Use{Calls: c.Calls + c.CacheHits, Tokens: tokensIn(c.ResultBytes)}
		}
		g.Trend = append(g.Trend, week)
	}
	costs, err := query.CostsByDay(g.tx, g.owners, start, start.AddDate(0, 0, 7*trendWeeks-1))
	for _, c := range costs {
		week := g.Trend[c.Day.Sub(start)/(7*24*time.Hour)]
		use := week.BySkill[c.SkillID]
		use.Cost += c.Cost
		week.BySkill[c.SkillID] = use
	}
	return err
}

// unused follows trend, whose last week it reads. A skill that is younger than the week has not had its chance.
func (g *gathering) unused() error {
	lastCalls, err := query.LastCallDays(g.tx, g.owners, query.Stretch{Grain: health.Day, Until: g.from})
	for _, skill := range g.skills {
		if !skill.InService || skill.CreatedAt.After(g.from) || g.Trend[trendWeeks-1].BySkill[skill.ID].Calls > 0 {
			continue
		}
		line := Unused{About: g.about(skill.ID)}
		if day, called := lastCalls[skill.ID]; called {
			line.LastCalled = &day
		}
		g.Unused = append(g.Unused, line)
	}
	return err
}

// failures follows trend too.
func (g *gathering) failures() error {
	failures, err := query.FailuresIn(g.tx, g.owners, g.stretch(health.Hour))
	for _, f := range failures {
		// In a running week, calls may have been stored between the two readings.
		calls := max(f.Count, g.Trend[trendWeeks-1].BySkill[f.SkillID].Calls)
		g.Failures = append(g.Failures, Failure{g.about(f.SkillID), f.Code, f.Count, calls})
	}
	return err
}

func (g *gathering) estimates() error {
	uses, err := query.VersionUseIn(g.tx, g.owners, g.stretch(health.Day))
	for _, u := range uses {
		successes, declared := u.Calls-u.Errors-u.Refusals, u.Manifest.EstimatedCost
		if successes == 0 {
			continue
		}
		g.Estimates = append(g.Estimates, Estimate{
			About: g.about(u.SkillID), Version: u.Version, Calls: u.Calls,
			DeclaredTokens: int64(declared.Tokens), Tokens: tokensIn(u.ResultBytes / successes),
			DeclaredTime: time.Duration(declared.ComputeMS+declared.NetworkMS) * time.Millisecond, Time: u.Latency.Percentile(50),
		})
	}
	return err
}

// winners are those of the whole catalogue, whoever the report is about.
func (g *gathering) winners() (err error) {
	if !g.running {
		given, err := awardFor(g.tx, g.from)
		if err != nil || given != nil {
			g.Winners = given
			return err
		}
	}
	g.Winners, err = leaders(g.tx, g.period)
	return err
}
