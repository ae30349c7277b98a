package reporting

import (
	"context"
	"strconv"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
)

// Heading says which report it is.
type Heading struct {
	ID, TeamID       int64
	Cadence          Cadence
	Zone             string
	StartsAt, EndsAt time.Time
	MadeAt           time.Time
	// AskedBy is who chose "send now". It is empty for a scheduled report.
	AskedBy string
}

// stored is a report with all that any reader could see of it.
type stored struct {
	Heading
	Facts          Contents `gorm:"serializer:json"`
	Team, TeamName string   `gorm:"->"`
}

// TableName implements GORM's Tabler.
func (stored) TableName() string { return "reports" }

// Report is one reader's copy of a report.
type Report struct {
	Heading
	Contents
	Subject  Subject
	Location *time.Location
	// ShowsCost is false for a reader who may not read the subject's billing. Costs are then zero.
	ShowsCost bool
	// ShowsAlerts is false for a reader who has no sight into the subject's skills.
	ShowsAlerts bool
}

// Filter narrows the archive.
type Filter struct {
	// Team is a slug, "" for the organisation's own reports, or nil for every report that the reader may read.
	Team    *string
	Cadence Cadence
}

// Archive lists reports, newest first.
func (s *Service) Archive(ctx context.Context, actor authz.Actor, filter Filter, page paging.Request) (none paging.Page[Report], err error) {
	if s.Policy.Scope(actor, authz.ReadReports).Empty() {
		return none, s.Authorize(actor, authz.ReadReports, authz.Org())
	}
	q := s.readable(ctx, actor)
	if filter.Team != nil {
		subject, err := s.subjectFor(ctx, actor, authz.ReadReports, *filter.Team)
		if err != nil {
			return none, err
		}
		q.DB = q.Where("team_id = ?", subject.ID)
	}
	if filter.Cadence != "" {
		if err := filter.Cadence.check(); err != nil {
			return none, err
		}
		q.DB = q.Where("cadence = ?", filter.Cadence)
	}
	before, err := page.Number()
	if err != nil {
		return none, err
	}
	var rows []stored
	if err := q.Where("(? OR reports.id < ?)", before == 0, before).Order("reports.id DESC").Limit(page.Size() + 1).Find(&rows).Error; err != nil {
		return none, err
	}
	copies, err := s.copiesFor(s.DB.Read(ctx), actor, rows)
	return paging.Cut(page, copies, func(r Report) string { return strconv.FormatInt(r.ID, 10) }), err
}

// Report opens one, with what the actor may see today.
func (s *Service) Report(ctx context.Context, actor authz.Actor, id int64) (Report, error) {
	var rows []stored
	if err := s.readable(ctx, actor).Where("reports.id = ?", id).Find(&rows).Error; err != nil {
		return Report{}, err
	}
	if len(rows) == 0 {
		return Report{}, fault.New(fault.NotFound, "There is no such report among those that you may read.")
	}
	copies, err := s.copiesFor(s.DB.Read(ctx), actor, rows)
	if err != nil {
		return Report{}, err
	}
	return copies[0], nil
}

func (s *Service) readable(ctx context.Context, actor authz.Actor) db.Tx {
	scope := s.Policy.Scope(actor, authz.ReadReports)
	return db.Tx{DB: s.DB.Read(ctx).Select("reports.*, t.slug AS team, t.name AS team_name").
		Joins("LEFT JOIN teams t ON t.id = team_id").Where("(? OR team_id IN ?)", scope.All, scope.TeamIDs)}
}

func (s *Service) mayRead(actor authz.Actor, subject Subject) bool {
	return s.Policy.Allows(actor, authz.ReadReports, subject.Target())
}
