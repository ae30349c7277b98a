package adoption

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/outside"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

const maxWords = 200

// Suggestion is a skill that might replace a tool.
type Suggestion struct {
	Name, Description string
	// SameName is true if its name differs from the tool's only in case and marks.
	SameName bool
}

// Suggest searches the market for the words or, if there are none, for the tool's name. A skill of that name comes first.
func (s *Service) Suggest(ctx context.Context, actor authz.Actor, market *marketplace.Service, team, tool, words string) (found []Suggestion, err error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ManageOutsideTools, team)
	if err != nil {
		return nil, err
	}
	tx := s.DB.Read(ctx)
	held, err := s.find(tx, scope, tool)
	if err != nil {
		return nil, err
	}
	if words, err = text.Optional("q", words, maxWords); err != nil {
		return nil, err
	}
	if words == "" {
		words = held[0].Name
	}
	// For several teams, only what is open to all will do.
	var teamID int64
	if len(held) == 1 {
		teamID = held[0].TeamID
	}
	cards, err := market.Similar(ctx, teamID, words)
	if err != nil {
		return nil, err
	}
	names := []string{outside.Key(words)}
	for _, card := range cards {
		names = append(names, card.Name)
	}
	for _, name := range names {
		skill, err := s.FindSkill(tx, actor, name)
		if fault.Is(err, fault.NotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		if whyNot(skill, held) == nil && !slices.ContainsFunc(found, func(f Suggestion) bool { return f.Name == skill.Name }) {
			found = append(found, Suggestion{skill.Name, skill.Current().Manifest.Description, outside.Key(skill.Name) == held[0].Key})
		}
	}
	return found, nil
}

// whyNot is nil if the skill can replace the tool for all these teams.
func whyNot(skill *catalog.Listing, held []query.TeamTool) error {
	if !skill.Public() {
		return fault.Field("skill", "%s is not in the catalogue yet.", skill.Name)
	}
	for _, tool := range held {
		if !skill.SeenBy(tool.TeamID) {
			return fault.Field("skill", "%s is hidden from %s. Link it for one team at a time.", skill.Name, tool.TeamName)
		}
	}
	return nil
}

// Link says that a skill replaces a tool, for one team or for all in which the actor may say so.
func (s *Service) Link(ctx context.Context, actor authz.Actor, team, tool, skillName string) error {
	return s.manage(ctx, actor, team, tool, func(ch *core.Change, held []query.TeamTool) error {
		skill, err := s.FindSkill(ch.Tx, actor, strings.TrimSpace(skillName))
		if err != nil {
			return err
		}
		if err := whyNot(skill, held); err != nil {
			return err
		}
		return relink(ch, held, "outside_tool.link", &skill.ID, skill.Name)
	})
}

// Unlink undoes Link.
func (s *Service) Unlink(ctx context.Context, actor authz.Actor, team, tool string) error {
	return s.manage(ctx, actor, team, tool, func(ch *core.Change, held []query.TeamTool) error {
		return relink(ch, held, "outside_tool.unlink", nil, "")
	})
}

func relink(ch *core.Change, held []query.TeamTool, action string, skillID *int64, skill string) error {
	for _, tool := range held {
		if tool.Skill == skill {
			continue
		}
		if err := outside.Link(ch.Tx, tool.ID, skillID); err != nil {
			return err
		}
		event := audit.Event{Action: action, TeamID: tool.TeamID, Target: tool.Name, Before: audit.Fields{"skill": tool.Skill}, After: audit.Fields{"skill": skill}}
		if err := ch.Audit(event); err != nil {
			return err
		}
	}
	return nil
}

// Forget removes all that was reported of a tool, which frees its place in the team's limit.
func (s *Service) Forget(ctx context.Context, actor authz.Actor, team, tool string) error {
	return s.manage(ctx, actor, team, tool, func(ch *core.Change, held []query.TeamTool) error {
		for _, tool := range held {
			if err := outside.Forget(ch.Tx, tool.ID); err != nil {
				return err
			}
			event := audit.Event{Action: "outside_tool.forget", TeamID: tool.TeamID, Target: tool.Name, Before: audit.Fields{"skill": tool.Skill}}
			if err := ch.Audit(event); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) manage(ctx context.Context, actor authz.Actor, team, tool string, change func(*core.Change, []query.TeamTool) error) error {
	scope, err := s.ScopeFor(ctx, actor, authz.ManageOutsideTools, team)
	if err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		// So that each audit entry's "before" is true.
		if err := ch.Lock("outside tool " + outside.Key(tool)); err != nil {
			return err
		}
		held, err := s.find(ch.Tx, scope, tool)
		if err != nil {
			return err
		}
		return change(ch, held)
	})
}
