package probing

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
)

// Status is what a skill's latest probe says.
type Status string

// The statuses. Unknown is a skill with no recent probe of its current version.
const (
	Up        Status = "up"
	Down      Status = "down"
	Unknown   Status = "unknown"
	NotProbed Status = "not_probed"
)

// Availability is how a skill has kept its current version's promise over 30 days.
type Availability struct {
	SLA    manifest.SLA
	Status Status
	// Last is nil unless the status is Up or Down. Only the skill's own team gets its texts.
	Last *health.ProbeResult
	health.Uptime
	Days  []health.UptimeDay
	Calls health.Measure
	// Budget is in time if the skill has been probed, and else in calls. It is nil without a promise or evidence.
	Budget *health.ErrorBudget
}

// Availability is for anyone who may see the skill.
func (s *Service) Availability(ctx context.Context, actor authz.Actor, name string) (a Availability, err error) {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	listing, err := s.SkillFor(tx, actor, authz.ReadCatalog, name)
	if err != nil {
		return a, err
	}
	rows, err := health.Rows(tx, health.ThirtyDays.Grain, health.ThirtyDays.Since(now), listing.ID)
	if err != nil {
		return a, err
	}
	if a.Days, err = health.UptimeDays(tx, listing.ID, now); err != nil {
		return a, err
	}
	last, err := health.LastProbe(tx, listing.ID)
	if err != nil {
		return a, err
	}
	current := listing.Current()
	a.SLA, a.Calls = current.Manifest.SLA, health.Sum(rows)
	switch {
	case !probed(current.Manifest):
		a.Status = NotProbed
	case listing.Disabled || !last.Holds(current.ID, now):
		a.Status = Unknown
	case last.Failure == "":
		a.Status, a.Last = Up, last
	default:
		a.Status, a.Last = Down, last
		if !s.Policy.Allows(actor, authz.ReadResults, authz.Team(listing.TeamID)) {
			last.Failure, last.Output = "", ""
		}
	}
	a.account()
	return a, nil
}

func (a *Availability) account() {
	for _, day := range a.Days {
		a.Probes, a.Failures = a.Probes+day.Probes, a.Failures+day.Failures
	}
	switch {
	case a.SLA.Availability == 0:
	case a.Probes > 0:
		a.Budget = new(health.TimeBudget(a.SLA.Availability, a.Uptime))
	case a.Calls.Calls > 0:
		a.Budget = new(health.CallBudget(a.SLA.Availability, a.Calls.Counts))
	}
}
