package reporting

import (
	"context"
	"slices"
	"strings"
	"time"

	"skillyard/internal/app/accounts"
	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const maxRecipients = 50

// ScheduleChange changes the parts of a Schedule that are not nil.
type ScheduleChange struct {
	Paused, ToManagers *bool
	Time, Zone         *string
	Day                *int
	Recipients         *[]string
}

// SetSchedule changes a schedule of a team, or of the organisation if the slug is "".
func (s *Service) SetSchedule(ctx context.Context, actor authz.Actor, slug string, cadence Cadence, change ScheduleChange) (after Schedule, err error) {
	subject, err := s.subjectFor(ctx, actor, authz.ManageReports, slug)
	if err != nil {
		return after, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		before, err := lockSchedule(ch.Tx, ch.Now, subject, cadence)
		if err != nil {
			return err
		}
		if after, err = before.with(change); err != nil {
			return err
		}
		if change.Recipients != nil {
			if after.Recipients, err = s.cleanRecipients(ch.Tx, subject, *change.Recipients); err != nil {
				return err
			}
		}
		// A new time or a fresh start makes no report overdue, and one that is overdue already stays so.
		if !before.due(ch.Now) {
			after.Since = ch.Now
		}
		if before.Paused {
			after.CoveredUntil = nil
		}
		if err := after.save(ch.Tx); err != nil {
			return err
		}
		if after, err = scheduleOf(ch.Tx, ch.Now, subject, cadence); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "report.schedule", TeamID: subject.ID, Target: after.target(), Before: before.fields(), After: after.fields()})
	})
	return after, err
}

func (s Schedule) with(change ScheduleChange) (Schedule, error) {
	if change.Paused != nil {
		s.Paused = *change.Paused
	}
	if change.ToManagers != nil {
		s.ToManagers = *change.ToManagers
	}
	if change.Time != nil {
		t, err := time.Parse("15:04", strings.TrimSpace(*change.Time))
		if err != nil {
			return s, fault.Field("time", "The time is on the 24-hour clock, such as 08:00 or 17:30.")
		}
		s.Minute = t.Hour()*60 + t.Minute()
	}
	if change.Zone != nil {
		s.Zone = strings.TrimSpace(*change.Zone)
		if _, err := zoneNamed(s.Zone); err != nil {
			return s, err
		}
	}
	if change.Day != nil {
		s.Day = *change.Day
	}
	switch {
	case s.Cadence == Daily && s.Day != 1:
		return s, fault.Field("day", "A daily report has no day.")
	case s.Cadence == Weekly && (s.Day < 1 || s.Day > 7):
		return s, fault.Field("day", "The day of the week is from 1 for Monday to 7 for Sunday.")
	case s.Day < 1 || s.Day > 31:
		return s, fault.Field("day", "The day of the month is from 1 to 31.")
	}
	return s, nil
}

// cleanRecipients takes only people, since nobody could say what a bare address may see.
func (s *Service) cleanRecipients(tx db.Tx, subject Subject, typed []string) ([]string, error) {
	if len(typed) > maxRecipients {
		return nil, fault.Field("recipients", "A report names at most %d recipients.", maxRecipients)
	}
	addresses := []string{}
	for _, address := range typed {
		var person authz.Actor
		user, err := identity.UserByEmail(tx, address)
		if err == nil {
			person, err = accounts.ActorOf(tx, user.ID)
		}
		if err != nil && !fault.Is(err, fault.NotFound) {
			return nil, err
		}
		if !s.mayRead(person, subject) {
			return nil, fault.Field("recipients", "%.80q is not the address of a person who may read these reports.", address)
		}
		addresses = append(addresses, user.Email)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}

func (s Schedule) fields() audit.Fields {
	return audit.Fields{
		"paused": s.Paused, "time": s.Time(), "day": s.Day, "zone": s.Location.String(),
		"to_managers": s.ToManagers, "recipients": strings.Join(s.Recipients, ", "),
	}
}
