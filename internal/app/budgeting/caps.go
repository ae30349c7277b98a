package budgeting

import (
	"context"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// Cap is a monthly cap and this month's use of it. Name is its agent's, or its subscription's skill's or category's.
type Cap struct {
	query.Spender
	Use

	id, teamID int64
}

// Caps lists a team's caps.
func (s *Service) Caps(ctx context.Context, actor authz.Actor, slug string) ([]Cap, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadBilling, slug)
	if err != nil {
		return nil, err
	}
	return capsIn(s.DB.Read(ctx), only(team.ID), s.Clock.Now())
}

func capsIn(tx db.Tx, scope authz.Scope, now time.Time) ([]Cap, error) {
	settings, err := ledger.ReadSettings(tx)
	if err != nil {
		return nil, err
	}
	rows, err := query.CapsInUse(tx, scope, settings, now)
	caps := make([]Cap, len(rows))
	for i, c := range rows {
		caps[i] = Cap{query.Spender{Spender: c.Spender, Name: c.Name}, useOf(settings, now, c.Amount, c.Spent, c.Pace), c.ID, c.TeamID}
	}
	return caps, err
}

// Spenders lists what a team can put a cap on.
func (s *Service) Spenders(ctx context.Context, actor authz.Actor, slug string) ([]query.Spender, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageCaps, slug)
	if err != nil {
		return nil, err
	}
	return query.SpendersOf(s.DB.Read(ctx), team.ID)
}

// SetCap caps what an agent or a subscription may cost in a month, this one included.
func (s *Service) SetCap(ctx context.Context, actor authz.Actor, slug string, spender ledger.Spender, amount string) (Cap, error) {
	return s.changeCap(ctx, actor, slug, spender, "cap.set", func(desk *ledger.Desk, teamID int64) error {
		most, err := parseAmount("monthly_cap", amount)
		if err != nil {
			return err
		}
		return desk.SetCap(teamID, spender, most)
	})
}

// RemoveCap lifts a cap, if there is one.
func (s *Service) RemoveCap(ctx context.Context, actor authz.Actor, slug string, spender ledger.Spender) error {
	_, err := s.changeCap(ctx, actor, slug, spender, "cap.remove", func(desk *ledger.Desk, _ int64) error { return desk.RemoveCap(spender) })
	return err
}

func (s *Service) changeCap(ctx context.Context, actor authz.Actor, slug string, spender ledger.Spender, action string, change func(*ledger.Desk, int64) error) (after Cap, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageCaps, slug)
	if err != nil {
		return after, err
	}
	spenders, err := query.SpendersOf(s.DB.Read(ctx), team.ID)
	if err != nil {
		return after, err
	}
	if !slices.ContainsFunc(spenders, func(known query.Spender) bool { return known.Spender == spender }) {
		return after, fault.New(fault.NotFound, "The team has no such agent, and no such subscription that can have a cap. For a skill that a category took in, cap the category's subscription.")
	}
	err = s.changeLimits(ctx, actor, []int64{team.ID}, func(ch *core.Change, desk *ledger.Desk) error {
		before, err := capOn(ch.Tx, team.ID, spender, desk.Now)
		if err != nil {
			return err
		}
		if err := change(desk, team.ID); err != nil {
			return err
		}
		if after, err = capOn(ch.Tx, team.ID, spender, desk.Now); err != nil || after == before {
			return err
		}
		return record(ch, team, audit.Event{Action: action, Before: before.fields(), After: after.fields()})
	})
	return after, err
}

// capOn returns the zero value if the spender has no cap.
func capOn(tx db.Tx, teamID int64, spender ledger.Spender, now time.Time) (Cap, error) {
	caps, err := capsIn(tx, only(teamID), now)
	for _, c := range caps {
		if c.Spender.Spender == spender {
			return c, nil
		}
	}
	return Cap{}, err
}

// Kind is "agent" or "subscription".
func (c Cap) Kind() string {
	if c.AgentID != 0 {
		return "agent"
	}
	return "subscription"
}

func (c Cap) fields() audit.Fields {
	if c.id == 0 {
		return nil
	}
	return audit.Fields{c.Kind(): c.Name, "monthly_cap": c.Amount.String()}
}
