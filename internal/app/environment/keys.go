package environment

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/secrets"
)

// Keys says how many secrets are under each key.
func (s *Service) Keys(ctx context.Context, actor authz.Actor) ([]secrets.KeyUse, error) {
	if err := s.Authorize(actor, authz.ManageKeys, authz.Org()); err != nil {
		return nil, err
	}
	return secrets.Keys(s.DB.Read(ctx), s.keys)
}

// Rotate seals every secret under this server's first key, so that the older keys can be dropped.
func (s *Service) Rotate(ctx context.Context, actor authz.Actor) (done secrets.Rotation, err error) {
	if err := s.Authorize(actor, authz.ManageKeys, authz.Org()); err != nil {
		return done, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		if done, err = secrets.Reseal(ch.Tx, s.keys); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "secret.rotate", Target: "key " + done.Key, After: audit.Fields{"resealed": done.Resealed, "unreadable": done.Unreadable}})
	})
	return done, err
}
