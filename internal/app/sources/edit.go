package sources

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
)

// Edit replaces a source's settings, and has every skill checked again. Its id, and so its webhook's address, stays.
// The actor takes it over: otherwise they could publish files of their choosing in another's name.
func (s *Service) Edit(ctx context.Context, actor authz.Actor, slug string, id int64, settings Settings) (Source, error) {
	source, err := s.Get(ctx, actor, slug, id)
	if err == nil {
		err = s.configure(ctx, actor, &source, settings)
	}
	if err != nil {
		return Source{}, err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := identity.NeedOpen(ch.Tx, source.TeamID); err != nil {
			return err
		}
		var before Source
		if err := ch.Raw("UPDATE skill_sources SET asked = asked + 1 WHERE id = ? RETURNING settings", id).Scan(&before).Error; err != nil {
			return err
		}
		stored := ch.Select("address", "settings", "user_id").Updates(&source)
		switch {
		case db.IsDuplicate(stored.Error):
			return alreadyLinked(source)
		case stored.Error != nil:
			return stored.Error
		case stored.RowsAffected == 0:
			return fault.New(fault.NotFound, "That source does not exist.")
		}
		event := source.event("source.edit", source.Settings.audited(source.Kind))
		event.Before = before.Settings.audited(source.Kind)
		return ch.Audit(event)
	})
	if err != nil {
		return Source{}, err
	}
	return s.Get(ctx, actor, slug, id)
}

// configure gives a source settings that have been checked, and the actor as its person.
func (s *Service) configure(ctx context.Context, actor authz.Actor, source *Source, settings Settings) error {
	if err := s.mayPublish(actor, source.TeamID); err != nil {
		return err
	}
	if err := settings.check(source.Kind); err != nil {
		return err
	}
	source.Address, source.Settings, source.UserID, source.Person = settings.address(source.Kind), settings, actor.UserID, actor.Name
	_, err := s.open(ctx, *source, nil)
	return err
}

func alreadyLinked(source Source) error {
	return fault.New(fault.Conflict, "The team has already linked %s.", source.Address)
}

func (o *Settings) audited(kind Kind) audit.Fields {
	fields, values := audit.Fields{"promote": o.Promote, "poll_seconds": int(o.Interval(kind).Seconds())}, o.Fields()
	for _, name := range fieldsOf[kind] {
		fields[name] = *values[name]
	}
	return fields
}
