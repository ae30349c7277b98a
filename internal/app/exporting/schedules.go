package exporting

import (
	"context"
	"slices"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/export"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

const maxRecipients = 20

// Schedule is an export that is made after each close.
type Schedule struct {
	ID      int64
	Format  string
	GroupBy export.Group
	// TeamID is nil, and Team empty, for every team.
	TeamID     *int64
	Team       string   `gorm:"->"`
	Recipients []string `gorm:"serializer:json"`
	CreatedAt  time.Time
}

// TableName implements GORM's Tabler.
func (Schedule) TableName() string { return "export_schedules" }

// ScheduleForm asks for a Schedule. Without recipients, its files only stay in the portal.
type ScheduleForm struct {
	Format, Group, Team string
	Recipients          []string
}

func readSchedules(tx db.Tx) (all []Schedule, err error) {
	err = tx.Raw(`SELECT s.*, coalesce(t.slug, '') AS team FROM export_schedules s LEFT JOIN teams t ON t.id = s.team_id ORDER BY s.id`).Scan(&all).Error
	return all, err
}

func findSchedule(tx db.Tx, id int64) (Schedule, error) {
	all, err := readSchedules(tx)
	if err != nil {
		return Schedule{}, err
	}
	if i := slices.IndexFunc(all, func(s Schedule) bool { return s.ID == id }); i >= 0 {
		return all[i], nil
	}
	return Schedule{}, fault.New(fault.NotFound, "There is no such scheduled export.")
}

// Schedules lists them, oldest first.
func (s *Service) Schedules(ctx context.Context, actor authz.Actor) ([]Schedule, error) {
	if err := s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return nil, err
	}
	return readSchedules(s.DB.Read(ctx))
}

// AddSchedule starts with the next close. It is a CONFLICT if the same export is already scheduled.
func (s *Service) AddSchedule(ctx context.Context, actor authz.Actor, form ScheduleForm) (added Schedule, err error) {
	if err = s.Authorize(actor, authz.ManageExports, authz.Org()); err != nil {
		return added, err
	}
	p, err := s.plan(ctx, actor, Request{Format: form.Format, Group: form.Group, Team: form.Team})
	if err != nil {
		return added, err
	}
	added = Schedule{Format: p.format.Name, GroupBy: p.group, Team: p.team.Slug, CreatedAt: s.Clock.Now()}
	if p.team.ID != 0 {
		added.TeamID = &p.team.ID
	}
	if added.Recipients, err = cleanRecipients(form.Recipients); err != nil {
		return added, err
	}
	err = s.changeSchedules(ctx, actor, func(ch *core.Change) error {
		all, err := readSchedules(ch.Tx)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, added.same) {
			return fault.New(fault.Conflict, "That export is already scheduled.")
		}
		if err := ch.Create(&added).Error; err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "export.schedule", Target: added.Format, After: added.fields()})
	})
	return added, err
}

// RemoveSchedule keeps the files that it made.
func (s *Service) RemoveSchedule(ctx context.Context, actor authz.Actor, id int64) error {
	if err := s.Authorize(actor, authz.ManageExports, authz.Org()); err != nil {
		return err
	}
	return s.changeSchedules(ctx, actor, func(ch *core.Change) error {
		schedule, err := findSchedule(ch.Tx, id)
		if err == nil {
			err = ch.Delete(&schedule).Error
		}
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "export.unschedule", Target: schedule.Format, Before: schedule.fields()})
	})
}

// changeSchedules runs one such change at a time.
func (s *Service) changeSchedules(ctx context.Context, actor authz.Actor, change func(*core.Change) error) error {
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := ch.Lock("export schedules"); err != nil {
			return err
		}
		return change(ch)
	})
}

func (s Schedule) same(other Schedule) bool {
	return s.Format == other.Format && s.GroupBy == other.GroupBy && s.Team == other.Team && slices.Equal(s.Recipients, other.Recipients)
}

func (s Schedule) fields() audit.Fields {
	return audit.Fields{"format": s.Format, "group": string(s.GroupBy), "team": s.Team, "recipients": strings.Join(s.Recipients, ", ")}
}

func cleanRecipients(typed []string) ([]string, error) {
	if len(typed) > maxRecipients {
		return nil, fault.Field("recipients", "An export goes to at most %d addresses. For more, use a mailing list.", maxRecipients)
	}
	addresses := make([]string, len(typed))
	for i, address := range typed {
		var err error
		if addresses[i], err = identity.CleanEmail(address); err != nil {
			return nil, fault.Field("recipients", "%.80q is not a mail address such as name@example.com.", address)
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses), nil
}
