package invoking

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
	"skillyard/internal/notify"
)

// A caller waits for this, so it gives up soon.
const recordTimeout = 2 * time.Second

// breakerMoved records an event, and tells the skill's team when calls stop and when they flow again.
func (s *Service) breakerMoved(ctx context.Context, event gateway.BreakerEvent) {
	s.record(ctx, "a breaker's change of stage", func(ch *core.Change) error {
		err := health.RecordEvent(ch.Tx, health.BreakerEvent{
			SkillID: event.SkillID, VersionID: event.VersionID, At: event.At, Stage: string(event.To), Reason: event.Reason,
		})
		stopped, recovered := event.To == gateway.Open && event.From != gateway.HalfOpen, event.To == gateway.Closed && event.From == gateway.HalfOpen
		if err != nil || !stopped && !recovered {
			return err
		}
		// An alert that is open speaks for the version until it resolves, and a mute covers the breaker too.
		last, err := alert.Latest(ch.Tx, event.SkillID, alert.Errors)
		if err != nil || last.Muted(ch.Now) || last.ResolvedAt == nil && last.VersionID == event.VersionID {
			return err
		}
		listing, err := catalog.FindByID(ch.Tx, event.SkillID)
		if err != nil {
			return err
		}
		for _, v := range listing.Versions {
			if v.ID == event.VersionID {
				title := fmt.Sprintf("The breaker of %s %s is %s: %s", listing.Name, v.Version, event.To, event.Reason)
				return ch.NotifyTeam(listing.TeamID, authz.Release, notify.Message{Kind: "breaker." + string(event.To), Title: title, Link: "/skills/" + listing.Name + "/releases"})
			}
		}
		return nil
	})
}

// record makes a change that must not fail the call that caused it.
func (s *Service) record(ctx context.Context, what string, fn func(*core.Change) error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := s.QuietChange(ctx, authz.System(), fn); err != nil {
		s.Log.Error("could not record "+what, "error", err)
	}
}

// EndTerminatedRuns ends this replica's calls to the skills whose owners have asked for that.
func (s *Service) EndTerminatedRuns(ctx context.Context) error {
	counts, err := catalog.Terminations(s.DB.Read(ctx))
	for _, skill := range counts {
		s.gateway.Terminate(skill.ID, skill.Terminations)
	}
	return err
}

// BreakerStage is the stage that a call to a version would find on this replica.
func (s *Service) BreakerStage(content gateway.Content) gateway.Stage {
	return s.gateway.BreakerStage(content)
}
