// Package query is read-only SQL for lists and dashboards. It may join domains, and each query
// takes the reader's scope.
package query

import (
	"strconv"

	"gorm.io/gorm"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

// inScope keeps the rows whose column names a team in scope.
func inScope(q *gorm.DB, column string, scope authz.Scope) *gorm.DB {
	if scope.All {
		return q
	}
	return q.Where(column+" IN ?", scope.TeamIDs)
}

// newestFirst pages a query by a numeric id, falling.
func newestFirst[T any](q *gorm.DB, column string, page paging.Request, id func(T) int64) (paging.Page[T], error) {
	before, err := page.Number()
	if err != nil {
		return paging.Page[T]{}, err
	}
	if before > 0 {
		q = q.Where(column+" < ?", before)
	}
	var rows []T
	err = q.Order(column + " DESC").Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(row T) string { return strconv.FormatInt(id(row), 10) }), err
}

// alphabetical pages a query by a unique text column.
func alphabetical[T any](q *gorm.DB, column string, page paging.Request, key func(T) string) (paging.Page[T], error) {
	var rows []T
	err := q.Where(column+" > ?", page.Cursor).Order(column).Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, key), err
}
