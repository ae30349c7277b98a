package query

import (
	"strconv"

	"gorm.io/gorm"

	"skillyard/internal/paging"
)

// orders holds, by key, the SQL expressions that a list can be ordered by.
type orders map[string]string

// byName orders a column of text as people look for names.
func byName(column string) string { return column + " COLLATE reading" }

// ordered pages a query in the order that the request names. The unique column settles ties.
// Its cursor is an offset, so it suits lists of thousands, not millions.
func ordered[T any](q *gorm.DB, page paging.Request, offered orders, unique string) (paging.Page[T], error) {
	expression, falling, err := paging.Choose(page, offered)
	if err != nil {
		return paging.Page[T]{}, err
	}
	offset, err := page.Number()
	if err != nil {
		return paging.Page[T]{}, err
	}
	if falling {
		expression, unique = expression+" DESC", unique+" DESC"
	}
	var rows []T
	err = q.Order(expression + " NULLS LAST, " + unique).Offset(int(offset)).Limit(page.Size() + 1).Find(&rows).Error
	return paging.Cut(page, rows, func(T) string { return strconv.FormatInt(offset+int64(page.Size()), 10) }), err
}
