package closing

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Why is what every correction comes with.
type Why struct {
	Reason string
	// IdempotencyKey, if not empty, makes a repeat return the first correction. A page puts a random one in its form.
	IdempotencyKey string
}

// AdjustmentForm is an adjustment as it was typed.
type AdjustmentForm struct {
	Why
	// Direction is "up" to add to the team's costs, or "down".
	Direction string
	Amount    string
	// Month is the month that it is about. Empty is this one.
	Month string
}

// Corrections lists every team's refunds and adjustments, newest first.
func (s *Service) Corrections(ctx context.Context, actor authz.Actor, page paging.Request) (none paging.Page[query.Correction], err error) {
	if err := s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return none, err
	}
	return query.Corrections(s.DB.Read(ctx), page)
}

// RefundCall gives a call's cost back to its team, from the team that earned it.
func (s *Service) RefundCall(ctx context.Context, actor authz.Actor, callID string, why Why) (none query.Correction, err error) {
	if err := s.Authorize(actor, authz.Correct, authz.Org()); err != nil {
		return none, err
	}
	id, _ := uuid.Parse(callID) // What is no id names no charge.
	charge, err := ledger.ChargeOf(s.DB.Read(ctx), id)
	if err != nil {
		return none, err
	}
	if charge.Amount == 0 {
		return none, fault.New(fault.NotFound, "Nothing was charged for a call with the id %.40q, so there is nothing to refund.", callID)
	}
	c := &ledger.Correction{Kind: ledger.CallRefund, CallID: &id, SkillID: charge.SkillID}
	return s.correct(ctx, actor, c, why, []any{id}, func(ch *core.Change) error {
		entries, err := ledger.Refund(ch.Tx, s.Clock, c, charge)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return fault.New(fault.Conflict, "This call has been refunded already.")
		}
		if err := auditEntry(ch, "billing.refund", id.String(), c, entries[0]); err != nil {
			return err
		}
		return tellOfRefund(ch, c)
	})
}

// Adjust adds to a team's costs or takes from them, against the funding account.
func (s *Service) Adjust(ctx context.Context, actor authz.Actor, slug string, form AdjustmentForm) (none query.Correction, err error) {
	team, err := s.TeamFor(ctx, actor, authz.Correct, slug)
	if err != nil {
		return none, err
	}
	entry, err := s.adjustment(ctx, form)
	if err != nil {
		return none, err
	}
	entry.Parties = ledger.Parties{TeamID: team.ID, UserID: actor.UserID}
	c := &ledger.Correction{Kind: ledger.Adjustment}
	return s.correct(ctx, actor, c, form.Why, []any{team.ID, entry.Kind, entry.Amount, entry.About}, func(ch *core.Change) error {
		desk, err := ledger.Lock(ch.Tx, s.Clock, team.ID)
		if err != nil {
			return err
		}
		if err := desk.Correct(c, entry); err != nil {
			return err
		}
		if err := auditEntry(ch, "billing.adjust", team.Slug, c, entry); err != nil {
			return err
		}
		return ch.NotifyOwners(team.ID, notify.Message{
			Kind: "billing.adjust", Link: statementPath(team.Slug, c.Month),
			Title: fmt.Sprintf("%s adjusted the costs of %s %s by %s %s: %s", actor.Name, team.Name, form.Direction, entry.Amount, desk.Currency, c.Reason),
		})
	})
}

func (s *Service) adjustment(ctx context.Context, form AdjustmentForm) (_ *ledger.Entry, err error) {
	entry := &ledger.Entry{Kind: map[string]ledger.Kind{"up": ledger.KindDebit, "down": ledger.KindCredit}[form.Direction]}
	if entry.Kind == "" {
		return nil, fault.Field("direction", "The direction must be up, to add to the team's costs, or down.")
	}
	if entry.Amount, err = money.Parse(form.Amount); err != nil {
		return nil, fault.Field("amount", "The amount %v.", err)
	}
	if entry.Amount <= 0 {
		return nil, fault.Field("amount", "The amount must be more than zero. The direction says which way it goes.")
	}
	if form.Month == "" {
		return entry, nil
	}
	b, err := s.books(ctx)
	if err != nil {
		return nil, err
	}
	if entry.About, err = b.parse(form.Month); err != nil {
		return nil, fault.Field("month", "%s", fault.From(err).Message)
	}
	return entry, nil
}

// correct stores a correction and acts on it in one transaction, unless it is a repeat.
func (s *Service) correct(ctx context.Context, actor authz.Actor, c *ledger.Correction, why Why, request []any, act func(*core.Change) error) (none query.Correction, err error) {
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		c.Reason, c.UserID, c.UserName, c.CreatedAt = why.Reason, actor.UserID, actor.Name, ch.Now
		if repeat, err := c.Claim(ch.Tx, why.IdempotencyKey, request...); repeat || err != nil {
			return err
		}
		return act(ch)
	})
	if err != nil {
		return none, err
	}
	return query.CorrectionByID(s.DB.Read(ctx), c.ID)
}

func auditEntry(ch *core.Change, action, target string, c *ledger.Correction, e *ledger.Entry) error {
	return ch.Audit(audit.Event{Action: action, TeamID: e.TeamID, Target: target, After: audit.Fields{
		"correction": c.ID, "entry": e.ID, "kind": e.Kind, "amount": e.Amount.String(), "reason": c.Reason, "month": c.Month, "corrects": c.Corrects,
	}})
}
