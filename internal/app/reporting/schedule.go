package reporting

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
)

const defaultMinute = 8 * 60

// Schedule is when one of a subject's reports is made, and who gets it.
type Schedule struct {
	TeamID  int64   `gorm:"primaryKey;autoIncrement:false"`
	Cadence Cadence `gorm:"primaryKey"`
	Paused  bool
	// Minute counts from midnight. Day is of the week, from 1 for Monday, or of the month.
	Minute, Day int
	// Zone is empty for the billing zone.
	Zone string
	// ToManagers sends it to the team's owners and maintainers, or the organisation's to its administrators.
	ToManagers bool
	// Recipients are the addresses of other people who get it.
	Recipients []string `gorm:"serializer:json"`
	// The next report is the first to fall due after Since. A daily one goes on from CoveredUntil.
	Since        time.Time
	CoveredUntil *time.Time

	Subject  Subject        `gorm:"-"`
	Location *time.Location `gorm:"-"`
}

// TableName implements GORM's Tabler.
func (Schedule) TableName() string { return "report_schedules" }

// Time is the time of day, such as 08:00.
func (s Schedule) Time() string { return fmt.Sprintf("%02d:%02d", s.Minute/60, s.Minute%60) }

// Next is when the next report falls due, unless the schedule is paused.
func (s Schedule) Next() time.Time { return s.timetable().next(s.Since) }

func (s Schedule) due(now time.Time) bool { return !s.Paused && !s.Next().After(now) }

func (s Schedule) timetable() timetable { return timetable{s.Cadence, s.Minute, s.Day, s.Location} }

func (s *Schedule) save(tx db.Tx) error {
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(s).Error
}

// Schedules lists the three schedules of a team, or of the organisation if the slug is "".
func (s *Service) Schedules(ctx context.Context, actor authz.Actor, slug string) ([]Schedule, error) {
	subject, err := s.subjectFor(ctx, actor, authz.ReadReports, slug)
	if err != nil {
		return nil, err
	}
	return schedulesOf(s.DB.Read(ctx), s.Clock.Now(), subject)
}

// ScheduleToChange reads one schedule, for someone who may change it.
func (s *Service) ScheduleToChange(ctx context.Context, actor authz.Actor, slug string, cadence Cadence) (Schedule, error) {
	subject, err := s.subjectFor(ctx, actor, authz.ManageReports, slug)
	if err != nil {
		return Schedule{}, err
	}
	return scheduleOf(s.DB.Read(ctx), s.Clock.Now(), subject, cadence)
}

// lockSchedule reads a schedule, and keeps other replicas from it until the transaction ends.
func lockSchedule(tx db.Tx, now time.Time, subject Subject, cadence Cadence) (Schedule, error) {
	if err := tx.Lock(fmt.Sprint("reports of ", subject.ID)); err != nil {
		return Schedule{}, err
	}
	return scheduleOf(tx, now, subject, cadence)
}

func scheduleOf(tx db.Tx, now time.Time, subject Subject, cadence Cadence) (Schedule, error) {
	if err := cadence.check(); err != nil {
		return Schedule{}, err
	}
	all, err := schedulesOf(tx, now, subject)
	if err != nil {
		return Schedule{}, err
	}
	return all[slices.Index(Cadences, cadence)], nil
}

// schedulesOf gives each subject's three schedules: those that are stored, and otherwise the defaults.
func schedulesOf(tx db.Tx, now time.Time, subjects ...Subject) (all []Schedule, err error) {
	billing, err := ledger.ReadSettings(tx)
	if err != nil {
		return nil, err
	}
	place := map[int64]int{}
	for _, subject := range subjects {
		if subject.ID == 0 && subject.CreatedAt.IsZero() {
			if err := tx.Raw("SELECT coalesce(min(created_at), ?) FROM teams", now).Scan(&subject.CreatedAt).Error; err != nil {
				return nil, err
			}
		}
		place[subject.ID] = len(all)
		for _, cadence := range Cadences {
			all = append(all, Schedule{
				TeamID: subject.ID, Cadence: cadence, Minute: defaultMinute, Day: 1, ToManagers: true, Recipients: []string{},
				Since: subject.CreatedAt, Subject: subject, Location: billing.Zone,
			})
		}
	}
	var stored []Schedule
	if err := tx.Where("team_id IN ?", db.Column(subjects, func(s *Subject) int64 { return s.ID })).Find(&stored).Error; err != nil {
		return nil, err
	}
	for _, schedule := range stored {
		slot := &all[place[schedule.TeamID]+slices.Index(Cadences, schedule.Cadence)]
		schedule.Subject, schedule.Location = slot.Subject, billing.Zone
		if schedule.Zone != "" {
			if schedule.Location, err = zoneNamed(schedule.Zone); err != nil {
				return nil, err
			}
		}
		*slot = schedule
	}
	return all, nil
}

func zoneNamed(name string) (*time.Location, error) {
	zone, err := ledger.ParseZone(name)
	if err != nil {
		return nil, fault.Field("zone", "The zone %.64q is not an IANA name, such as UTC, Europe/Berlin or Asia/Shanghai.", name)
	}
	return zone, nil
}

func (s Schedule) target() string {
	return cmp.Or(s.Subject.Slug, "organisation") + " " + string(s.Cadence)
}
