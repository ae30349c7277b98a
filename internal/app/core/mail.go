package core

import (
	"github.com/google/uuid"

	"skillyard/internal/notify"
	"skillyard/internal/queue"
)

// Enqueue adds work that is done only if the change commits.
func (ch *Change) Enqueue(job queue.Job) error { return ch.core.Queue.Add(ch.Tx, job) }

// Mail queues a mail to each address. Without a mail server it does nothing.
func (ch *Change) Mail(mail notify.Mail, addresses ...string) error {
	if !ch.core.SendsMail {
		return nil
	}
	for _, address := range addresses {
		mail.ID, mail.To = uuid.NewString(), address
		if err := ch.Enqueue(mail); err != nil {
			return err
		}
	}
	return nil
}
