package dashboards

import (
	"cmp"
	"context"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/health"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Selection says which skills to rank, and over what time.
type Selection struct {
	// Dependencies picks the skills that the teams subscribe to, in place of those that they own.
	Dependencies bool
	// Team is a slug. Without one, it is every team whose calls the actor may read.
	Team   string
	Window string
}

// Standing is one skill's line in a ranking.
type Standing struct {
	query.WatchedSkill
	// Grade is how it stands now. A skill whose probe fails is failing, whatever its calls say.
	Grade health.Grade
	// Counts, Latency and Series are over the window. They count only what a score is made of.
	Counts  health.Counts
	Latency health.Histogram
	Series  []health.Measure
	// OwnErrors are the errors that the selected teams met in a dependency.
	OwnErrors int64
}

// Ranking is a page of skills, worst first.
type Ranking struct {
	paging.Page[Standing]
	Window health.Window
	// Grades counts the skills of every page.
	Grades map[health.Grade]int

	unwell []Standing
}

var worstFirst = []health.Grade{health.Failing, health.Degraded, health.Healthy, health.NoData}

func compareGrades(a, b Standing) int {
	return cmp.Compare(slices.Index(worstFirst, a.Grade), slices.Index(worstFirst, b.Grade))
}

// compareHealth goes by the grade now, and then by the score over the window.
func compareHealth(a, b Standing) int {
	const unscored = 2.0
	score := func(s Standing) float64 {
		if score := s.Counts.Score(); score != nil {
			return *score
		}
		return unscored
	}
	if order := compareGrades(a, b); order != 0 {
		return order
	}
	return cmp.Compare(score(a), score(b))
}

// Rank lists the selected skills.
func (s *Service) Rank(ctx context.Context, actor authz.Actor, selection Selection, page paging.Request) (r Ranking, err error) {
	if r.Window, err = health.WindowNamed(selection.Window); err != nil {
		return r, err
	}
	teams, err := s.teamsOf(ctx, actor, selection)
	if err != nil {
		return r, err
	}
	all, err := s.graded(ctx, actor, teams, selection.Dependencies)
	if err != nil {
		return r, err
	}
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	counts, err := health.ScoreCounts(tx, r.Window, now, idsOf(all))
	if err != nil {
		return r, err
	}
	r.Grades, r.unwell = map[health.Grade]int{}, unwellOf(all)
	for i := range all {
		all[i].Counts = counts[all[i].ID]
		r.Grades[all[i].Grade]++
	}
	slices.SortStableFunc(all, compareHealth)
	orders := paging.Orders[Standing]{
		"health": compareHealth,
		"name":   paging.ByName(func(s Standing) string { return s.Name }),
		"errors": func(a, b Standing) int { return cmp.Compare(a.Counts.ErrorRate(), b.Counts.ErrorRate()) },
	}
	if !selection.Dependencies {
		orders["calls"] = func(a, b Standing) int { return cmp.Compare(a.Counts.Calls, b.Counts.Calls) }
	}
	if r.Page, err = paging.Sorted(page, all, orders); err != nil || len(r.Items) == 0 {
		return r, err
	}
	if selection.Dependencies {
		met, err := query.FailedCallsBySkill(tx, teams, idsOf(r.Items), r.Window.Since(now))
		if err != nil {
			return r, err
		}
		for i := range r.Items {
			r.Items[i].OwnErrors = met[r.Items[i].ID]
		}
	}
	return r, s.addDetail(ctx, r, now)
}

// addDetail reads what is too dear to read for every skill.
func (s *Service) addDetail(ctx context.Context, r Ranking, now time.Time) error {
	tx, ids := s.DB.Read(ctx), idsOf(r.Items)
	latencies, err := health.Latencies(tx, r.Window, now, ids)
	if err != nil {
		return err
	}
	rows, err := health.ScoreRows(tx, r.Window, now, ids)
	for i, id := range ids {
		r.Items[i].Latency, r.Items[i].Series = latencies[id], r.Window.Series(rows[id], now)
	}
	return err
}

func (s *Service) teamsOf(ctx context.Context, actor authz.Actor, selection Selection) (authz.Scope, error) {
	if selection.Team == "" {
		return s.Policy.Scope(actor, authz.ReadCalls), nil
	}
	team, err := s.TeamFor(ctx, actor, authz.ReadCalls, selection.Team)
	return authz.Scope{TeamIDs: []int64{team.ID}}, err
}

// graded lists, by name, the teams' skills or dependencies that the actor may see.
func (s *Service) graded(ctx context.Context, actor authz.Actor, teams authz.Scope, dependencies bool) (all []Standing, err error) {
	if teams.Empty() {
		return nil, nil
	}
	tx, list := s.DB.Read(ctx), query.SkillsOwned
	if dependencies {
		list = query.SkillsSubscribedTo
	}
	skills, err := list(tx, teams)
	if err != nil {
		return nil, err
	}
	down, err := health.FailingProbes(tx, s.Clock.Now())
	pulses, reader := s.monitoring.Pulses(ctx), s.Policy.Scope(actor, authz.ReadUnlisted)
	for _, skill := range skills {
		if !core.Visible(reader, skill.TeamID, skill.Curation == catalog.Approved, skill.Audience) {
			continue
		}
		standing := Standing{WatchedSkill: skill, Grade: pulses.Of(skill.ID).Grade}
		if _, is := down[skill.ID]; is {
			standing.Grade = health.Failing
		}
		all = append(all, standing)
	}
	return all, err
}

func idsOf(standings []Standing) []int64 {
	ids := make([]int64, len(standings))
	for i := range standings {
		ids[i] = standings[i].ID
	}
	return ids
}
