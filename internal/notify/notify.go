// Package notify keeps each person's inbox.
package notify

import (
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

// Message is something that people should know.
type Message struct {
	// Kind is the audit action that caused it, such as "subscription.request".
	Kind  string
	Title string
	// Link is a path in the portal.
	Link string
}

// Notification is a message in one person's inbox.
type Notification struct {
	ID     int64
	UserID int64
	Message
	CreatedAt time.Time
	ReadAt    *time.Time
}

const rowsPerInsert = 1000

// Send puts a message in people's inboxes, in the transaction of the change that it announces.
func Send(tx db.Tx, userIDs []int64, message Message, now time.Time) error {
	if len(userIDs) == 0 {
		return nil
	}
	rows := make([]Notification, len(userIDs))
	for i, id := range userIDs {
		rows[i] = Notification{UserID: id, Message: message, CreatedAt: now}
	}
	return tx.CreateInBatches(rows, rowsPerInsert).Error
}

// MarkRead marks a person's notifications as read, up to and including one.
func MarkRead(tx db.Tx, userID, throughID int64, now time.Time) error {
	return tx.Model(&Notification{}).Where("user_id = ? AND id <= ? AND read_at IS NULL", userID, throughID).Update("read_at", now).Error
}

// SetRead marks one of a person's notifications as read or unread, and returns it.
func SetRead(tx db.Tx, userID, id int64, read bool, now time.Time) (n Notification, err error) {
	readAt := gorm.Expr("NULL")
	if read {
		readAt = gorm.Expr("coalesce(read_at, ?)", now)
	}
	result := tx.Model(&n).Clauses(clause.Returning{}).Where("user_id = ? AND id = ?", userID, id).Update("read_at", readAt)
	if result.Error == nil && result.RowsAffected == 0 {
		return n, fault.New(fault.NotFound, "Your inbox has no message %d.", id)
	}
	return n, result.Error
}

// Unread sums up what a person has not read.
type Unread struct {
	Count    int64
	NewestID int64
}

// UnreadOf counts a person's unread notifications.
func UnreadOf(tx db.Tx, userID int64) (unread Unread, err error) {
	err = tx.Raw("SELECT count(*), coalesce(max(id), 0) AS newest_id FROM notifications WHERE user_id = ? AND read_at IS NULL", userID).Scan(&unread).Error
	return unread, err
}
