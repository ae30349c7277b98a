package invoking

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/rollout"
)

// shadowOf is the version that gets a copy of a call to the answering one, or nil.
func (c *chooser) shadowOf(answering *catalog.Version, now time.Time) *gateway.Runnable {
	shadow := c.listing.InShadow()
	if shadow == nil || shadow.Disabled || !shadow.Usable(now) || answering != c.listing.Rival(shadow) ||
		!answering.Manifest.Limits.Idempotent || shadow.Manifest.AnswersLater() || !c.cleared(shadow) || !c.hasRole(shadow) || !c.mayUseData(shadow) {
		return nil
	}
	ready, err := c.service.Runnable(shadow)
	if err != nil {
		c.service.Log.Error("could not prepare a shadow", "skill", c.listing.Name, "error", err)
	}
	return ready
}

// Shadowed implements gateway.Route.
func (c *chooser) Shadowed(ctx context.Context, run gateway.ShadowRun) {
	c.service.record(ctx, "a shadow run", func(ch *core.Change) error {
		return rollout.RecordShadowRun(ch.Tx, rollout.ShadowRun{
			VersionID: run.VersionID, CallID: run.CallID, At: ch.Now, Finding: string(run.Finding), Detail: run.Detail, Took: run.Took, AnswerTook: run.AnswerTook,
		})
	})
}

// EndShadows stops this replica's shadow runs, and waits for them.
func (s *Service) EndShadows() { s.gateway.EndShadows() }
