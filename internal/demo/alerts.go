package demo

import (
	"context"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
)

// raiseAlerts leaves a resolved alert for the days of timeouts, and an open one for the bad hotfix.
func raiseAlerts(s *story) {
	slow := slowSpell.skill
	onSlowSkill := func(ctx context.Context, change func(*core.Change, *catalog.Listing) error) error {
		return s.app.Change(ctx, authz.System(), func(ch *core.Change) error {
			listing, err := catalog.Find(ch.Tx, slow)
			if err != nil {
				return err
			}
			return change(ch, listing)
		})
	}
	// The past has too few calls in any five minutes for the rules to have fired this one.
	s.on(slowSpell.firstDay, maintainerOf(data), func(ctx context.Context, actor authz.Actor) error {
		var fired alert.Alert
		err := onSlowSkill(ctx, func(ch *core.Change, listing *catalog.Listing) error {
			err := ch.FireAlert(listing, alert.Errors, alert.Orange, slow+" is slow, and many of its calls time out (made up for the demo).")
			if err == nil {
				fired, err = alert.Latest(ch.Tx, listing.ID, alert.Errors)
			}
			return err
		})
		if err == nil {
			_, err = s.app.Alerting.Acknowledge(ctx, actor, slow, fired.ID)
		}
		return err
	})
	s.on(slowSpell.lastDay+1, maintainerOf(data), func(ctx context.Context, actor authz.Actor) error {
		err := onSlowSkill(ctx, func(ch *core.Change, listing *catalog.Listing) error { return ch.ResolveAlert(listing, alert.Errors) })
		if err == nil {
			_, err = s.app.Alerting.ChangeRules(ctx, actor, slow, func(r *alert.Rules) { r.LeastCalls = 10 })
		}
		return err
	})

	s.steps = append(s.steps, step{s.afterHotfixFailures(4), maintainerEmail, func(ctx context.Context, actor authz.Actor) error {
		if err := s.app.Monitoring.Flush(ctx); err != nil {
			return err
		}
		if _, err := s.app.Alerting.ChangeRules(ctx, actor, badHotfix.skill, func(r *alert.Rules) { r.LeastCalls = 5 }); err != nil {
			return err
		}
		return s.app.Alerting.Evaluate(ctx)
	}})
}

// afterHotfixFailures is a moment just after the bad hotfix has failed n calls.
func (s *story) afterHotfixFailures(n int) time.Time {
	at := s.until.Add(-hotfixBefore)
	for _, c := range s.calls {
		if n > 0 && c.input != nil && c.err != nil && c.startedAt.After(at) {
			at, n = c.startedAt, n-1
		}
	}
	return at.Add(2*time.Second + time.Microsecond)
}
