package exporting

import (
	"context"
	"fmt"
	"io"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/ledger"
	"skillyard/internal/notify"
)

const (
	// A kept file is read whole into memory, and few mail servers take a larger one.
	maxKeptBytes = 15 << 20
	filesPage    = "/billing/exports"
)

// Delivery is a queued job: one schedule's export of a closed month.
type Delivery struct {
	ScheduleID int64  `json:"schedule"`
	Month      string `json:"month"`
}

// Kind implements queue.Job.
func (Delivery) Kind() string { return "export" }

// AfterClose queues every scheduled export, in the transaction that closes the month.
func (s *Service) AfterClose(ch *core.Change, month ledger.Month) error {
	schedules, err := readSchedules(ch.Tx)
	if err != nil {
		return err
	}
	for _, schedule := range schedules {
		if err := ch.Enqueue(Delivery{schedule.ID, month.String()}); err != nil {
			return err
		}
	}
	return nil
}

// Deliver makes the file, and keeps it and queues its mail in one commit. Run again, it does nothing more.
func (s *Service) Deliver(ctx context.Context, job Delivery) error {
	err := s.deliver(ctx, job)
	if fault.Is(err, fault.NotFound) {
		return nil // The schedule has been removed.
	}
	return err
}

func (s *Service) deliver(ctx context.Context, job Delivery) error {
	schedule, err := findSchedule(s.DB.Read(ctx), job.ScheduleID)
	if err != nil {
		return err
	}
	p, err := s.plan(ctx, authz.System(), Request{Month: job.Month, Format: schedule.Format, Group: string(schedule.GroupBy), Team: schedule.Team})
	if err != nil {
		return err
	}
	content, err := s.makeToKeep(ctx, p)
	kept := Kept{ScheduleID: &schedule.ID, Month: p.from, Name: p.fileName(), Bytes: int64(len(content)), CreatedAt: s.Clock.Now()}
	if fault.Is(err, fault.TooLarge) {
		kept.Problem = fault.From(err).Message
	} else if err != nil {
		return err
	}
	return s.changeSchedules(ctx, authz.System(), func(ch *core.Change) error {
		var done int64
		if err := ch.Model(&Kept{}).Where("schedule_id = ? AND month = ?", schedule.ID, p.from).Count(&done).Error; err != nil || done > 0 {
			return err
		}
		if kept.Problem == "" {
			file := notify.StoredFile{Name: kept.Name, ContentType: p.format.ContentType, Content: content, CreatedAt: ch.Now}
			if err := notify.StoreFile(ch.Tx, &file); err != nil {
				return err
			}
			kept.FileID = &file.ID
		}
		if err := ch.Create(&kept).Error; err != nil {
			return err
		}
		return s.announce(ch, p, kept, schedule.Recipients)
	})
}

func (s *Service) makeToKeep(ctx context.Context, p plan) ([]byte, error) {
	file, err := s.make(ctx, p)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if file.Size > maxKeptBytes {
		return nil, fault.New(fault.TooLarge, "The file is over %d MiB, too large to keep or mail. Download it instead, or schedule a wider group.", maxKeptBytes>>20)
	}
	content := make([]byte, file.Size)
	_, err = io.ReadFull(file, content)
	return content, err
}

func (s *Service) announce(ch *core.Change, p plan, kept Kept, recipients []string) error {
	month := monthOf(p.from).Name()
	event := p.event(kept.Bytes)
	if kept.FileID == nil {
		event.Action, event.After["problem"] = "export.fail", kept.Problem
		message := notify.Message{Kind: event.Action, Title: "The scheduled export " + kept.Name + " is too large to make", Link: filesPage}
		if err := ch.NotifyWhoMay(authz.ManageExports, message); err != nil {
			return err
		}
		return ch.Audit(event)
	}
	recipients, err := identity.WithoutDeactivated(ch.Tx, recipients)
	if err != nil {
		return err
	}
	err = ch.Mail(notify.Mail{
		Subject: fmt.Sprintf("Skillyard billing for %s: %s", month, kept.Name),
		Text: fmt.Sprintf("%s is closed, and its figures are final. %s is attached.\n\nFinance scheduled this mail, and can stop it at %s%s\n",
			month, kept.Name, s.PublicURL, filesPage),
		FileIDs: []int64{*kept.FileID},
	}, recipients...)
	if err != nil {
		return err
	}
	return ch.Audit(event)
}
