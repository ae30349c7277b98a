package closing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Statement gives a team's statement for a month such as 2026-12: provisional, a draft, or closed
// and numbered. Empty is this month. It is NOT_FOUND for a month before the team or the books began.
func (s *Service) Statement(ctx context.Context, actor authz.Actor, slug, month string) (none ledger.Statement, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return none, err
	}
	b, err := s.books(ctx)
	if err != nil {
		return none, err
	}
	asked, err := b.parse(month)
	if err != nil {
		return none, err
	}
	found, err := query.Statements(s.DB.Read(ctx), asked, b.current, team.ID)
	if err != nil {
		return none, err
	}
	if len(found) == 0 {
		return none, fault.New(fault.NotFound, "%s has no statement for %s: the team was made later.", team.Name, asked.Name())
	}
	return found[0], nil
}

// Statements lists a team's statements, newest first, beginning with this month's provisional one.
func (s *Service) Statements(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (statements paging.Page[ledger.Statement], err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return statements, err
	}
	b, err := s.books(ctx)
	if err != nil {
		return statements, err
	}
	month, err := b.parse(page.Cursor)
	if err != nil {
		return statements, paging.BadCursor()
	}
	var all []ledger.Statement
	for ; !month.Before(b.first) && len(all) <= page.Size(); month = month.Add(-1) {
		found, err := query.Statements(s.DB.Read(ctx), month, b.current, team.ID)
		if err != nil {
			return statements, err
		}
		all = append(all, found...)
	}
	return paging.Cut(page, all, func(last ledger.Statement) string { return last.Month.Add(-1).String() }), nil
}
