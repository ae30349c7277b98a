// Package audit keeps the append-only record of who did what, and the hash chain that covers it and the calls.
package audit

import (
	"time"

	"skillyard/internal/db"
)

// Event is what happened. Before and After are stored as JSON, and never hold a secret.
type Event struct {
	// Action is a noun and a verb, such as "agent.revoke". KindOf goes by it.
	Action string
	// TeamID is zero for a change to the organisation.
	TeamID int64
	Target string
	Before Fields
	After  Fields
}

// Fields is the part of a thing that a change touched.
type Fields map[string]any

// Entry is one line of the log.
type Entry struct {
	ID        int64
	At        time.Time
	Actor     string
	ActorName string
	Address   string
	Action    string
	TeamID    int64
	Target    string
	Before    Fields `gorm:"serializer:json"`
	After     Fields `gorm:"serializer:json"`
}

// TableName tells GORM where entries are.
func (Entry) TableName() string { return "audit_entries" }

// Append adds an entry, in the transaction of the change that it records. The database links it
// into the chain as that commits.
func Append(tx db.Tx, entry Entry) error { return tx.Create(&entry).Error }
