package budgeting

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
)

// TurnMonth starts the new month's allowances and caps at midnight, even if nobody calls.
func (s *Service) TurnMonth(ctx context.Context) error {
	return s.DB.Tx(ctx, func(tx db.Tx) error { return ledger.Turn(tx, s.Clock) })
}

// changeLimits runs a change to what some teams may spend, and then rearms the warnings that it has made untrue.
func (s *Service) changeLimits(ctx context.Context, actor authz.Actor, teamIDs []int64, change func(*core.Change, *ledger.Desk) error) error {
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		// Before the accounts, so that calls never wait for warnings to go out.
		if err := ch.Lock(warningsLock); err != nil {
			return err
		}
		desk, err := ledger.Lock(ch.Tx, s.Clock, teamIDs...)
		if err != nil {
			return err
		}
		before, err := limitsIn(ch.Tx, only(teamIDs...), desk.Now)
		if err != nil {
			return err
		}
		if err := change(ch, desk); err != nil {
			return err
		}
		return rearm(ch.Tx, only(teamIDs...), before, desk.Now)
	})
}

func record(ch *core.Change, team identity.Team, event audit.Event) error {
	event.TeamID, event.Target = team.ID, team.Slug
	return ch.Audit(event)
}

// announce audits a change and tells the team's owners.
func announce(ch *core.Change, team identity.Team, event audit.Event, title string) error {
	if err := record(ch, team, event); err != nil {
		return err
	}
	return ch.NotifyOwners(team.ID, notify.Message{Kind: event.Action, Link: budgetPath(team.Slug), Title: title})
}

func budgetPath(slug string) string { return "/teams/" + slug + "/billing/budget" }

func parseAmount(field, typed string) (money.Amount, error) {
	amount, err := money.Parse(typed)
	if err != nil {
		return 0, fault.Field(field, "The %s %v.", strings.ReplaceAll(field, "_", " "), err)
	}
	return amount, nil
}
