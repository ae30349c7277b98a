// Package retry repeats a request for as long as its server asks, within bounds.
package retry

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// Policy bounds the repeats of one request.
type Policy struct {
	Tries uint64
	// LongestWait is the longest Retry-After that is worth sitting out.
	LongestWait time.Duration
	// Waiting, if set, hears of each pause.
	Waiting func(cause error, wait time.Duration)
}

type later struct {
	error
	wait time.Duration
}

func (l later) Unwrap() error { return l.error }

// After marks an error as worth another try, no sooner than wait. Any other error is final.
func After(wait time.Duration, err error) error { return later{err, wait} }

// atLeast stretches a pause to what the server asked for.
type atLeast struct {
	backoff.BackOff
	asked time.Duration
}

func (a *atLeast) NextBackOff() time.Duration { return max(a.asked, a.BackOff.NextBackOff()) }

// Do returns the result of the last try.
func Do[T any](ctx context.Context, p Policy, try func() (T, error)) (T, error) {
	pace := &atLeast{BackOff: backoff.NewExponentialBackOff(backoff.WithMaxElapsedTime(0))}
	return backoff.RetryNotifyWithData(func() (T, error) {
		result, err := try()
		again, worthIt := errors.AsType[later](err)
		if !worthIt || again.wait > p.LongestWait {
			return result, backoff.Permanent(err)
		}
		pace.asked = again.wait
		return result, err
	}, backoff.WithContext(backoff.WithMaxRetries(pace, p.Tries-1), ctx), p.Waiting)
}
