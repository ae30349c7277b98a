package operations

import (
	"context"
	"errors"

	"skillyard/internal/fault"
	"skillyard/internal/notify"
	"skillyard/internal/queue"
	"skillyard/internal/smtp"
)

// SendMail is the worker for queued mail.
func (s *Service) SendMail(ctx context.Context, mail notify.Mail) error {
	message := smtp.Message{ID: mail.ID, To: mail.To, Subject: mail.Subject, Text: mail.Text, HTML: mail.HTML}
	for _, id := range mail.FileIDs {
		file, err := notify.FileByID(s.DB.Read(ctx), id)
		if fault.Is(err, fault.NotFound) {
			return queue.GiveUp(err)
		} else if err != nil {
			return err
		}
		message.Attachments = append(message.Attachments, smtp.Attachment{Name: file.Name, ContentType: file.ContentType, Content: file.Content})
	}
	err := s.sender.Send(ctx, message)
	if errors.Is(err, smtp.ErrRefused) {
		return queue.GiveUp(err)
	}
	return err
}
