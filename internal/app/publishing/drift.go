package publishing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gateway"
	"skillyard/internal/notify"
	"skillyard/internal/text"
)

// ReportDrift tells a skill's team that a version will not load, because its packages are not those recorded.
func (s *Service) ReportDrift(ctx context.Context, program *gateway.Program, reason string) {
	m := program.Manifest
	reason = text.Clip(reason, 500)
	err := s.QuietChange(context.WithoutCancel(ctx), authz.System(), func(ch *core.Change) error {
		listing, err := catalog.Find(ch.Tx, m.Name)
		if err != nil {
			return err
		}
		event := audit.Event{Action: "skill.drift", TeamID: listing.TeamID, Target: m.Name + " " + m.Version, After: audit.Fields{"reason": reason}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.NotifyTeam(listing.TeamID, authz.Release, notify.Message{Kind: event.Action, Title: event.Target + " will not load. " + reason, Link: "/skills/" + m.Name})
	})
	if err != nil {
		s.Log.Error("a skill's packages have drifted, and its team could not be told", "skill", m.Name, "reason", reason, "error", err)
	}
}
