// Package alerting is the use cases of alerts: firing and resolving them, acting on them, and their rules.
package alerting

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// The states by which alerts are listed.
const (
	Open     = "open"
	Resolved = "resolved"
)

// List gives the alerts in a state, open unless named, of one skill or of all whose alerts the actor may read.
func (s *Service) List(ctx context.Context, actor authz.Actor, skill, state string, page paging.Request) (none paging.Page[query.Alert], err error) {
	tx, scope := s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadAlerts)
	var skillID int64
	if skill != "" {
		listing, err := s.SkillFor(tx, actor, authz.ReadAlerts, skill)
		if err != nil {
			return none, err
		}
		skillID = listing.ID
	}
	switch state {
	case Resolved:
		return query.ResolvedAlerts(tx, scope, skillID, page)
	case Open, "":
		open, err := query.OpenAlerts(tx, scope, skillID)
		if err != nil {
			return none, err
		}
		return paging.Slice(page, open)
	}
	return none, fault.Field("state", "The state is %s or %s.", Open, Resolved)
}

// Unanswered lists the open alerts of the actor's own teams that nobody has acknowledged or muted.
func (s *Service) Unanswered(ctx context.Context, actor authz.Actor) ([]query.Alert, error) {
	var own authz.Scope
	for _, seat := range actor.Teams {
		if s.Policy.Allows(actor, authz.ManageAlerts, authz.Team(seat.TeamID)) {
			own.TeamIDs = append(own.TeamIDs, seat.TeamID)
		}
	}
	open, err := query.OpenAlerts(s.DB.Read(ctx), own, 0)
	return slices.DeleteFunc(open, func(a query.Alert) bool { return a.AcknowledgedAt != nil || a.Muted(s.Clock.Now()) }), err
}
