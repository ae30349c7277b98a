package importing

import (
	"context"
	"slices"
	"strconv"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/secrets"
)

// Summary is an import with the number of its tools in each state.
type Summary struct {
	Import
	Counts map[State]int
	// Skills counts the tools that have one.
	Skills int
}

// Running reports whether any of its tools are still queued.
func (s Summary) Running() bool { return s.Counts[Queued] > 0 }

// Done is how many tools of the last run have been dealt with.
func (s Summary) Done() int { return max(0, s.RunSize-s.Counts[Queued]) }

// Detail is an import with its tools.
type Detail struct {
	Summary
	Tools []Tool
	// Unset names the secrets that its skills need and the team has not set.
	Unset []string
}

// In returns the tools in a state, or all of them if that is "".
func (d Detail) In(state State) []Tool {
	return slices.DeleteFunc(slices.Clone(d.Tools), func(t Tool) bool { return state != "" && t.State != state })
}

// Get reads one of a team's imports.
func (s *Service) Get(ctx context.Context, actor authz.Actor, slug string, id int64) (Detail, error) {
	_, i, err := s.find(ctx, actor, slug, id)
	if err != nil {
		return Detail{}, err
	}
	return s.detail(ctx, i)
}

func (s *Service) detail(ctx context.Context, i Import) (d Detail, err error) {
	d.Import, d.Counts = i, map[State]int{}
	if d.Tools, err = i.namedTools(s.DB.Read(ctx)); err != nil {
		return d, err
	}
	for _, t := range d.Tools {
		if d.Counts[t.State]++; t.SkillID != nil {
			d.Skills++
		}
	}
	set, err := secrets.OfTeam(s.DB.Read(ctx), i.TeamID)
	for _, needed := range i.Secrets {
		isSet := slices.ContainsFunc(set, func(v secrets.Variable) bool { return v.Name == needed.Name })
		if needed.Name != "" && !isSet && !slices.Contains(d.Unset, needed.Name) {
			d.Unset = append(d.Unset, needed.Name)
		}
	}
	return d, err
}

// List pages through a team's imports, newest first.
func (s *Service) List(ctx context.Context, actor authz.Actor, slug string, request paging.Request) (page paging.Page[Summary], err error) {
	team, err := s.TeamFor(ctx, actor, authz.Publish, slug)
	if err != nil {
		return page, err
	}
	below, err := request.Number()
	if err != nil {
		return page, err
	}
	tx := s.DB.Read(ctx)
	var imports []Import
	err = tx.Omit("document").Order("id DESC").Limit(request.Size()+1).Find(&imports, "team_id = ? AND (id < ? OR ?)", team.ID, below, below == 0).Error
	if err != nil {
		return page, err
	}
	ids, summaries := make([]int64, len(imports)), make([]Summary, len(imports))
	for n, i := range imports {
		ids[n], summaries[n] = i.ID, Summary{Import: i, Counts: map[State]int{}}
	}
	var counts []struct {
		ImportID      int64
		State         State
		Tools, Skills int
	}
	err = tx.Raw(`SELECT import_id, state, count(*) AS tools, count(skill_id) AS skills FROM skill_import_tools WHERE import_id IN ? GROUP BY 1, 2`, ids).Scan(&counts).Error
	for _, count := range counts {
		summary := &summaries[slices.Index(ids, count.ImportID)]
		summary.Counts[count.State] = count.Tools
		summary.Skills += count.Skills
	}
	return paging.Cut(request, summaries, func(s Summary) string { return strconv.FormatInt(s.ID, 10) }), err
}

// Discard deletes a preview. An import that has made skills stays, since it is what keeps them from being made twice.
func (s *Service) Discard(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	_, i, err := s.find(ctx, actor, slug, id)
	if err != nil {
		return err
	}
	return s.change(ctx, actor, &i, func(ch *core.Change) error {
		tools, err := i.tools(ch.Tx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(tools, func(t Tool) bool { return t.SkillID != nil }) {
			return fault.New(fault.Conflict, "Skills were made from %s, so it is kept: otherwise its next import would double them.", i.Title)
		}
		if err := ch.Delete(&i).Error; err != nil {
			return err
		}
		return ch.Audit(i.event("import.discard", nil))
	})
}
