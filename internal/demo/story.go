package demo

import (
	"context"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/app"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/ledger"
	"skillyard/internal/manifest"
)

// days is the story's length. Day 0 is six weeks ago, and steps may fall on any day before the last.
const days = 42

// chapters add the story's steps. Steps of the same day happen in this order.
var chapters = []func(*story){
	foundOrganisation,
	publishSkills,
	releaseVersions,
	createAgents,
	subscribeTeams,
	causeAnIncident,
	setTerms,
	grantBudgets,
	setLimits,
	overrideLimits,
	curateSkills,
	retireAndDraft,
	watchReleases,
	keepSecrets,
	addWebhook,
	mapGroups,
	packSkills,
	offerASkill,
	changePeople,
	reviewSkills,
	scheduleExports,
	closeMonths,
	refundCalls,
	raiseAlerts,
	leaveAuditTrail,
	shapeRoles,
	restrictASkill,
	publishAWorkflow,
	keepReports,
	previewAnImport,
	linkASource,
}

// story is all that happens in the demo's past. It depends only on its end and the billing zone,
// so a later start can write it again and go on from where a load was cut off.
type story struct {
	app      *app.App
	clock    *clock.Manual
	settings ledger.Settings
	until    time.Time
	skills   map[string]manifest.Skill
	calls    []plannedCall
	steps    []step
}

// step is one use case, which commits once and writes to the audit log. No two steps share a time,
// so an audit entry at that time shows that the step is done.
type step struct {
	at  time.Time
	by  string
	run action
}

type action func(ctx context.Context, actor authz.Actor) error

func writeStory(ctx context.Context, past *app.App, moved *clock.Manual, skills map[string]manifest.Skill, until time.Time) (s *story, err error) {
	s = &story{app: past, clock: moved, skills: skills, until: until}
	if s.settings, err = past.Billing.Settings(ctx); err != nil {
		return nil, err
	}
	s.calls = s.planCalls()
	for _, chapter := range chapters {
		chapter(s)
	}
	slices.SortFunc(s.steps, func(a, b step) int { return a.at.Compare(b.at) })
	return s, nil
}

// day is the moment at which a day of the story begins in the billing zone.
func (s *story) day(n int) time.Time {
	return s.settings.Start(s.settings.Day(s.until).AddDate(0, 0, n-days))
}

// on adds a step that the person with that address takes in the morning of a day.
func (s *story) on(day int, by string, run action) {
	s.steps = append(s.steps, step{s.day(day).Add(9*time.Hour + time.Duration(len(s.steps))*47*time.Second), by, run})
}

// play takes the steps and makes the calls in order of time, leaving out what is already done.
func (s *story) play(ctx context.Context) error {
	var audited []time.Time
	if err := s.app.DB.Read(ctx).Raw("SELECT at FROM audit_entries").Scan(&audited).Error; err != nil {
		return err
	}
	usage, err := newUsage(ctx, s)
	if err != nil {
		return err
	}
	for _, next := range s.steps {
		if err := usage.meterUntil(ctx, next.at); err != nil {
			return err
		}
		if slices.ContainsFunc(audited, next.at.Equal) {
			continue
		}
		s.clock.Set(next.at)
		actor, err := personActor(s.app.DB.Read(ctx), next.by)
		if err == nil {
			err = next.run(ctx, actor)
		}
		if err != nil {
			return fmt.Errorf("the step of %s at %s: %w", next.by, next.at.Format(time.DateTime), err)
		}
	}
	return usage.meterUntil(ctx, s.until)
}
