package adoption

import (
	"cmp"
	"context"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/query"
)

const (
	week  = 7 * 24 * time.Hour
	weeks = 12
)

// Overview is how far the listed skills of some teams have spread. docs/adoption.md defines each figure.
type Overview struct {
	// Skills come with the most reused first.
	Skills                                []Spread
	PublishingTeams, Reused, ReusingTeams int
	Weeks                                 []Week
	ToPublish, ToReuse                    Waits
}

// Spread is one skill, and the number of other teams that have called it.
type Spread struct {
	query.ListedSkill
	Teams int
	// FirstReuse is nil if Teams is 0.
	FirstReuse *time.Time
}

// ToPublish is the time from a skill's first upload to its listing.
func (s Spread) ToPublish() time.Duration { return max(s.ListedAt.Sub(s.CreatedAt), 0) }

// Week is the totals at the end of a week that began on a Monday, in UTC.
type Week struct {
	Start          time.Time
	Skills, Reuses int64
}

// Waits are lengths of time, shortest first.
type Waits []time.Duration

// Median is zero if there are none.
func (w Waits) Median() time.Duration {
	if len(w) == 0 {
		return 0
	}
	return (w[(len(w)-1)/2] + w[len(w)/2]) / 2
}

// Overview covers the skills of one team or, if team is empty, of all that the actor may read.
func (s *Service) Overview(ctx context.Context, actor authz.Actor, team string) (Overview, error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadAdoption, team)
	if err != nil {
		return Overview{}, err
	}
	skills, err := query.ListedSkills(s.DB.Read(ctx), scope)
	if err != nil {
		return Overview{}, err
	}
	reader := s.Policy.Scope(actor, authz.ReadUnlisted)
	skills = slices.DeleteFunc(skills, func(skill query.ListedSkill) bool { return !core.Visible(reader, skill.TeamID, true, skill.Audience) })
	reuses, err := query.Reuses(s.DB.Read(ctx), scope)
	return overviewOf(skills, reuses, s.Clock.Now()), err
}

func overviewOf(skills []query.ListedSkill, reuses []query.Reuse, now time.Time) Overview {
	o := Overview{Skills: make([]Spread, len(skills)), Weeks: make([]Week, weeks)}
	for i := range o.Weeks {
		// Go's zero time is a Monday.
		o.Weeks[i].Start = now.UTC().Truncate(week).Add(time.Duration(i+1-weeks) * week)
	}
	byID, publishing, reusing := map[int64]*Spread{}, map[int64]bool{}, map[int64]bool{}
	for i, skill := range skills {
		o.Skills[i].ListedSkill, byID[skill.ID], publishing[skill.TeamID] = skill, &o.Skills[i], true
		o.ToPublish = append(o.ToPublish, o.Skills[i].ToPublish())
		o.countFrom(skill.ListedAt, func(w *Week) { w.Skills++ })
	}
	for _, reuse := range reuses {
		skill := byID[reuse.SkillID]
		if skill == nil {
			continue
		}
		if skill.Teams++; skill.Teams == 1 {
			skill.FirstReuse, o.ToReuse = &reuse.At, append(o.ToReuse, max(reuse.At.Sub(skill.ListedAt), 0))
		}
		reusing[reuse.TeamID] = true
		o.countFrom(reuse.At, func(w *Week) { w.Reuses++ })
	}
	o.PublishingTeams, o.Reused, o.ReusingTeams = len(publishing), len(o.ToReuse), len(reusing)
	slices.Sort(o.ToPublish)
	slices.Sort(o.ToReuse)
	slices.SortFunc(o.Skills, func(a, b Spread) int { return cmp.Or(cmp.Compare(b.Teams, a.Teams), cmp.Compare(a.Name, b.Name)) })
	return o
}

// countFrom counts something in the week in which it happened, and in every later one.
func (o *Overview) countFrom(at time.Time, count func(*Week)) {
	for i := range o.Weeks {
		if at.Before(o.Weeks[i].Start.Add(week)) {
			count(&o.Weeks[i])
		}
	}
}
