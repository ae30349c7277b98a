package reporting

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/query"
)

const (
	largestChanges = 5
	worstFailures  = 3
)

// sight is what one reader may know of each skill: that it exists, and what only its team is told.
type sight struct{ known, inside map[int64]bool }

// copiesFor cuts reports down to what the reader may see now, in one query.
func (s *Service) copiesFor(tx db.Tx, reader authz.Actor, reports []stored) ([]Report, error) {
	named := map[int64]bool{}
	for _, report := range reports {
		report.Facts.noteSkills(named)
	}
	skills, err := query.ReportedSkillsByID(tx, slices.Collect(maps.Keys(named)))
	if err != nil {
		return nil, err
	}
	own, seen := s.Policy.Scope(reader, authz.ReadUnlisted), sight{map[int64]bool{}, map[int64]bool{}}
	for _, skill := range skills {
		seen.known[skill.ID] = core.Visible(own, skill.TeamID, skill.Curation == catalog.Approved, skill.Audience)
		seen.inside[skill.ID] = own.Has(skill.TeamID)
	}
	copies := make([]Report, len(reports))
	for i, report := range reports {
		c := Report{Heading: report.Heading, Subject: organisation, ShowsAlerts: own.Has(report.TeamID)}
		if report.TeamID != 0 {
			c.Subject = Subject{ID: report.TeamID, Slug: report.Team, Name: report.TeamName}
		}
		if c.Location, err = zoneNamed(report.Zone); err != nil {
			return nil, err
		}
		c.ShowsCost = s.Policy.Allows(reader, authz.ReadBilling, c.Subject.Target())
		c.Contents = report.Facts.within(seen, c.ShowsCost).ranked()
		copies[i] = c
	}
	return copies, nil
}

type line interface{ about() About }

func note[L line](named map[int64]bool, lines []L) {
	for _, l := range lines {
		named[l.about().SkillID] = true
	}
}

func (c Contents) noteSkills(named map[int64]bool) {
	note(named, c.HealthChanges)
	note(named, c.Alerts)
	note(named, c.Releases)
	note(named, c.Unused)
	note(named, c.Failures)
	note(named, c.Estimates)
	note(named, c.Winners)
	for _, week := range c.Trend {
		for id := range week.BySkill {
			named[id] = true
		}
	}
}

func only[L line](allowed map[int64]bool, lines []L) []L {
	return slices.DeleteFunc(slices.Clone(lines), func(l L) bool { return !allowed[l.about().SkillID] })
}

func (c Contents) within(s sight, withCost bool) Contents {
	seen := Contents{
		HealthChanges: only(s.known, c.HealthChanges), Alerts: only(s.inside, c.Alerts), Releases: only(s.known, c.Releases),
		Unused: only(s.known, c.Unused), Failures: only(s.known, c.Failures), Estimates: only(s.known, c.Estimates), Winners: only(s.known, c.Winners),
	}
	for i, release := range seen.Releases {
		if !s.inside[release.SkillID] {
			seen.Releases[i].Reason = ""
		}
	}
	for _, week := range c.Trend {
		sum := Week{First: week.First}
		for id, use := range week.BySkill {
			if !withCost {
				use.Cost = 0
			}
			if s.known[id] {
				sum.Use = Use{sum.Calls + use.Calls, sum.Tokens + use.Tokens, sum.Cost + use.Cost}
			}
		}
		seen.Trend = append(seen.Trend, sum)
	}
	return seen
}

// ranked comes after within, so that a hidden skill takes no place in a list.
func (c Contents) ranked() Contents {
	slices.SortStableFunc(c.HealthChanges, func(a, b HealthChange) int {
		return cmp.Compare(math.Abs(b.After-b.Before), math.Abs(a.After-a.Before))
	})
	gravest := []alert.Level{alert.Red, alert.Orange, alert.Yellow}
	slices.SortStableFunc(c.Alerts, func(a, b OpenAlert) int { return slices.Index(gravest, a.Level) - slices.Index(gravest, b.Level) })
	// Withdrawals come first, since a mail shows only the start of a long list.
	slices.SortStableFunc(c.Releases, func(a, b Release) int { return min(a.Percent, 1) - min(b.Percent, 1) })
	slices.SortStableFunc(c.Failures, func(a, b Failure) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Skill, b.Skill)) })
	slices.SortStableFunc(c.Estimates, func(a, b Estimate) int { return cmp.Or(cmp.Compare(b.Miss(), a.Miss()), cmp.Compare(b.Calls, a.Calls)) })
	c.HealthChanges, c.Failures = top(c.HealthChanges, largestChanges), top(c.Failures, worstFailures)
	return c
}

// Miss is the factor by which the worse estimate is out, either way. It is 1 if both are exact, and 0 if neither is declared.
func (e Estimate) Miss() float64 {
	factor := func(declared, measured int64) float64 {
		if declared == 0 {
			return 0
		}
		return float64(max(declared, measured)) / float64(max(min(declared, measured), 1))
	}
	return max(factor(e.DeclaredTokens, e.Tokens), factor(int64(e.DeclaredTime), int64(e.Time)))
}
