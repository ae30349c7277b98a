package query

import (
	"skillyard/internal/db"
	"skillyard/internal/paging"
	"skillyard/internal/queue"
)

// QueueFailures lists the queued jobs whose last try failed, newest first. They belong to no team.
func QueueFailures(tx db.Tx, page paging.Request) (paging.Page[queue.Failure], error) {
	return newestFirst(queue.Failures(tx).DB, "id", page, func(f queue.Failure) int64 { return f.ID })
}
