package gateway

import (
	"maps"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/manifest"
)

// RestrictedLifetime is the longest that a result with restricted data is kept anywhere.
const RestrictedLifetime = 72 * time.Hour

// Erasures says when each of some end users was erased.
type Erasures map[calls.EndUser]time.Time

// Forget drops what this replica remembers of calls that those end users began before they were erased,
// and keeps nothing of the ones still running. The erasures replace those given before.
func (g *Gateway) Forget(erasures Erasures) {
	if before := g.erasures.Swap(&erasures); len(erasures) == 0 || before != nil && maps.EqualFunc(*before, erasures, time.Time.Equal) {
		return
	}
	g.results.RemoveAll(func(key resultKey, kept keptResult) bool { return g.erased(key.endUser, kept.began) })
	g.habits.RemoveAll(func(key habitKey, _ *habit) bool { return !erasures[key.endUser].IsZero() })
}

func (g *Gateway) erased(endUser calls.EndUser, began time.Time) bool {
	erasures := g.erasures.Load()
	return erasures != nil && !began.After((*erasures)[endUser])
}

// ForgetOlder drops the cached results of calls that began before their classification's time.
func (g *Gateway) ForgetOlder(oldest map[manifest.Classification]time.Time) {
	g.results.RemoveAll(func(key resultKey, kept keptResult) bool {
		return kept.began.Before(oldest[kept.class]) || g.erased(key.endUser, kept.began)
	})
}
