package query

import (
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/paging"
)

// BreakerEvent is an event and its version's number.
type BreakerEvent struct {
	health.BreakerEvent
	Version string
}

// BreakerEvents lists the events of a skill that the reader may see, newest first, without its draft's.
func BreakerEvents(tx db.Tx, skillID int64, page paging.Request) (paging.Page[BreakerEvent], error) {
	q := tx.Table("breaker_events e").Select("e.*, v.version").Joins("JOIN skill_versions v ON v.id = e.version_id").
		Where("e.skill_id = ? AND v.version <> 'draft'", skillID)
	return newestFirst(q, "e.id", page, func(e BreakerEvent) int64 { return e.ID })
}
