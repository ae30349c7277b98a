package publishing

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/subscription"
)

// Disable refuses new calls to a skill or, if number is not "", sends one version's calls to the
// next that is open. Subscribers are told, with the reason. Running calls finish.
func (s *Service) Disable(ctx context.Context, actor authz.Actor, name, number, reason string) (*catalog.Listing, error) {
	return s.setDisabled(ctx, actor, name, number, "disable", reason)
}

// Enable undoes Disable, for the skill or for one version.
func (s *Service) Enable(ctx context.Context, actor authz.Actor, name, number string) (*catalog.Listing, error) {
	return s.setDisabled(ctx, actor, name, number, "enable", "")
}

func (s *Service) setDisabled(ctx context.Context, actor authz.Actor, name, number, verb, reason string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) (err error) {
		var version *catalog.Version
		was, disabled := listing.Disabled, verb == "disable"
		if number != "" {
			if version, err = core.VersionOf(listing, number); err != nil {
				return err
			}
			was = version.Disabled
		}
		if was == disabled {
			return nil
		}
		if !disabled {
			if err := identity.NeedOpen(ch.Tx, listing.TeamID); err != nil {
				return err
			}
		}
		if err := listing.SetDisabled(ch.Tx, version, disabled, reason, ch.Now); err != nil {
			return err
		}
		event := audit.Event{Action: "skill." + verb, TeamID: listing.TeamID, Target: strings.TrimSpace(listing.Name + " " + number), After: audit.Fields{"reason": reason}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return tellSubscribers(ch, listing, event.Action, func(sub subscription.Subscription) string {
			if version != nil && !sub.Covers(version.Number()) {
				return ""
			}
			return strings.TrimSpace(event.Target + " was " + verb + "d. " + reason)
		})
	})
}

// TerminateRuns ends a skill's running and queued calls, uncharged: at once on this replica, and
// within a second on the others. It does not stop new calls.
func (s *Service) TerminateRuns(ctx context.Context, actor authz.Actor, name string) (*catalog.Listing, error) {
	listing, err := s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		if err := listing.Terminate(ch.Tx); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "skill.terminate_runs", TeamID: listing.TeamID, Target: listing.Name})
	})
	if err != nil {
		return nil, err
	}
	return listing, s.config.EndTerminatedRuns(ctx)
}
