package db

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"skillyard/internal/fault"
)

// IsDuplicate reports whether err is a broken unique constraint.
func IsDuplicate(err error) bool { return sqlState(err) == "23505" }

// IsMissing reports whether a query for one row found none.
func IsMissing(err error) bool { return errors.Is(err, gorm.ErrRecordNotFound) }

// OrNotFound turns a missing row into a NOT_FOUND fault with that message.
func OrNotFound(err error, format string, args ...any) error {
	if IsMissing(err) {
		return fault.New(fault.NotFound, format, args...)
	}
	return err
}

// unableStates start the codes by which PostgreSQL says that it, and not the statement, is at fault: a broken
// connection, a lack of disk, memory or connections, a shutdown, a failing disk, a session that it ended as
// idle, and having become a standby.
var unableStates = []string{"08", "53", "57P", "58", "25P03", "25006"}

// IsUnreachable reports whether err means that the database could not be reached, went away, or cannot work for now.
func IsUnreachable(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	state := sqlState(err)
	return connecting || network || slices.ContainsFunc(unableStates, func(start string) bool { return strings.HasPrefix(state, start) }) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// Away is what a caller is told when the database is unreachable.
func Away(cause error) *fault.Error {
	f := fault.New(fault.Unavailable, "The database is not answering. Try again shortly.").Because(cause)
	f.RetryAfter = time.Second
	return f
}

// Explain is fault.From that also knows which database errors are not bugs.
func Explain(err error) *fault.Error {
	f := fault.From(err)
	if !fault.Is(f, fault.Internal) {
		return f
	}
	switch state := sqlState(err); {
	case IsUnreachable(err):
		return Away(err)
	case state == "22021" || state == "22P05":
		return fault.New(fault.InvalidRequest, "The request holds a NUL byte or text that is not UTF-8.").Because(err)
	}
	return f
}

func sqlState(err error) string {
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pg.Code
	}
	return ""
}
