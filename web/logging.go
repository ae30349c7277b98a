package web

import (
	"fmt"
	"log/slog"
	"time"

	"github.com/labstack/echo/v4"
)

// logRequests logs the route and not the path, since the paths of one-time links are secret.
func logRequests(log *slog.Logger) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r := c.Request()
			if !log.Enabled(r.Context(), slog.LevelDebug) {
				return next(c)
			}
			began := time.Now()
			if err := next(c); err != nil {
				c.Error(err)
			}
			log.DebugContext(r.Context(), "request", "method", r.Method, "route", c.Path(), "status", c.Response().Status, "took", time.Since(began))
			return nil
		}
	}
}

func panicAsError(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
}
