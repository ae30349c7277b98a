package demo

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/health"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/schema"
	"skillyard/internal/search"
)

// probedSkill is the example that has a health_probe and an sla.
const probedSkill = "add_business_days"

// failedProbes is by days before the story's end.
var failedProbes = map[int]int{4: 3, 17: 11}

func overrideLimits(s *story) {
	s.on(33, maintainerOf(support), func(ctx context.Context, actor authz.Actor) error {
		values := manifest.Overrides{"max_concurrency": "32", "failure_threshold": "0.2"}
		return s.app.Tuning.Override(ctx, actor, oftenCached, values, "More agents call it now (made up for the demo).")
	})
}

// badInput is a caller's mistake in a skill's first parameter.
func badInput(m *manifest.Manifest) *fault.Error {
	err := fault.New(fault.InvalidInput, "The input does not fit the schema (made up for the demo).")
	if parameters := schema.Parameters(m.InputSchema); len(parameters) > 0 {
		err.Details = []fault.Detail{{Path: schema.Child("", parameters[0].Name), Message: "It is missing (made up for the demo)."}}
	}
	return err
}

// leaveEvidence makes up past probes, and the words of two teams' tasks. Neither is audited, and doing it again shows the same.
func (s *story) leaveEvidence(ctx context.Context) error {
	return s.app.DB.Tx(ctx, func(tx db.Tx) error {
		if err := s.countProbes(tx); err != nil {
			return err
		}
		listing, err := catalog.Find(tx, oftenCached)
		if err != nil {
			return err
		}
		var tasks []search.Task
		for _, slug := range []string{growth, operations} {
			team, err := identity.TeamBySlug(tx, slug)
			if err != nil {
				return err
			}
			for _, words := range []string{"check the handbook and the faq", "quote the faq or the handbook"} {
				tasks = append(tasks, search.Task{SkillID: listing.ID, TeamID: team.ID, Terms: search.TermsOf(words), Spellings: search.SpellingsOf(words)})
			}
		}
		return search.Learn(tx, tasks)
	})
}

func (s *story) countProbes(tx db.Tx) error {
	listing, err := catalog.Find(tx, probedSkill)
	if err != nil {
		return err
	}
	for ago := range days - 1 {
		day := health.Day.Start(s.until).AddDate(0, 0, -ago)
		probes := int64(min(s.until.Sub(day), health.Day.Length) / health.ProbeEvery)
		if err := tx.Exec("INSERT INTO probe_days VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", listing.ID, day, probes, failedProbes[ago]).Error; err != nil {
			return err
		}
	}
	return nil
}
