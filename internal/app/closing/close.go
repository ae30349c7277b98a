package closing

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/notify"
	"skillyard/internal/query"
)

// ReviewTime is how long finance has from being told of a draft until it closes by itself.
const ReviewTime = 72 * time.Hour

// Close makes a month's statements final. Months close in order.
func (s *Service) Close(ctx context.Context, actor authz.Actor, month string) (Period, error) {
	if err := s.Authorize(actor, authz.CloseMonth, authz.Org()); err != nil {
		return Period{}, err
	}
	asked, err := ledger.ParseMonth(month)
	if err != nil {
		return Period{}, err
	}
	if err := s.atDesk(ctx, actor, func(ch *core.Change, desk *ledger.Desk) error { return s.close(ch, desk, asked) }); err != nil {
		return Period{}, err
	}
	periods, err := s.periods(ctx)
	return periodOf(periods, asked), err
}

// Advance is the job of the month's end. It turns the month, drafts each that is over, and closes
// each whose review has run out. Racing replicas do each of these once.
func (s *Service) Advance(ctx context.Context) error {
	if err := s.turn(ctx); err != nil {
		return err
	}
	periods, err := s.periods(ctx)
	for i := len(periods) - 1; i >= 0 && err == nil; i-- {
		switch p := periods[i]; {
		case p.Status != ledger.Draft:
		case p.ClosesAt.IsZero():
			err = s.atDesk(ctx, authz.System(), func(ch *core.Change, desk *ledger.Desk) error { return draft(ch, desk, p.Month) })
		case !s.Clock.Now().Before(p.ClosesAt):
			err = s.atDesk(ctx, authz.System(), func(ch *core.Change, desk *ledger.Desk) error {
				// An earlier month may still be in review, or another replica may have come first.
				if b, err := s.booksIn(ch.Tx); err != nil || b.nextToClose() != p.Month {
					return err
				}
				return s.close(ch, desk, p.Month)
			})
		}
	}
	return err
}

func (s *Service) turn(ctx context.Context) error {
	return s.DB.Tx(ctx, func(tx db.Tx) error { return ledger.Turn(tx, s.Clock) })
}

// atDesk holds off grants, corrections and other closes, but no call. A turn locks every team, so it commits first.
func (s *Service) atDesk(ctx context.Context, actor authz.Actor, work func(*core.Change, *ledger.Desk) error) error {
	if err := s.turn(ctx); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		desk, err := ledger.Lock(ch.Tx, s.Clock)
		if err != nil {
			return err
		}
		return work(ch, desk)
	})
}

func draft(ch *core.Change, desk *ledger.Desk, month ledger.Month) error {
	const action = "month.draft"
	if first, err := desk.MarkDrafted(month); err != nil || !first {
		return err
	}
	closes := desk.Now.Add(ReviewTime)
	if err := ch.Audit(audit.Event{Action: action, Target: month.String(), After: audit.Fields{"closes_at": closes}}); err != nil {
		return err
	}
	return ch.NotifyWhoMay(authz.CloseMonth, notify.Message{
		Kind: action, Link: reviewPath(month),
		Title: fmt.Sprintf("The statements for %s are ready for review. They close by themselves on %s.", month.Name(), closes.In(desk.Zone).Format("January 2 at 15:04 MST")),
	})
}

func (s *Service) close(ch *core.Change, desk *ledger.Desk, month ledger.Month) error {
	b, err := s.booksIn(ch.Tx)
	switch {
	case err != nil:
		return err
	case month.Before(b.first):
		return fault.New(fault.NotFound, "There is nothing to close: the books begin with %s.", b.first.Name()).At("month")
	case month.Before(b.current) && b.nextToClose().Before(month):
		return fault.New(fault.Conflict, "Months close in order. Close %s first.", b.nextToClose().Name()).At("month")
	}
	statements, err := query.Statements(ch.Tx, month, b.current, 0)
	if err != nil {
		return err
	}
	if err := desk.Issue(month, statements, ch.Actor.Name); err != nil {
		return err
	}
	if err := announceClose(ch, month, statements); err != nil {
		return err
	}
	for _, hook := range s.afterClose {
		if err := hook(ch, month); err != nil {
			return err
		}
	}
	return nil
}

// announceClose leaves out the teams to which nothing happened.
func announceClose(ch *core.Change, month ledger.Month, statements []ledger.Statement) error {
	const action = "month.close"
	var cost money.Amount
	for _, s := range statements {
		if cost += s.Costs.Total.Exact; len(s.Funds.Lines)+len(s.Costs.Lines)+len(s.Earnings.Lines) == 0 {
			continue
		}
		err := ch.NotifyOwners(s.TeamID, notify.Message{
			Kind: action, Link: statementPath(s.Team, month.String()),
			Title: fmt.Sprintf("The statement of %s for %s is final: %s", s.TeamName, month.Name(), s.Reference()),
		})
		if err != nil {
			return err
		}
	}
	if err := ch.Audit(audit.Event{Action: action, Target: month.String(), After: audit.Fields{"statements": len(statements), "cost": cost.String()}}); err != nil {
		return err
	}
	return ch.NotifyWhoMay(authz.CloseMonth, notify.Message{Kind: action, Link: reviewPath(month), Title: ch.Actor.Name + " closed " + month.Name()})
}

func reviewPath(month ledger.Month) string { return "/billing/statements?month=" + month.String() }
