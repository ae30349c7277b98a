package alerting

import (
	"context"
	"errors"
	"slices"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// Evaluate fires, raises and resolves every skill's alerts. While all is well it takes one query.
func (s *Service) Evaluate(ctx context.Context) error {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	ids, err := query.SkillsToJudge(tx, health.FiveMinutes.Since(now))
	if err != nil || len(ids) == 0 {
		return err
	}
	all, err := gather(tx, now, ids...)
	if err != nil {
		return err
	}
	var held []int64
	for _, id := range ids {
		e, due := all[id], len(all[id].overdue()) > 0
		for _, v := range e.judge() {
			if v.step == hold {
				held = append(held, e.alert(v.kind).ID)
			}
			more, failure := e.canDoMore(tx, v)
			due, err = due || more || v.step > hold, errors.Join(err, failure)
		}
		if due {
			err = errors.Join(err, s.Change(ctx, authz.System(), func(ch *core.Change) error { return act(ch, id) }))
		}
	}
	return errors.Join(err, alert.MarkSeen(tx, now, held...))
}

// act judges again under the locks, since another replica or the owner may have got there first.
func act(ch *core.Change, skillID int64) error {
	if err := catalog.Lock(ch.Tx); err != nil {
		return err
	}
	if err := alert.Lock(ch.Tx, skillID); err != nil {
		return err
	}
	listing, err := catalog.FindByID(ch.Tx, skillID)
	if err != nil {
		return err
	}
	all, err := gather(ch.Tx, ch.Now, skillID)
	if err != nil {
		return err
	}
	r := responder{ch, listing, all[skillID]}
	overdue := r.overdue()
	for _, v := range r.judge() {
		if more, err := r.canDoMore(ch.Tx, v); err != nil {
			return err
		} else if v.step <= hold && !more {
			continue
		}
		overdue = slices.DeleteFunc(overdue, func(a alert.Alert) bool { return a.Kind == v.kind })
		if err := r.take(v); err != nil {
			return err
		}
	}
	for _, a := range overdue {
		if err := ch.AnnounceAlert(listing, &a); err != nil {
			return err
		}
	}
	return nil
}

// responder carries out one skill's verdicts.
type responder struct {
	ch      *core.Change
	listing *catalog.Listing
	*evidence
}

func (r responder) take(v verdict) error {
	a := r.alert(v.kind)
	switch v.step {
	case resolve:
		return r.ch.ResolveAlert(r.listing, v.kind)
	case replace:
		if _, err := alert.Resolve(r.ch.Tx, r.listing.ID, v.kind, r.now); err != nil {
			return err
		}
		fallthrough
	case fire:
		a = &alert.Alert{SkillID: r.listing.ID, Kind: v.kind, Level: v.level, Summary: v.summary, VersionID: v.versionID, FiredAt: r.now}
		if fired, err := alert.Fire(r.ch.Tx, a); err != nil || !fired {
			return err
		}
		if known, err := r.alreadyKnown(v); err != nil || known {
			return err
		}
	}
	a.Degraded = a.Degraded && a.VersionID == v.versionID
	a.Level, a.Summary, a.VersionID, a.ByProbe, a.SeenAt = v.level, v.summary, v.versionID, v.byProbe, r.now
	a.AcknowledgedAt, a.AcknowledgedBy = nil, ""
	if err := r.respond(a, v.finding); err != nil {
		return err
	}
	return r.ch.AnnounceAlert(r.listing, a)
}

// alreadyKnown reports whether a new yellow alert would only repeat a schema alert or a breaker's notice.
func (r responder) alreadyKnown(v verdict) (bool, error) {
	if v.kind != alert.Errors || v.step != fire || v.level != alert.Yellow {
		return false, nil
	}
	if v.onlySchema {
		return true, nil
	}
	return query.BreakerStopped(r.ch.Tx, r.listing.ID, v.versionID, health.FiveMinutes.Since(r.now))
}
