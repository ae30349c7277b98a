package publishing

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gate"
)

// LoadTest runs a version's examples at a steady rate, unbilled, and keeps the result for its page.
// It takes about three seconds.
func (s *Service) LoadTest(ctx context.Context, actor authz.Actor, name, number string) (test catalog.LoadTest, err error) {
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.Release, name)
	if err != nil {
		return test, err
	}
	version, err := core.VersionOf(listing, number)
	if err != nil {
		return test, err
	}
	runnable, err := s.config.Runnable(version)
	if err != nil {
		return test, err
	}
	environment, err := s.config.Environment.For(ctx, listing, version.Manifest)
	if err != nil {
		return test, err
	}
	load, err := s.config.Gate.LoadTest(ctx, runnable, environment)
	if err != nil {
		return test, err
	}
	milliseconds := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	test = catalog.LoadTest{
		At: s.Clock.Now().UTC(), PerSecond: gate.LoadRate, Calls: load.Calls, Errors: load.Errors,
		P50MS: milliseconds(load.P50), P99MS: milliseconds(load.P99), FirstError: load.FirstError,
	}
	return test, s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := catalog.SaveLoadTest(ch.Tx, version.ID, test); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "skill.load_test", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version,
			After: audit.Fields{"p99_ms": test.P99MS, "errors": test.Errors},
		})
	})
}
