package publishing

import (
	"context"
	"fmt"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/subscription"
)

// SetStatus deprecates, archives or restores a version, and tells the subscribers whose range has it.
func (s *Service) SetStatus(ctx context.Context, actor authz.Actor, name, number string, change catalog.StatusChange) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Release, name, func(ch *core.Change, listing *catalog.Listing) error {
		version, err := core.VersionOf(listing, number)
		if err != nil {
			return err
		}
		event := audit.Event{Action: "skill.set_status", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version, Before: statusFields(version)}
		if err := listing.SetStatus(ch.Tx, version, change, ch.Now); err != nil {
			return err
		}
		event.After = statusFields(version)
		if err := ch.Audit(event); err != nil {
			return err
		}
		title := fmt.Sprintf("%s is now %s.", event.Target, version.Status)
		if version.Status == catalog.Deprecated {
			title += " It stops on " + change.Date + "."
		}
		if successor := listing.SuccessorOf(version, ch.Now); successor != "" && version.Status != catalog.Active {
			title += " Its successor is " + successor + "."
		}
		return tellSubscribers(ch, listing, event.Action, func(sub subscription.Subscription) string {
			if !sub.Covers(version.Number()) {
				return ""
			}
			return title
		})
	})
}

func statusFields(v *catalog.Version) audit.Fields {
	return audit.Fields{"status": v.Status, "retires_at": v.RetiresAt, "successor": v.Successor}
}
