package adoption

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/outside"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// Candidate is an outside tool, and the names of the skills that replace it for some team.
type Candidate struct {
	query.OutsideTool
	ReplacedBy []string
}

// Candidates ranks the tools of one team or, if team is empty, of all that the actor may read.
func (s *Service) Candidates(ctx context.Context, actor authz.Actor, team string, page paging.Request) (ranked paging.Page[Candidate], err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadAdoption, team)
	if err != nil {
		return ranked, err
	}
	tx, since := s.DB.Read(ctx), Window.Since(s.Clock.Now())
	tools, err := query.OutsideTools(tx, scope, since, page)
	if err != nil {
		return ranked, err
	}
	var keys []string
	for _, tool := range tools.Items {
		keys = append(keys, tool.Key)
	}
	held, err := query.TeamTools(tx, scope, since, keys...)
	s.hideLinks(actor, held)
	skills := map[string][]string{}
	for _, tool := range held {
		if tool.SkillID != 0 && !slices.Contains(skills[tool.Key], tool.Skill) {
			skills[tool.Key] = append(skills[tool.Key], tool.Skill)
		}
	}
	ranked.Next = tools.Next
	for _, tool := range tools.Items {
		ranked.Items = append(ranked.Items, Candidate{tool, skills[tool.Key]})
	}
	return ranked, err
}

// hideLinks makes a tool look unlinked if its skill is hidden from the actor.
func (s *Service) hideLinks(actor authz.Actor, tools []query.TeamTool) {
	reader := s.Policy.Scope(actor, authz.ReadUnlisted)
	for i, tool := range tools {
		if !core.Visible(reader, tool.SkillTeamID, tool.Curation == catalog.Approved, tool.Audience) {
			tools[i].SkillID, tools[i].Skill = 0, ""
		}
	}
}

// find is NOT_FOUND unless a team in scope has the tool.
func (s *Service) find(tx db.Tx, scope authz.Scope, name string) ([]query.TeamTool, error) {
	held, err := query.TeamTools(tx, scope, Window.Since(s.Clock.Now()), outside.Key(name))
	if err == nil && len(held) == 0 {
		err = fault.New(fault.NotFound, "No use of a tool named %q has been reported here in the last %s.", text.Clip(name, 128), Window.Words)
	}
	return held, err
}
