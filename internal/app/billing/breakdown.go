package billing

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Breakdown is a month's money in parts. Total covers every page.
type Breakdown struct {
	Period
	paging.Page[query.Part]
	By    string
	Total query.Usage
	// Kind is the LineFilter.Kind of the whole.
	Kind string
}

// The ways to divide a team's money. The first of each is the default.
var (
	SpendingSplits = []string{"skill", "agent", "day"}
	EarningSplits  = []string{"customer", "skill", "day"}
)

var splits = map[string]query.Split{"skill": query.BySkill, "agent": query.ByCaller, "day": query.ByDay, "customer": query.ByCustomer}

func chooseSplit(by string, offered []string) (string, error) {
	if by = cmp.Or(by, offered[0]); !slices.Contains(offered, by) {
		return by, fault.Field("by", "This can be divided by %s.", strings.Join(offered, ", "))
	}
	return by, nil
}

func (b *Breakdown) fill(parts []query.Part, page paging.Request) (err error) {
	for _, part := range parts {
		b.Total.Calls += part.Calls
		b.Total.Units += part.Units
		b.Total.Amount += part.Amount
	}
	name := paging.ByName(func(p query.Part) string { return p.Name })
	if b.By == "day" {
		name, page = by(func(p query.Part) string { return p.Key }), page.Or("-name")
	}
	b.Page, err = paging.Sorted(page, parts, paging.Orders[query.Part]{
		"name":   name,
		"calls":  by(func(p query.Part) int64 { return p.Calls }),
		"amount": by(func(p query.Part) money.Amount { return p.Amount }),
	})
	return err
}

// Whole picks the ledger lines that add up to the total.
func (b Breakdown) Whole() LineFilter { return LineFilter{Month: b.Month.String(), Kind: b.Kind} }

// Behind picks the ledger lines that add up to a part.
func (b Breakdown) Behind(part query.Part) LineFilter {
	f := b.Whole()
	switch {
	case b.By == "cost_centre":
		f.CostCentre = cmp.Or(part.Key, query.NoCostCentre)
	case part.Key == "":
		f.Kind = "adjustment"
	case b.By == "skill":
		f.Skill = part.Key
	case b.By == "agent":
		f.Caller = part.Key
	case b.By == "day":
		f.Day = part.Key
	case b.By == "customer":
		f.Team = part.Key
	}
	return f
}

// Earnings divides what a team earned in a month by one of EarningSplits.
func (s *Service) Earnings(ctx context.Context, actor authz.Actor, slug, month, by string, page paging.Request) (b Breakdown, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return b, err
	}
	if by, err = chooseSplit(by, EarningSplits); err != nil {
		return b, err
	}
	return s.breakdown(ctx, Breakdown{By: by, Kind: "earning"}, month, page, func(tx db.Tx, month ledger.Month) ([]query.Part, error) {
		return query.Earnings(tx, only(team.ID), month, splits[by])
	})
}

// CostCentres divides a month's spending by the cost centre that each team had on each day.
func (s *Service) CostCentres(ctx context.Context, actor authz.Actor, month string, page paging.Request) (Breakdown, error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, "")
	if err != nil {
		return Breakdown{}, err
	}
	return s.breakdown(ctx, Breakdown{By: "cost_centre", Kind: "cost"}, month, page, func(tx db.Tx, month ledger.Month) ([]query.Part, error) {
		return query.SpendingByCostCentre(tx, scope, month)
	})
}

func (s *Service) breakdown(ctx context.Context, b Breakdown, month string, page paging.Request, read func(db.Tx, ledger.Month) ([]query.Part, error)) (Breakdown, error) {
	err := s.snapshot(ctx, month, func(tx db.Tx, period Period) error {
		b.Period = period
		parts, err := read(tx, b.Month)
		if err != nil {
			return err
		}
		return b.fill(parts, page)
	})
	return b, err
}

func only(teamID int64) authz.Scope { return authz.Scope{TeamIDs: []int64{teamID}} }
