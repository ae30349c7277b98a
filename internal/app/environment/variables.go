package environment

import (
	"context"
	"maps"
	"slices"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/internal/secrets"
)

// Variable is a setting or secret as its team may see it.
type Variable struct {
	Name   string
	Secret bool
	// Value is empty for a secret.
	Value string
	// Unreadable is true for a secret that this server cannot open.
	Unreadable bool
	UsedBy     []string
	UpdatedBy  string
	UpdatedAt  time.Time
}

// Missing is a variable that skills declare and their team has not set.
type Missing struct {
	Name   string
	UsedBy []string
}

// Variables lists what a team has set and what it has yet to, each by name.
func (s *Service) Variables(ctx context.Context, actor authz.Actor, slug string) (set []Variable, missing []Missing, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSecrets, slug)
	if err != nil {
		return nil, nil, err
	}
	users, err := s.users(ctx, actor, team.ID)
	if err != nil {
		return nil, nil, err
	}
	stored, err := secrets.OfTeam(s.DB.Read(ctx), team.ID)
	for _, v := range stored {
		set = append(set, s.shown(v, users[v.Name]))
		delete(users, v.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		missing = append(missing, Missing{name, users[name]})
	}
	return set, missing, err
}

// Set keeps a setting or secret, in place of any of that name. The next call gets it.
func (s *Service) Set(ctx context.Context, actor authz.Actor, slug, name, value string, secret bool) (Variable, error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageSecrets, slug)
	if err != nil {
		return Variable{}, err
	}
	users, err := s.users(ctx, actor, team.ID)
	if err != nil {
		return Variable{}, err
	}
	v := secrets.Variable{TeamID: team.ID, Name: name, Secret: secret, UpdatedBy: actor.Name}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		v.UpdatedAt = ch.Now
		replaced, err := secrets.Set(ch.Tx, s.keys, &v, value)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "secret.set", TeamID: team.ID, Target: v.Name, After: audit.Fields{"secret": secret, "replaced": replaced}})
	})
	return s.shown(v, users[v.Name]), err
}

// Delete removes a setting or secret. Skills that declare it stop answering.
func (s *Service) Delete(ctx context.Context, actor authz.Actor, slug, name string) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageSecrets, slug)
	if err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		v, err := secrets.Delete(ch.Tx, team.ID, name)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "secret.delete", TeamID: team.ID, Target: v.Name, Before: audit.Fields{"secret": v.Secret}})
	})
}

func (s *Service) users(ctx context.Context, actor authz.Actor, teamID int64) (map[string][]string, error) {
	return query.SkillsByVariable(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ManageSecrets), teamID, s.Clock.Now())
}

func (s *Service) shown(v secrets.Variable, usedBy []string) Variable {
	value, err := v.Value(s.keys)
	if v.Secret {
		value = ""
	}
	return Variable{Name: v.Name, Secret: v.Secret, Value: value, Unreadable: err != nil, UsedBy: usedBy, UpdatedBy: v.UpdatedBy, UpdatedAt: v.UpdatedAt}
}
