// Package paging cuts lists into pages.
package paging

import (
	"cmp"
	"strconv"

	"skillyard/internal/fault"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 200
)

// Request asks for the page after Cursor. The zero value is the first page.
type Request struct {
	Limit  int
	Cursor string
	// Order is a key that the list offers, such as "name", or "-name" for the reverse. Empty is the list's own order.
	Order string
}

// Or gives a request an order if it names none.
func (r Request) Or(order string) Request {
	r.Order = cmp.Or(r.Order, order)
	return r
}

// Page is part of a list. Next is empty on the last page.
type Page[T any] struct {
	Items []T
	Next  string
}

// Size is the number of items to return.
func (r Request) Size() int {
	if r.Limit <= 0 {
		return DefaultLimit
	}
	return min(r.Limit, MaxLimit)
}

// Number reads a cursor that is an id or an offset. It is zero on the first page.
func (r Request) Number() (int64, error) {
	if r.Cursor == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(r.Cursor, 10, 64)
	if err != nil || n < 0 {
		return 0, BadCursor()
	}
	return n, nil
}

// BadCursor is the error for a cursor that we did not give out.
func BadCursor() error {
	return fault.Field("cursor", "The cursor is not one that this list gave out. Start again without it.")
}

// Slice makes a page from a whole list. Its cursor is an offset.
func Slice[T any](r Request, all []T) (Page[T], error) {
	offset, err := r.Number()
	rest := all[min(offset, int64(len(all))):]
	return Cut(r, rest, func(T) string { return strconv.FormatInt(offset+int64(r.Size()), 10) }), err
}

// Cut makes a page from rows fetched with a limit of Size()+1.
func Cut[T any](r Request, rows []T, cursor func(T) string) Page[T] {
	if len(rows) <= r.Size() {
		return Page[T]{Items: rows}
	}
	rows = rows[:r.Size()]
	return Page[T]{Items: rows, Next: cursor(rows[len(rows)-1])}
}
