// Package scraping gathers the figures that a monitoring system asks for, as far as its token may see them.
package scraping

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
	"skillyard/internal/query"
)

// fewCalls keeps one failed call from marking a quiet skill as down.
const fewCalls = 5

// Service holds the use case.
type Service struct {
	*core.Core
	flush        func(context.Context) error
	breakerStage func(gateway.Content) gateway.Stage
	counter      counter
}

// New returns the use case. flush stores this replica's measures, and breakerStage tells how its breaker for a version stands.
func New(c *core.Core, flush func(context.Context) error, breakerStage func(gateway.Content) gateway.Stage) *Service {
	return &Service{Core: c, flush: flush, breakerStage: breakerStage, counter: counter{bySkill: map[int64]Totals{}}}
}

// Skill is one skill's figures.
type Skill struct {
	Name, Team string
	// Up is nil if the skill is disabled, or nothing is known of it.
	Up *bool
	// Recent is the last five minutes, on all replicas.
	Recent health.Measure
	// Totals is nil until this replica has called the skill.
	Totals *Totals
}

// Skills returns the figures of each skill that the actor may see.
func (s *Service) Skills(ctx context.Context, actor authz.Actor) (skills []Skill, err error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return nil, err
	}
	all, err := query.MeasuredSkills(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	recent, err := s.recent(ctx)
	if err != nil {
		return nil, err
	}
	probes, err := health.LatestProbes(s.DB.Read(ctx), s.Clock.Now())
	reader, totals := s.Policy.Scope(actor, authz.ReadUnlisted), s.counter.read()
	for _, m := range all {
		if !core.Visible(reader, m.TeamID, m.Curation == catalog.Approved, m.Audience) {
			continue
		}
		skill := Skill{Name: m.Name, Team: m.Team, Recent: recent[m.ID]}
		if own, called := totals[m.ID]; called {
			skill.Totals = &own
		}
		if probe, probed := probes[m.ID]; !m.Disabled && (probed || skill.Recent.Calls > 0) {
			allFailed := skill.Recent.Calls >= fewCalls && skill.Recent.Errors == skill.Recent.Calls
			open := s.breakerStage(gateway.Content{VersionID: m.VersionID, Digest: m.Digest}) == gateway.Open
			skill.Up = new(probe.Failure == "" && !allFailed && !open)
		}
		skills = append(skills, skill)
	}
	return skills, err
}

func (s *Service) recent(ctx context.Context) (map[int64]health.Measure, error) {
	if err := s.flush(ctx); err != nil {
		return nil, err
	}
	return health.MeasuresBySkill(s.DB.Read(ctx), health.FiveMinutes, s.Clock.Now())
}
