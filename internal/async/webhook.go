package async

import (
	"time"

	"github.com/google/uuid"

	"skillyard/internal/db"
)

// The statuses of a webhook. The values are stored.
const (
	WebhookWaiting   = "waiting"
	WebhookSending   = "sending"
	WebhookDelivered = "delivered"
	WebhookFailed    = "failed"
)

// Webhook is where one call's ending goes, and how the sending went.
type Webhook struct {
	CallID uuid.UUID
	TeamID int64
	// Sealed is the endpoint. It is nil after the last try.
	Sealed  []byte
	Status  string
	Tries   int
	LastTry string
	EndedAt *time.Time
}

// WebhookOf returns nil for a call that has none.
func WebhookOf(tx db.Tx, callID uuid.UUID) (hook *Webhook, err error) {
	err = tx.Raw(`SELECT * FROM call_webhooks WHERE call_id = ?`, callID).Scan(&hook).Error
	return hook, err
}

// BeginWebhook reports whether the call, which has just ended, has a webhook to send.
func BeginWebhook(tx db.Tx, callID uuid.UUID, now time.Time) (bool, error) {
	return changed(tx, `UPDATE call_webhooks SET status = 'sending', ended_at = ? WHERE call_id = ?`, now, callID)
}

// RecordTry notes one try, and the status that it leaves.
func RecordTry(tx db.Tx, callID uuid.UUID, status, words string) error {
	return tx.Exec(`UPDATE call_webhooks SET status = @status, tries = tries + 1, last_try = @words,
		sealed = CASE WHEN @status = 'sending' THEN sealed END WHERE call_id = @id AND status = 'sending'`,
		map[string]any{"id": callID, "status": status, "words": words}).Error
}

// DeleteWebhooks drops those of the calls that ended before that time.
func DeleteWebhooks(tx db.Tx, before time.Time) error {
	return tx.Exec(`DELETE FROM call_webhooks WHERE ended_at < ?`, before).Error
}
