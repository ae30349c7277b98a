package notify

import (
	"crypto/rand"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/text"
)

const (
	// maxDeliveryTries spreads the tries over about eleven hours, after which news is stale.
	maxDeliveryTries = 12
	maxResultLength  = 300
	deliveryLifetime = 30 * 24 * time.Hour
)

// DeliveryState is how far a delivery has come. The values are stored.
type DeliveryState string

// The states.
const (
	Waiting   DeliveryState = "waiting"
	Delivered DeliveryState = "delivered"
	Failed    DeliveryState = "failed"
)

// Delivery is one message on its way to one webhook.
type Delivery struct {
	ID        int64
	WebhookID int64
	// MessageID is what the receiver knows it by.
	MessageID string
	Message
	CreatedAt time.Time
	State     DeliveryState
	Attempts  int
	TriedAt   *time.Time
	// Result is how the last try went.
	Result string
}

// TableName implements GORM's Tabler.
func (Delivery) TableName() string { return "webhook_deliveries" }

// NewDelivery is a delivery that has not been tried.
func NewDelivery(webhookID int64, message Message, now time.Time) Delivery {
	return Delivery{WebhookID: webhookID, MessageID: "msg_" + rand.Text(), Message: message, CreatedAt: now, State: Waiting}
}

// Tried notes a try. final is true if another could not go better.
func (d *Delivery) Tried(delivered, final bool, result string, now time.Time) {
	d.Attempts++
	d.TriedAt, d.Result = &now, text.Clip(result, maxResultLength)
	switch {
	case delivered:
		d.State = Delivered
	case final || d.Attempts >= maxDeliveryTries:
		d.State = Failed
	default:
		d.State = Waiting
	}
}

// LastDeliveries returns the newest delivery of each of a team's webhooks that has one.
func LastDeliveries(tx db.Tx, teamID int64) (map[int64]*Delivery, error) {
	var rows []*Delivery
	err := tx.Where("id IN (SELECT (SELECT max(id) FROM webhook_deliveries WHERE webhook_id = w.id) FROM webhooks w WHERE team_id = ?)", teamID).Find(&rows).Error
	last := map[int64]*Delivery{}
	for _, d := range rows {
		last[d.WebhookID] = d
	}
	return last, err
}

// DeleteOldDeliveries removes the deliveries that are no longer kept.
func DeleteOldDeliveries(tx db.Tx, now time.Time) error {
	return tx.Delete(&Delivery{}, "created_at < ?", now.Add(-deliveryLifetime)).Error
}

// Post is a queued job: make a delivery.
type Post struct {
	DeliveryID int64 `json:"delivery"`
}

// Kind implements queue.Job.
func (Post) Kind() string { return "webhook" }

// Slow implements queue.SlowJob.
func (Post) Slow() {}
