package publishing

import (
	"context"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Waive lets one team's skill run commands or evaluate strings, from now until it is withdrawn.
func (s *Service) Waive(ctx context.Context, actor authz.Actor, slug, skill, reason string) (waiver catalog.Waiver, err error) {
	team, err := s.TeamFor(ctx, actor, authz.Curate, slug)
	if err != nil {
		return waiver, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		waiver = catalog.Waiver{TeamID: team.ID, Skill: strings.TrimSpace(skill), Reason: reason, GrantedBy: actor.Email, CreatedAt: ch.Now}
		if err := catalog.CreateWaiver(ch.Tx, &waiver); err != nil {
			return err
		}
		event := audit.Event{Action: "waiver.create", TeamID: team.ID, Target: waiver.Skill, After: audit.Fields{"reason": waiver.Reason}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.NotifyTeam(team.ID, authz.Publish, notify.Message{Kind: event.Action, Title: waiver.Skill + " may now run commands. Publish it again.", Link: "/publish"})
	})
	return waiver, err
}

// WithdrawWaiver holds a skill's later versions to the rule again.
func (s *Service) WithdrawWaiver(ctx context.Context, actor authz.Actor, id int64) error {
	if err := s.Authorize(actor, authz.Curate, authz.Org()); err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		waiver, err := catalog.DeleteWaiver(ch.Tx, id)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "waiver.withdraw", TeamID: waiver.TeamID, Target: waiver.Skill, Before: audit.Fields{"reason": waiver.Reason}})
	})
}

// Waivers lists the waivers in force, newest first.
func (s *Service) Waivers(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[query.Waiver], error) {
	if err := s.Authorize(actor, authz.Curate, authz.Org()); err != nil {
		return paging.Page[query.Waiver]{}, err
	}
	return query.Waivers(s.DB.Read(ctx), s.Policy.Scope(actor, authz.Curate), page)
}
