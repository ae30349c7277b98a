package request

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"skillyard/internal/db"
	"skillyard/internal/fault"
)

var statuses = map[fault.Code]int{
	fault.InvalidRequest:  http.StatusBadRequest,
	fault.InvalidInput:    http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.BudgetExceeded:  http.StatusPaymentRequired,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotSubscribed:   http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Cancelled:       http.StatusConflict,
	fault.VersionRetired:  http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.InvalidSkill:    http.StatusUnprocessableEntity,
	fault.DepthExceeded:   http.StatusUnprocessableEntity,
	fault.RateLimited:     http.StatusTooManyRequests,
	fault.SkillFailed:     http.StatusBadGateway,
	fault.SchemaMismatch:  http.StatusBadGateway,
	fault.CircuitOpen:     http.StatusServiceUnavailable,
	fault.SkillDisabled:   http.StatusServiceUnavailable,
	fault.Unavailable:     http.StatusServiceUnavailable,
	fault.Timeout:         http.StatusGatewayTimeout,
}

// outageReports keeps an outage under load from filling the disk with one line.
var outageReports = rate.Sometimes{Interval: time.Second}

// Status is the HTTP status of a fault.
func Status(f *fault.Error) int {
	if f.FromSkill {
		return http.StatusUnprocessableEntity
	}
	if status, ok := statuses[f.Code]; ok {
		return status
	}
	return http.StatusInternalServerError
}

// Fault turns any error of a handler into one that can be shown, and logs those that are the server's.
func Fault(ctx context.Context, log *slog.Logger, err error) *fault.Error {
	if tooBig, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fault.TooBig("The request", tooBig.Limit)
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code < http.StatusInternalServerError {
		if routing.Code == http.StatusNotFound || routing.Code == http.StatusMethodNotAllowed {
			return fault.New(fault.NotFound, "There is nothing at this address for this method.")
		}
		return fault.New(fault.InvalidRequest, "%v", routing.Message)
	}
	f := db.Explain(err)
	if ctx.Err() == nil && Status(f) >= http.StatusInternalServerError && f.Cause != nil {
		report := func() { log.ErrorContext(ctx, "request failed", "error", f.Cause) }
		if db.IsUnreachable(f.Cause) {
			outageReports.Do(report)
		} else {
			report()
		}
	}
	return f
}
