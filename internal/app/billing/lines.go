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

// LineFilter picks ledger lines. What is left empty does not narrow them.
type LineFilter struct {
	// Day wins over Month. With neither, it is this month.
	Month, Day string
	// Kind is a ledger.Kind; "cost" for charges and corrections together; "funds" for grants, allowances
	// and expiry; or, in a team's ledger, "earning".
	Kind string
	// Team paid and Provider earned. Both are slugs.
	Team, Provider string
	Skill          string
	// Caller is agent:ID or user:ID.
	Caller     string
	CostCentre string
	// Corrects is the closed month that late corrections are about, or "none" for all other lines.
	Corrects string
}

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
