package closing

import (
	"context"
	"errors"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/money"
	"skillyard/internal/query"
)

// refundBatch bounds how long the calls of the teams concerned wait.
const refundBatch = 500

// SpanForm is the calls to a skill that began from Since and before Until. Each is an RFC 3339
// time, or a date with or without a time of day in the billing zone.
type SpanForm struct{ Skill, Since, Until string }

// Preview is what refunding a span would do.
type Preview struct {
	Skill string
	// Since and Until are in the billing zone. Until is never in the future.
	Since, Until time.Time
	Teams        []query.Refundable
	Calls        int64
	Amount       money.Amount
	// Late counts those of the calls that are in closed months, and Refunded the calls that are left out.
	Late, Refunded int64
}

type span struct {
	skill             *catalog.Listing
	since, until, end time.Time
}

// span reads a form. end is until, or now if that is earlier: later calls were in no preview.
func (s *Service) span(ctx context.Context, actor authz.Actor, form SpanForm) (sp span, err error) {
	if err := s.Authorize(actor, authz.Correct, authz.Org()); err != nil {
		return sp, err
	}
	settings, err := ledger.ReadSettings(s.DB.Read(ctx))
	if err != nil {
		return sp, err
	}
	// Finance may refund a skill that the catalogue hides from it, since it sees the charges.
	if sp.skill, err = catalog.Find(s.DB.Read(ctx), strings.TrimSpace(form.Skill)); fault.Is(err, fault.NotFound) {
		return sp, fault.From(err).At("skill")
	} else if err != nil {
		return sp, err
	}
	if sp.since, err = parseMoment("since", form.Since, settings.Zone); err != nil {
		return sp, err
	}
	if sp.until, err = parseMoment("until", form.Until, settings.Zone); err != nil {
		return sp, err
	}
	if !sp.since.Before(sp.until) {
		return sp, fault.Field("until", "The span must end after it begins.")
	}
	if sp.end = s.Clock.Now().Truncate(time.Millisecond).Add(time.Millisecond).In(settings.Zone); sp.until.Before(sp.end) {
		sp.end = sp.until
	}
	if !sp.since.Before(sp.end) {
		return sp, fault.Field("since", "The span begins in the future. Times without an offset are in the billing zone, %s.", settings.Zone)
	}
	return sp, nil
}

func parseMoment(field, typed string, zone *time.Location) (time.Time, error) {
	typed = strings.Replace(strings.TrimSpace(typed), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, typed, zone); err == nil {
			return moment.In(zone), nil
		}
	}
	return time.Time{}, fault.Field(field, "The time %q must be written like 2026-12-31T14:30, in the billing zone, or 2026-12-31T14:30:00Z.", field)
}

// PreviewRefund says whom RefundSpan would give what, and changes nothing.
func (s *Service) PreviewRefund(ctx context.Context, actor authz.Actor, form SpanForm) (Preview, error) {
	sp, err := s.span(ctx, actor, form)
	if err != nil {
		return Preview{}, err
	}
	rows, err := query.RefundableIn(s.DB.Read(ctx), query.SpanOf(sp.skill.ID, sp.since, sp.end))
	p := Preview{Skill: sp.skill.Name, Since: sp.since, Until: sp.end}
	for _, row := range rows {
		p.Calls, p.Amount, p.Late, p.Refunded = p.Calls+row.Calls, p.Amount+row.Amount, p.Late+row.Late, p.Refunded+row.Refunded
		if row.Calls > 0 {
			p.Teams = append(p.Teams, row)
		}
	}
	return p, err
}

// RefundSpan refunds every paid call of a span that has not been refunded. If it is cut off, a
// repeat or FinishRefunds goes on from where it stopped.
func (s *Service) RefundSpan(ctx context.Context, actor authz.Actor, form SpanForm, why Why) (none query.Correction, err error) {
	sp, err := s.span(ctx, actor, form)
	if err != nil {
		return none, err
	}
	c := &ledger.Correction{Kind: ledger.SpanRefund, SkillID: sp.skill.ID, Since: &sp.since, Until: &sp.end, NextCall: new(query.SpanOf(sp.skill.ID, sp.since, sp.end).First)}
	_, err = s.correct(ctx, actor, c, why, []any{sp.skill.ID, sp.since.UnixMilli(), sp.until.UnixMilli()}, func(ch *core.Change) error {
		return ch.Audit(audit.Event{Action: "billing.refund_span", TeamID: sp.skill.TeamID, Target: sp.skill.Name, After: audit.Fields{
			"correction": c.ID, "since": sp.since, "until": sp.end, "reason": c.Reason,
		}})
	})
	if err == nil {
		err = s.finish(ctx, actor, c.ID)
	}
	if err != nil {
		return none, err
	}
	return query.CorrectionByID(s.DB.Read(ctx), c.ID)
}

// FinishRefunds goes on with the spans whose refund was cut off. It is a job.
func (s *Service) FinishRefunds(ctx context.Context) error {
	unfinished, err := ledger.UnfinishedCorrections(s.DB.Read(ctx))
	for _, c := range unfinished {
		err = errors.Join(err, s.finish(ctx, authz.System(), c.ID))
	}
	return err
}

func (s *Service) finish(ctx context.Context, actor authz.Actor, id int64) (err error) {
	for more := true; more && err == nil; {
		err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
			c, err := ledger.LockCorrection(ch.Tx, id)
			if more = c.NextCall != nil; err != nil || !more {
				return err
			}
			return s.refundNextBatch(ch, &c)
		})
	}
	return err
}

// refundNextBatch ends with a batch that is empty, so that no team's calls wait while all are told.
func (s *Service) refundNextBatch(ch *core.Change, c *ledger.Correction) error {
	rest := query.SpanOf(c.SkillID, *c.Since, *c.Until)
	rest.First = *c.NextCall
	charges, err := rest.FirstCharges(ch.Tx, refundBatch+1)
	if err != nil {
		return err
	}
	switch {
	case len(charges) == 0:
		c.NextCall = nil
		err = announceSpan(ch, c)
	case len(charges) > refundBatch:
		c.NextCall, charges = &charges[refundBatch].CallID, charges[:refundBatch]
	default:
		c.NextCall = &rest.End
	}
	if err == nil {
		err = ch.Save(c).Error
	}
	if err == nil {
		_, err = ledger.Refund(ch.Tx, s.Clock, c, charges...)
	}
	return err
}

func announceSpan(ch *core.Change, c *ledger.Correction) error {
	done, err := query.CorrectionByID(ch.Tx, c.ID)
	if err != nil {
		return err
	}
	err = ch.Audit(audit.Event{Action: "billing.refund", Target: done.Skill, After: audit.Fields{
		"correction": c.ID, "calls": done.Calls, "teams": done.Teams, "amount": (-done.Cost).String(), "reason": c.Reason,
	}})
	if err != nil {
		return err
	}
	return tellOfRefund(ch, c)
}
