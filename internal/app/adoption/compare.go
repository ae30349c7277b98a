package adoption

import (
	"cmp"
	"context"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// Record is how a tool or a skill did in the Window: in all, and on each day.
type Record struct {
	Name  string
	Total health.Measure
	Days  []health.Measure
}

func recordOf(name string, rows []health.Row, now time.Time) Record {
	return Record{name, health.Sum(rows), Window.Series(rows, now)}
}

// TeamUse is one team's part in a tool's record.
type TeamUse struct {
	query.TeamTool
	Total health.Measure
}

// Comparison is a tool beside the skills that replace it. A skill's record covers all its callers.
type Comparison struct {
	Key    string
	Starts []time.Time
	Tool   Record
	Skills []Record
	// Teams come in order of use.
	Teams []TeamUse
}

// Compare reads a tool for one team or, if team is empty, for all that the actor may read.
func (s *Service) Compare(ctx context.Context, actor authz.Actor, team, tool string) (c Comparison, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadAdoption, team)
	if err != nil {
		return c, err
	}
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	held, err := s.find(tx, scope, tool)
	if err != nil {
		return c, err
	}
	s.hideLinks(actor, held)
	c.Key, c.Starts = held[0].Key, Window.Starts(now)
	days, err := query.OutsideDays(tx, scope, Window.Since(now), c.Key)
	if err != nil {
		return c, err
	}
	var all []health.Row
	byTool := map[int64][]health.Row{}
	for _, day := range days {
		var row health.Row
		row.At, row.Calls, row.Errors, row.Latency = day.At, day.Calls, day.Errors, day.Latency
		all, byTool[day.ToolID] = append(all, row), append(byTool[day.ToolID], row)
	}
	for _, tool := range held {
		c.Teams = append(c.Teams, TeamUse{tool, health.Sum(byTool[tool.ID])})
	}
	slices.SortStableFunc(c.Teams, func(a, b TeamUse) int { return cmp.Compare(b.Total.Calls, a.Total.Calls) })
	c.Tool = recordOf(c.Teams[0].Name, all, now)
	c.Skills, err = replacements(tx, c.Teams, now)
	return c, err
}

func replacements(tx db.Tx, teams []TeamUse, now time.Time) (records []Record, err error) {
	var ids []int64
	names := map[int64]string{}
	for _, use := range teams {
		if use.SkillID != 0 && names[use.SkillID] == "" {
			ids, names[use.SkillID] = append(ids, use.SkillID), use.Skill
		}
	}
	rows, err := health.Rows(tx, Window.Grain, Window.Since(now), ids...)
	bySkill := map[int64][]health.Row{}
	for _, row := range rows {
		bySkill[row.SkillID] = append(bySkill[row.SkillID], row)
	}
	for _, id := range ids {
		records = append(records, recordOf(names[id], bySkill[id], now))
	}
	return records, err
}
