package reporting

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/identity"
	"skillyard/internal/query"
)

const keptFor = 400 * 24 * time.Hour

// RunDue awards last month's badges and makes the reports that have fallen due. One that fails holds up no other.
func (s *Service) RunDue(ctx context.Context) error {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	failures := s.awardBadges(ctx, monthStart(now.UTC()).AddDate(0, -1, 0))
	subjects, err := subjectsIn(tx, authz.Scope{All: true})
	if err != nil {
		return err
	}
	archived, err := identity.ArchivedTeams(tx)
	if err != nil {
		return err
	}
	schedules, err := schedulesOf(tx, now, subjects...)
	for _, schedule := range schedules {
		if !schedule.due(now) || slices.Contains(archived, schedule.TeamID) {
			continue
		}
		if err := s.QuietChange(ctx, authz.System(), func(ch *core.Change) error { return s.run(ch, schedule) }); err != nil {
			failures = errors.Join(failures, fmt.Errorf("the %s report: %w", schedule.target(), err))
		}
	}
	return errors.Join(failures, err)
}

// DeleteOld removes the reports that are no longer kept.
func (s *Service) DeleteOld(ctx context.Context) error {
	return s.DB.Read(ctx).Delete(&stored{}, "made_at < ?", s.Clock.Now().Add(-keptFor)).Error
}

// run commits a report, its mail and the schedule's advance together. After downtime it makes one
// report, the latest; a daily one then reaches back over the whole gap, so that no release goes untold.
func (s *Service) run(ch *core.Change, seen Schedule) error {
	schedule, err := lockSchedule(ch.Tx, ch.Now, seen.Subject, seen.Cadence)
	if err != nil || !schedule.due(ch.Now) {
		return err
	}
	table, first, covered := schedule.timetable(), schedule.Next(), schedule.CoveredUntil
	due := table.latest(first, ch.Now)
	p := table.scheduled(due)
	if schedule.Cadence == Daily {
		if p.from = table.scheduled(first).from; covered != nil {
			p.from = *covered
		}
	}
	// A schedule that was moved to a later hour can come upon a week or month that it has reported.
	fresh := covered == nil || p.until.After(*covered)
	if schedule.Since = due; fresh {
		schedule.CoveredUntil = &p.until
	}
	if err := schedule.save(ch.Tx); err != nil || !fresh {
		return err
	}
	skills, err := query.ReportedSkills(ch.Tx, schedule.Subject.owners())
	if err != nil || len(skills) == 0 {
		return err
	}
	_, err = s.issue(ch, schedule, p, skills)
	return err
}

// Sent is a report that has just been made, and how many people it is being mailed to.
type Sent struct {
	ID         int64
	Recipients int
}

// SendNow makes and mails a report that runs up to this moment. The schedule goes on as it was.
func (s *Service) SendNow(ctx context.Context, actor authz.Actor, slug string, cadence Cadence) (sent Sent, err error) {
	schedule, err := s.ScheduleToChange(ctx, actor, slug, cadence)
	if err != nil {
		return sent, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		skills, err := query.ReportedSkills(ch.Tx, schedule.Subject.owners())
		if err != nil {
			return err
		}
		if sent, err = s.issue(ch, schedule, schedule.timetable().soFar(ch.Now), skills); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "report.send", TeamID: schedule.TeamID, Target: schedule.target(), After: audit.Fields{"report": sent.ID, "recipients": sent.Recipients}})
	})
	return sent, err
}

func (s *Service) issue(ch *core.Change, schedule Schedule, p period, skills []query.ReportedSkill) (sent Sent, err error) {
	report := stored{Heading: Heading{TeamID: schedule.TeamID, Cadence: schedule.Cadence, Zone: schedule.Location.String(), StartsAt: p.from, EndsAt: p.until, MadeAt: ch.Now}}
	if p.running {
		report.AskedBy = ch.Actor.Name
	}
	if report.Facts, err = gather(ch.Tx, schedule, p, skills); err != nil {
		return sent, err
	}
	if err := ch.Create(&report).Error; err != nil {
		return sent, err
	}
	sent.ID = report.ID
	sent.Recipients, err = s.queueMail(ch, schedule, report.ID)
	return sent, err
}
