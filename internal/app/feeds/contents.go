package feeds

import (
	"context"
	"slices"

	"skillyard/internal/authz"
	"skillyard/internal/feed"
	"skillyard/internal/paging"
)

// Contents is a page of a feed, with the packages that cannot be installed.
type Contents struct {
	paging.Page[Entry]
	// HasWanted is set if the skill that was asked about is on any page.
	HasWanted bool
}

// Contents lists a team's feed for its people. wanted is a skill's name, or "".
func (s *Service) Contents(ctx context.Context, actor authz.Actor, slug, wanted string, page paging.Request) (contents Contents, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return contents, err
	}
	names, err := s.candidates(ctx, team.ID)
	if err != nil {
		return contents, err
	}
	// Finance reads every team's pages, but not the skills that only the team may see.
	seesAll := s.Policy.Allows(actor, authz.ReadUnlisted, authz.Team(team.ID))
	shown := func(name string) bool {
		if seesAll {
			return true
		}
		_, err := s.FindSkill(s.DB.Read(ctx), actor, name)
		return err == nil
	}
	if slices.Contains(names, wanted) {
		found, err := s.entries(ctx, team.ID, []string{wanted}, 1, shown)
		if err != nil {
			return contents, err
		}
		contents.HasWanted = len(found) > 0
	}
	names = slices.DeleteFunc(names, func(name string) bool { return page.Cursor != "" && feed.Name(name) <= page.Cursor })
	entries, err := s.entries(ctx, team.ID, names, page.Size()+1, shown)
	contents.Page = paging.Cut(page, entries, func(e Entry) string { return e.Name })
	return contents, err
}
