package query

import (
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
)

// Deliveries lists a webhook's deliveries, newest first.
func Deliveries(tx db.Tx, scope authz.Scope, webhookID int64, page paging.Request) (paging.Page[notify.Delivery], error) {
	q := tx.Table("webhook_deliveries d").Select("d.*").Joins("JOIN webhooks w ON w.id = d.webhook_id").Where("w.id = ?", webhookID)
	return newestFirst(inScope(q, "w.team_id", scope), "d.id", page, func(d notify.Delivery) int64 { return d.ID })
}
