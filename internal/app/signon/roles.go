package signon

import (
	"maps"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// move is a role that the mappings want changed. group is empty if no mapping gives the new one.
type move struct {
	from      identity.Holding
	to, group string
}

// movesFor compares what a person holds with what the mappings of their groups give.
func (s *Service) movesFor(tx db.Tx, userID int64, mappings []identity.Mapping) ([]move, error) {
	held, err := identity.HoldingsOf(tx, userID)
	if err != nil {
		return nil, err
	}
	roles, err := s.Policy.Roles(tx)
	if err != nil {
		return nil, err
	}
	actions := map[string][]authz.Action{}
	for _, role := range roles {
		actions[role.Name] = role.Actions
	}
	places := map[int64]move{}
	for _, h := range held {
		places[h.TeamID] = move{from: h, to: h.ByHand}
	}
	for _, m := range mappings {
		place := places[m.TeamID]
		if m.Archived && m.Role != place.from.Role {
			continue
		}
		place.from.TeamID = m.TeamID
		// A person has one role in each place, so a mapping's role takes over only if nothing is lost by it.
		if m.Role != place.to && !slices.ContainsFunc(actions[place.to], func(a authz.Action) bool { return !slices.Contains(actions[m.Role], a) }) {
			place.to, place.group = m.Role, m.GroupName
		}
		places[m.TeamID] = place
	}
	var moves []move
	for _, teamID := range slices.Sorted(maps.Keys(places)) {
		if place := places[teamID]; place.to != place.from.Role {
			moves = append(moves, place)
		}
	}
	return moves, nil
}

func (s *Service) applyMappings(ch *core.Change, user identity.User, mappings []identity.Mapping) error {
	moves, err := s.movesFor(ch.Tx, user.ID, mappings)
	if err != nil {
		return err
	}
	for _, m := range moves {
		if err := m.apply(ch, user); err != nil {
			return err
		}
	}
	return nil
}

func (m move) apply(ch *core.Change, user identity.User) (err error) {
	event := audit.Event{
		Action: "member.set_role", TeamID: m.from.TeamID, Target: user.Email,
		Before: audit.Fields{"role": m.from.Role}, After: audit.Fields{"role": m.to, "by": "single sign-on"},
	}
	if m.group != "" {
		event.After["group"] = m.group
	}
	if m.from.TeamID == 0 {
		event.Action, err = "user.set_role", ch.KeepAdministrator(user.ID)
	} else if err = ch.KeepOwner(m.from.TeamID, user.ID); m.to == "" {
		event.Action = "member.remove"
	}
	// The role stays a mapping's, and goes at the first sign-in after someone else has it.
	if fault.Is(err, fault.Conflict) {
		event.Action, event.After = "sign_on.keep_role", audit.Fields{"role": m.from.Role, "reason": fault.From(err).Message}
		return ch.Audit(event)
	} else if err != nil {
		return err
	}
	if err := identity.MoveByMapping(ch.Tx, user.ID, m.from, m.to, ch.Now); err != nil {
		return err
	}
	return ch.Audit(event)
}
