// Package closing is the use cases that make the books final: corrections, the month's close,
// statements, and the proof that they all agree.
package closing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	afterClose []func(*core.Change, ledger.Month) error
}

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{Core: c} }

// AfterClose adds work to the transaction that closes a month, once its statements are stored.
// An error undoes the close. Call it only while the application is being put together.
func (s *Service) AfterClose(hook func(*core.Change, ledger.Month) error) {
	s.afterClose = append(s.afterClose, hook)
}

// books is how far the ledger has come.
type books struct {
	ledger.Settings
	ledger.Months
	// first is the month in which money first moved, or the clock's if none has.
	first, current ledger.Month
}

func (s *Service) books(ctx context.Context) (books, error) { return s.booksIn(s.DB.Read(ctx)) }

func (s *Service) booksIn(tx db.Tx) (b books, err error) {
	if b.Settings, err = ledger.ReadSettings(tx); err != nil {
		return b, err
	}
	if b.Months, err = ledger.ReadMonths(tx); err != nil {
		return b, err
	}
	// Another replica, whose clock is ahead, may have turned the month.
	if b.current = b.Month(s.Clock.Now()); b.current.Before(b.Open) {
		b.current = b.Open
	}
	if b.first, err = ledger.FirstMonth(tx); b.first.IsZero() {
		b.first = b.current
	}
	return b, err
}

// nextToClose is the earliest month that is not closed.
func (b books) nextToClose() ledger.Month {
	if b.ClosedThrough.IsZero() {
		return b.first
	}
	return b.ClosedThrough.Add(1)
}

// parse reads a month that the books cover. Empty is this month.
func (b books) parse(typed string) (ledger.Month, error) {
	if typed == "" {
		return b.current, nil
	}
	month, err := ledger.ParseMonth(typed)
	if err == nil && (month.Before(b.first) || b.current.Before(month)) {
		err = fault.New(fault.NotFound, "The books have no %s: they run from %s to %s.", month.Name(), b.first.Name(), b.current.Name()).At("month")
	}
	return month, err
}
