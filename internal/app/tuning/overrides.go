package tuning

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	maxReason    = 500
	shownChanges = 20
)

// Overrides is how a skill's limits stand, and the latest changes to them.
type Overrides struct {
	Settings []Setting
	Changes  []catalog.OverrideChange
}

// Setting is one limit. Declared is the current version's own value, and Override is empty unless there is one.
type Setting struct {
	manifest.Setting
	Declared, Override string
}

// Overrides reads a skill's, for its team.
func (s *Service) Overrides(ctx context.Context, actor authz.Actor, name string) (o Overrides, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadTeam, name)
	if err != nil {
		return o, err
	}
	declared := listing.Current().Declared()
	for _, setting := range manifest.Settings {
		if override := listing.Overrides[setting.Name]; override != "" || setting.Affects(declared) {
			o.Settings = append(o.Settings, Setting{setting, setting.Of(declared), override})
		}
	}
	o.Changes, err = catalog.OverrideChanges(tx, listing.ID, shownChanges)
	return o, err
}

// Override changes the named settings for every version of a skill, from the next call on. An empty value removes an override.
func (s *Service) Override(ctx context.Context, actor authz.Actor, name string, values manifest.Overrides, reason string) error {
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.SkillFor(ch.Tx, actor, authz.Release, name)
		if err != nil {
			return err
		}
		if reason, err = text.Optional("reason", reason, maxReason); err != nil {
			return err
		}
		after, err := listing.Overrides.With(values, listing.Current().Manifest)
		if err != nil {
			return err
		}
		changes, err := listing.SetOverrides(ch.Tx, after, actor.Name, reason, ch.Now)
		if err != nil || len(changes) == 0 {
			return err
		}
		event := audit.Event{Action: "skill.override", TeamID: listing.TeamID, Target: listing.Name, Before: audit.Fields{}, After: audit.Fields{"reason": reason}}
		for _, change := range changes {
			event.Before[change.Setting], event.After[change.Setting] = change.Before, change.After
		}
		return ch.Audit(event)
	})
}
