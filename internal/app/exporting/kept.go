package exporting

import (
	"bytes"
	"context"
	"io"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
)

// Kept is what a schedule made of a month: a file, or a Problem.
type Kept struct {
	ID         int64
	ScheduleID *int64
	Month      time.Time
	Name       string
	FileID     *int64
	Bytes      int64
	Problem    string
	CreatedAt  time.Time
}

// TableName implements GORM's Tabler.
func (Kept) TableName() string { return "scheduled_exports" }

// KeptFiles lists what the schedules have made, newest first.
func (s *Service) KeptFiles(ctx context.Context, actor authz.Actor, page paging.Request) (none paging.Page[Kept], err error) {
	if err = s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return none, err
	}
	var all []Kept
	if err = s.DB.Read(ctx).Order("month DESC, id DESC").Find(&all).Error; err != nil {
		return none, err
	}
	return paging.Slice(page, all)
}

// OpenKept gives a file as it was made.
func (s *Service) OpenKept(ctx context.Context, actor authz.Actor, id int64) (*File, error) {
	if err := s.Authorize(actor, authz.ReadBilling, authz.Org()); err != nil {
		return nil, err
	}
	var kept Kept
	if err := s.DB.Read(ctx).Take(&kept, "id = ? AND file_id IS NOT NULL", id).Error; err != nil {
		return nil, db.OrNotFound(err, "There is no such file.")
	}
	file, err := notify.FileByID(s.DB.Read(ctx), *kept.FileID)
	if err != nil {
		return nil, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		return ch.Audit(audit.Event{Action: "export.download", Target: file.Name})
	})
	return &File{Name: file.Name, ContentType: file.ContentType, Size: kept.Bytes, ReadCloser: io.NopCloser(bytes.NewReader(file.Content))}, err
}
