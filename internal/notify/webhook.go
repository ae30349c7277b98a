package notify

import (
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/text"
)

const (
	maxWebhooks    = 20
	maxWebhookName = 100
)

// Format is the shape of a webhook's messages. The values are stored.
type Format string

// The formats.
const (
	JSON  Format = "json"
	Slack Format = "slack"
)

// Webhook is a receiver of a team's messages. Its address and secret are sealed elsewhere.
type Webhook struct {
	ID     int64
	TeamID int64
	Name   string
	Format Format
	Topics []Topic `gorm:"serializer:json"`
	// Host is all of the address that is ever shown.
	Host      string
	Paused    bool
	CreatedBy string
	CreatedAt time.Time
}

// SaveWebhook checks a new or changed webhook and stores it.
func SaveWebhook(tx db.Tx, hook *Webhook) (err error) {
	if hook.Name, err = text.Required("name", hook.Name, maxWebhookName); err != nil {
		return err
	}
	if hook.Format != JSON && hook.Format != Slack {
		return fault.Field("format", "The format is json or slack.")
	}
	if len(hook.Topics) == 0 {
		return fault.Field("topics", "Choose at least one topic.")
	}
	if err := tx.Lock("webhooks"); err != nil {
		return err
	}
	all, err := Webhooks(tx, hook.TeamID)
	switch {
	case err != nil:
		return err
	case hook.ID == 0 && len(all) >= maxWebhooks:
		return fault.New(fault.Conflict, "A team can have %d webhooks. Remove one first.", maxWebhooks)
	case slices.ContainsFunc(all, func(other Webhook) bool { return other.Name == hook.Name && other.ID != hook.ID }):
		return fault.New(fault.Conflict, "The team already has a webhook named %s.", hook.Name).At("name")
	}
	return tx.Save(hook).Error
}

// Webhooks lists a team's, oldest first.
func Webhooks(tx db.Tx, teamID int64) (hooks []Webhook, err error) {
	err = tx.Order("id").Find(&hooks, "team_id = ?", teamID).Error
	return hooks, err
}

// FindWebhook reads one of a team's. In a transaction, nobody else changes it until the end.
func FindWebhook(tx db.Tx, teamID, id int64) (hook Webhook, err error) {
	err = tx.Clauses(clause.Locking{Strength: "NO KEY UPDATE"}).Take(&hook, "team_id = ? AND id = ?", teamID, id).Error
	return hook, db.OrNotFound(err, "The team has no webhook %d.", id)
}

// Listening returns those of a team's webhooks that want a topic now. They cannot be removed
// before the transaction ends, so a delivery to them can be stored.
func Listening(tx db.Tx, teamID int64, topic Topic) (hooks []Webhook, err error) {
	err = tx.Clauses(clause.Locking{Strength: "KEY SHARE"}).Order("id").Find(&hooks, "team_id = ? AND NOT paused", teamID).Error
	return slices.DeleteFunc(hooks, func(hook Webhook) bool { return !slices.Contains(hook.Topics, topic) }), err
}
