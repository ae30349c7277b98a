package closing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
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
