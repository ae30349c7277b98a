package dashboards

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// mostBreakerEvents keeps a flapping breaker from filling a chart.
const mostBreakerEvents = 50

// Dashboard is one skill over a window.
type Dashboard struct {
	Window health.Window
	// Total and Series are of the chosen version, or of all. Series has a measure for each of Starts.
	Total  health.Measure
	Starts []time.Time
	Series []health.Measure
	// Versions are those that took calls in the window or take them now, highest first.
	Versions []VersionMeasure
	// Events are newest first.
	Events   []Event
	Incident *Incident
	// AllCalls is false for a reader who is to be shown rates and times, and no counts of other teams' calls.
	AllCalls bool

	listing   *catalog.Listing
	versionID int64
}

// VersionMeasure is how one version did.
type VersionMeasure struct {
	health.Measure
	Version string
	// Share is the percentage of its major version's calls that it takes now.
	Share int
}

// EventKind says what an event is about. The values are part of the API.
type EventKind string

// The kinds.
const (
	Release    EventKind = "release"
	Withdrawal EventKind = "withdrawal"
	Breaker    EventKind = "breaker"
)

// Event is a moment to mark on a chart.
type Event struct {
	At                     time.Time
	Kind                   EventKind
	Version, Title, Reason string
}

// Skill reads a skill's dashboard. version narrows it, unless that is "".
func (s *Service) Skill(ctx context.Context, actor authz.Actor, name, version, window string) (d Dashboard, err error) {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	if d.listing, err = s.SkillFor(tx, actor, authz.ReadCatalog, name); err != nil {
		return d, err
	}
	if d.Window, err = health.WindowNamed(window); err != nil {
		return d, err
	}
	rows, err := health.Rows(tx, d.Window.Grain, d.Window.Since(now), d.listing.ID)
	if err != nil {
		return d, err
	}
	d.Versions, d.AllCalls = compareVersions(d.listing, rows), s.seesAllCalls(actor, d.listing)
	if version != "" {
		chosen, err := core.VersionOf(d.listing, version)
		if err != nil {
			return d, err
		}
		d.versionID, rows = chosen.ID, slices.DeleteFunc(rows, func(r health.Row) bool { return r.VersionID != chosen.ID })
	}
	d.Total, d.Starts, d.Series = health.Sum(rows), d.Window.Starts(now), d.Window.Series(rows, now)
	if d.Events, err = eventsOf(tx, d.listing, d.Starts[0]); err != nil {
		return d, err
	}
	d.Incident, err = s.incidentOf(ctx, actor, d.listing)
	return d, err
}

func compareVersions(listing *catalog.Listing, rows []health.Row) (versions []VersionMeasure) {
	sums := map[int64]health.Measure{}
	for i := range rows {
		sum := sums[rows[i].VersionID]
		sum.Add(&rows[i].Measure)
		sums[rows[i].VersionID] = sum
	}
	highestFirst := func(a, b *catalog.Version) int { return b.Number().Compare(a.Number()) }
	for _, v := range slices.SortedFunc(slices.Values(listing.Versions), highestFirst) {
		if sums[v.ID].Calls > 0 || listing.Share(v) > 0 {
			versions = append(versions, VersionMeasure{sums[v.ID], v.Version, listing.Share(v)})
		}
	}
	return versions
}

func eventsOf(tx db.Tx, listing *catalog.Listing, since time.Time) (events []Event, err error) {
	releases, err := catalog.ReleaseEvents(tx, listing.ID, since)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Backward(releases) {
		if version := versionByID(listing, r.VersionID); version != nil {
			events = append(events, releaseEvent(r, version.Version))
		}
	}
	changes, err := query.BreakerEventsSince(tx, listing.ID, since, mostBreakerEvents)
	for _, c := range changes {
		events = append(events, Event{c.At, Breaker, c.Version, "Breaker " + strings.ReplaceAll(c.Stage, "_", " "), c.Reason})
	}
	slices.SortStableFunc(events, func(a, b Event) int { return b.At.Compare(a.At) })
	return events, err
}

func releaseEvent(r catalog.ReleaseEvent, version string) Event {
	event := Event{r.At, Release, version, fmt.Sprintf("%s at %d%%", version, r.Percent), r.Reason}
	switch r.Percent {
	case 0:
		event.Kind, event.Title = Withdrawal, version+" withdrawn"
	case 100:
		event.Title = version + " released"
	}
	return event
}
