package demo

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/gateway"
)

// brokenPatch fails on a third of its calls, and is withdrawn minutes after it is published.
var brokenPatch = release{day: 40, skill: "split_amount", version: "1.0.1", from: "timeout_ms: 2000", to: "timeout_ms: 2500"}

// newMajor gives its skill's first major a sunset, which is still ahead when the story ends.
var newMajor = release{day: 39, skill: "profile_csv", version: "2.0.0", from: "timeout_ms: 5000", to: "timeout_ms: 4000"}

func watchReleases(s *story) {
	withdrawAPatch(s)
	s.publish(newMajor.day, newMajor.skill, s.filesOf(newMajor), false)
	s.on(newMajor.day, maintainerOf(data), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Publishing.Promote(ctx, actor, newMajor.skill, newMajor.version, 100, 180)
		return err
	})
	s.on(41, maintainerOf(growth), func(ctx context.Context, actor authz.Actor) error {
		_, err := s.app.Publishing.SetShadow(ctx, actor, "compare_texts", "1.1.0", true)
		return err
	})
}

// withdrawAPatch publishes it just before a batch of calls. The real judge then withdraws it.
func withdrawAPatch(s *story) {
	const calls, oneIn, apart = 420, 20, 500 * ms
	s.publish(brokenPatch.day, brokenPatch.skill, s.filesOf(brokenPatch), false)
	at := s.steps[len(s.steps)-1].at.Add(time.Second)
	caller := agents[slices.IndexFunc(agents, func(a *agent) bool { return a.team == offerings[brokenPatch.skill].team })]
	random := rand.New(rand.NewPCG(8, 9)) //nolint:gosec // Seeded, so that the story can be written again.
	for i := range calls {
		at = at.Add(apart)
		c := s.planCall(random, caller, brokenPatch.skill, brokenPatch.day, at)
		if c.version = "1.0.0"; i%oneIn == 0 {
			c.version, c.outcome, c.err, c.retried = brokenPatch.version, gateway.Succeeded, nil, false
		}
		if i%(3*oneIn) == 0 {
			c.outcome, c.err = gateway.Failed, crashed()
		}
		s.calls = append(s.calls, c)
	}
	slices.SortStableFunc(s.calls, func(a, b plannedCall) int { return a.startedAt.Compare(b.startedAt) })
	s.steps = append(s.steps, step{at.Add(2500 * ms), adminEmail, func(ctx context.Context, _ authz.Actor) error {
		if err := s.app.Monitoring.Flush(ctx); err != nil {
			return err
		}
		return s.app.Releasing.JudgeCanaries(ctx)
	}})
}
