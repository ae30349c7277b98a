// Package clock is the source of the time of day, so that tests and the demo can move it.
package clock

import (
	"sync/atomic"
	"time"
)

// Clock tells the time.
type Clock interface{ Now() time.Time }

// System is the real clock.
type System struct{}

// Now returns the real time.
func (System) Now() time.Time { return time.Now() }

// Manual stands still until it is moved. It is safe for concurrent use.
type Manual struct{ nanos atomic.Int64 }

// At returns a clock stopped at t.
func At(t time.Time) *Manual {
	m := &Manual{}
	m.Set(t)
	return m
}

// Now returns the time the clock was last moved to.
func (m *Manual) Now() time.Time { return time.Unix(0, m.nanos.Load()).UTC() }

// Set moves the clock to t.
func (m *Manual) Set(t time.Time) { m.nanos.Store(t.UnixNano()) }

// Advance moves the clock by d.
func (m *Manual) Advance(d time.Duration) { m.nanos.Add(int64(d)) }
