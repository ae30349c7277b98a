package billing

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// LineFilter picks a team's ledger lines. An empty Month is this month, and an empty Kind is every kind.
type LineFilter struct{ Month, Kind string }

// Lines lists a team's ledger for a month, newest first.
func (s *Service) Lines(ctx context.Context, actor authz.Actor, slug string, filter LineFilter, page paging.Request) (none paging.Page[query.LedgerLine], err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return none, err
	}
	period, err := s.period(ctx, filter.Month)
	if err != nil {
		return none, err
	}
	if filter.Kind != "" && !slices.Contains(query.LineKinds, filter.Kind) {
		return none, fault.Field("kind", "The kind must be one of: %s.", strings.Join(query.LineKinds, ", "))
	}
	return query.LedgerLines(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadBilling), team.ID, period.Month, filter.Kind, page)
}
