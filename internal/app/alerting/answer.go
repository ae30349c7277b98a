package alerting

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/query"
)

const maxMuteMinutes = 30 * 24 * 60

var errResolved = fault.New(fault.Conflict, "That alert has already resolved.")

// Acknowledge says that someone is dealing with an open alert.
func (s *Service) Acknowledge(ctx context.Context, actor authz.Actor, skill string, id int64) (query.Alert, error) {
	return s.answer(ctx, actor, skill, id, "alert.acknowledge", func(ch *core.Change, a *alert.Alert) (audit.Fields, error) {
		switch {
		case a.ResolvedAt != nil:
			return nil, errResolved
		case a.AcknowledgedAt != nil:
			return nil, nil
		}
		a.AcknowledgedAt, a.AcknowledgedBy, a.Withheld = &ch.Now, actor.Name, false
		return audit.Fields{"level": a.Level}, alert.Save(ch.Tx, a)
	})
}

// Mute keeps an open alert, and any of its kind that follow it, from sending anything for a time.
func (s *Service) Mute(ctx context.Context, actor authz.Actor, skill string, id int64, minutes int) (query.Alert, error) {
	return s.answer(ctx, actor, skill, id, "alert.mute", func(ch *core.Change, a *alert.Alert) (audit.Fields, error) {
		switch {
		case minutes < 1 || minutes > maxMuteMinutes:
			return nil, fault.Field("minutes", "An alert is muted for 1 to %d minutes, which is 30 days.", maxMuteMinutes)
		case a.ResolvedAt != nil:
			return nil, errResolved
		}
		until := ch.Now.Add(time.Duration(minutes) * time.Minute)
		return audit.Fields{"until": until.UTC().Format(time.RFC3339)}, alert.Mute(ch.Tx, a, &until)
	})
}

// Unmute ends a mute early.
func (s *Service) Unmute(ctx context.Context, actor authz.Actor, skill string, id int64) (query.Alert, error) {
	return s.answer(ctx, actor, skill, id, "alert.unmute", func(ch *core.Change, a *alert.Alert) (audit.Fields, error) {
		if !a.Muted(ch.Now) {
			return nil, nil
		}
		return audit.Fields{"level": a.Level}, alert.Mute(ch.Tx, a, nil)
	})
}

// answer changes an alert. change returns what the audit entry holds, or nil if there was nothing to do.
func (s *Service) answer(ctx context.Context, actor authz.Actor, skill string, id int64, action string,
	change func(*core.Change, *alert.Alert) (audit.Fields, error),
) (answered query.Alert, err error) {
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		listing, err := s.SkillFor(ch.Tx, actor, authz.ManageAlerts, skill)
		if err != nil {
			return err
		}
		if err := alert.Lock(ch.Tx, listing.ID); err != nil {
			return err
		}
		a, err := alert.Find(ch.Tx, listing.ID, id)
		if err != nil {
			return err
		}
		after, err := change(ch, &a)
		if err != nil {
			return err
		}
		if answered, err = query.AlertByID(ch.Tx, id); err != nil || after == nil {
			return err
		}
		return ch.Audit(audit.Event{Action: action, TeamID: listing.TeamID, Target: fmt.Sprintf("%s alert %d", listing.Name, id), After: after})
	})
	return answered, err
}
