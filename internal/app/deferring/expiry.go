package deferring

import (
	"time"

	"skillyard/internal/async"
	"skillyard/internal/calls"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

const (
	// longestQueued is how long a call may wait for a turn.
	longestQueued = 24 * time.Hour
	usualWait     = 7 * 24 * time.Hour
	longestWait   = 30 * 24 * time.Hour
	// longestOpen bounds all of a call's waits together.
	longestOpen = 90 * 24 * time.Hour
	// holdMargin lets a hold outlast its call's last expiry, so that the call is ended here and not by the sweep.
	holdMargin = 7 * 24 * time.Hour
)

// lifetime is the longest that a call to a version stays open.
func lifetime(m *manifest.Manifest) time.Duration {
	if m.Security.Classification == manifest.Restricted {
		// Its result is kept for a day more.
		return gateway.RestrictedLifetime - calls.KeyLifetime
	}
	return longestOpen
}

// expiry is the end of a wait that begins now.
func expiry(call async.Call, now time.Time, wait time.Duration) time.Time {
	return now.Add(min(wait, longestWait, call.ClosesAt.Sub(now)))
}
