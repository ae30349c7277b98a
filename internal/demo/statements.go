package demo

import (
	"context"
	"time"

	"skillyard/internal/app/closing"
	"skillyard/internal/authz"
	"skillyard/internal/gateway"
)

// closeMonths has finance close each month on the third of the next. The story is longer than any
// month by more than that, so its first month is always closed, and gets a late correction.
func closeMonths(s *story) {
	start := s.settings.Day(s.day(0))
	first := s.settings.Month(s.day(0))
	for month := first; ; month = month.Add(1) {
		over := int(month.Add(1).First().Sub(start) / (24 * time.Hour))
		if over+2 >= days {
			return
		}
		s.on(over, financeEmail, func(ctx context.Context, _ authz.Actor) error { return s.app.Closing.Advance(ctx) })
		s.on(over+2, financeEmail, func(ctx context.Context, actor authz.Actor) error {
			_, err := s.app.Closing.Close(ctx, actor, month.String())
			return err
		})
		if month == first {
			s.on(over+5, financeEmail, func(ctx context.Context, actor authz.Actor) error {
				_, err := s.app.Closing.Adjust(ctx, actor, support, closing.AdjustmentForm{
					Why: closing.Why{Reason: "Demo data: trial calls that were meant to be free"}, Direction: "down", Amount: "0.75", Month: first.String(),
				})
				return err
			})
		}
	}
}

// refundCalls gives back a day of the slow spell, and one recent call.
func refundCalls(s *story) {
	s.on(slowSpell.lastDay+2, financeEmail, func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Closing.RefundSpan(ctx, actor, closing.SpanForm{
			Skill: slowSpell.skill, Since: s.day(slowSpell.firstDay).Format(time.RFC3339), Until: s.day(slowSpell.lastDay + 1).Format(time.RFC3339),
		}, closing.Why{Reason: "Demo data: too slow to be of use for three days"})
		return err
	})
	for _, c := range s.calls {
		paid := c.outcome == gateway.Succeeded && offerings[c.skill].team != c.agent.team && s.skills[c.skill].Manifest.Price.Each > 0
		if paid && c.agent.team == support && c.startedAt.After(s.day(days-6)) && c.startedAt.Before(s.day(days-1)) {
			s.on(days-1, financeEmail, func(ctx context.Context, actor authz.Actor) error {
				_, err := s.app.Closing.RefundCall(ctx, actor, c.id.String(), closing.Why{Reason: "Demo data: the answer was about another customer"})
				return err
			})
			return
		}
	}
}
