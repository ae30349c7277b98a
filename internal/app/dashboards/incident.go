package dashboards

import (
	"cmp"
	"context"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

const (
	// mostIncidents fit on a first screen. The ranking has the rest.
	mostIncidents = 3
	// suspectFor is how long after a release trouble is put down to it.
	suspectFor = 24 * time.Hour
	// causeSample is how many of an incident's latest errors name its cause.
	causeSample = 100
)

// Incident is what is wrong with a skill now.
type Incident struct {
	health.Spell
	Skill, Version string
	// ProbeFails is true if the spell is one of failed probes, and so has no counts.
	ProbeFails bool
	// Release is the one after which it began, or nil.
	Release *catalog.ReleaseEvent
	// Withdrawn is true once the version has been rolled back. MayRollBack is true if the reader can do that.
	Withdrawn, MayRollBack bool
	// Cause is the commonest among the failed calls that the reader may open, or nil.
	Cause *Group
	// AllCalls is false for a reader who may not know how many calls other teams made.
	AllCalls bool
}

// Incidents describes the worst of a ranking's skills that are unwell, on any page. The window plays no part.
func (s *Service) Incidents(ctx context.Context, actor authz.Actor, r Ranking) ([]Incident, error) {
	return s.incidents(ctx, actor, r.unwell)
}

// IncidentsToMend is Incidents for the skills that the actor can release.
func (s *Service) IncidentsToMend(ctx context.Context, actor authz.Actor) ([]Incident, error) {
	all, err := s.graded(ctx, actor, s.Policy.Scope(actor, authz.Release), false)
	if err != nil {
		return nil, err
	}
	return s.incidents(ctx, actor, unwellOf(all))
}

func unwellOf(all []Standing) []Standing {
	return slices.DeleteFunc(slices.Clone(all), func(s Standing) bool { return !s.Grade.Unwell() })
}

func (s *Service) incidents(ctx context.Context, actor authz.Actor, unwell []Standing) (found []Incident, err error) {
	pulses := s.monitoring.Pulses(ctx)
	slices.SortStableFunc(unwell, func(a, b Standing) int {
		return cmp.Or(compareGrades(a, b), cmp.Compare(pulses.Of(b.ID).Calls, pulses.Of(a.ID).Calls))
	})
	for _, skill := range unwell[:min(len(unwell), mostIncidents)] {
		listing, err := s.FindSkill(s.DB.Read(ctx), actor, skill.Name)
		if err != nil {
			return nil, err
		}
		incident, err := s.incidentOf(ctx, actor, listing)
		if err != nil {
			return nil, err
		}
		if incident != nil {
			found = append(found, *incident)
		}
	}
	return found, nil
}

// incidentOf is nil if nothing is wrong.
func (s *Service) incidentOf(ctx context.Context, actor authz.Actor, listing *catalog.Listing) (*Incident, error) {
	incident, err := s.worstSpell(ctx, listing)
	if incident == nil || err != nil {
		return nil, err
	}
	version := versionByID(listing, incident.VersionID)
	incident.Skill, incident.Version, incident.Withdrawn = listing.Name, version.Version, version.Rollout == catalog.Withdrawn
	canGoBack := listing.Share(version) > 0 && listing.RetreatFrom(version, func(*catalog.Version) bool { return false }, s.Clock.Now()) != nil
	incident.MayRollBack = canGoBack && s.Policy.Allows(actor, authz.Release, authz.Team(listing.TeamID))
	incident.AllCalls = s.seesAllCalls(actor, listing)

	events, err := catalog.ReleaseEvents(s.DB.Read(ctx), listing.ID, incident.Since.Add(-suspectFor))
	if err != nil {
		return nil, err
	}
	incident.blame(events, s.Clock.Now())

	failures, err := s.history.Failures(ctx, actor, query.FailureFilter{
		SkillID: listing.ID, VersionID: version.ID, Outcomes: query.ErrorOutcomes, Since: incident.Since.Add(-version.Manifest.Limits.Timeout()),
		Callers: s.callers(actor, listing), Limit: causeSample,
	})
	if err != nil || len(failures) == 0 {
		return incident, err
	}
	causes := groupBy(failures, codeOf)[:1]
	incident.Cause = &causes[0]
	return incident, s.addCalls(ctx, actor, causes)
}

// blame finds the version's last release before the trouble. A spell begins at the start of a row
// of measures, so a release within that row counts, and moves the start.
func (i *Incident) blame(events []catalog.ReleaseEvent, now time.Time) {
	row := health.Minute.Length
	if i.Since.Before(health.OneDay.Since(now)) {
		row = health.Hour.Length
	}
	for _, event := range slices.Backward(events) {
		if event.VersionID == i.VersionID && event.Percent > 0 && event.At.Before(i.Since.Add(row)) {
			if i.Release = &event; event.At.After(i.Since) {
				i.Since = event.At
			}
			return
		}
	}
}

// worstSpell prefers a version that still takes calls. A withdrawn one's spell matters only while it holds the grade down.
func (s *Service) worstSpell(ctx context.Context, listing *catalog.Listing) (*Incident, error) {
	tx, now := s.DB.Read(ctx), s.Clock.Now()
	spells, err := health.ReadSpells(tx, listing.ID, now)
	if err != nil {
		return nil, err
	}
	var over *Incident
	for _, spell := range spells {
		switch version := versionByID(listing, spell.VersionID); {
		case version == nil:
		case version.Rollout != catalog.Withdrawn:
			return &Incident{Spell: spell}, nil
		case over == nil && s.monitoring.Pulses(ctx).Of(listing.ID).Grade.Unwell():
			over = &Incident{Spell: spell}
		}
	}
	probes, err := health.LatestProbes(tx, now, listing.ID)
	if probe := probes[listing.ID]; probe.FailingSince != nil && versionByID(listing, probe.VersionID) != nil {
		return &Incident{Spell: health.Spell{VersionID: probe.VersionID, Since: *probe.FailingSince, Grade: health.Failing}, ProbeFails: true}, err
	}
	return over, err
}
