package budgeting

import (
	"context"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// CostCentres lists a team's cost centres over time or, if slug is empty, those of every team that the actor may read.
func (s *Service) CostCentres(ctx context.Context, actor authz.Actor, slug string) ([]query.CostCentreSpan, error) {
	scope, err := s.ScopeFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return nil, err
	}
	return query.CostCentreSpans(s.DB.Read(ctx), scope)
}

// SetCostCentre sends a team's costs to code from a day such as 2026-12-01, which may be left empty.
func (s *Service) SetCostCentre(ctx context.Context, actor authz.Actor, slug, code, from string) (centre ledger.CostCentre, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageBudgets, slug)
	if err != nil {
		return centre, err
	}
	centre = ledger.CostCentre{TeamID: team.ID, Code: code}
	if strings.TrimSpace(from) != "" {
		if centre.FromDay, err = ledger.ParseDay(from); err != nil {
			return centre, fault.Field("from", "The first day must be a date such as 2026-12-01.")
		}
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		// The lock keeps a month from closing meanwhile.
		desk, err := ledger.Lock(ch.Tx, s.Clock)
		if err != nil {
			return err
		}
		return setCostCentre(ch, desk, team, &centre)
	})
	return centre, err
}

func setCostCentre(ch *core.Change, desk *ledger.Desk, team identity.Team, centre *ledger.CostCentre) error {
	before, err := desk.SetCostCentre(centre)
	if err != nil || before == centre.Code {
		return err
	}
	return record(ch, team, audit.Event{
		Action: "billing.cost_centre", Before: audit.Fields{"cost_centre": before},
		After: audit.Fields{"cost_centre": centre.Code, "from": centre.FromDay.Format(time.DateOnly)},
	})
}
