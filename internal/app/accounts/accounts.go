// Package accounts is the use cases of people: setting up, signing in, passwords, tokens and the inbox.
package accounts

import (
	"context"
	"crypto/sha256"

	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

const cachedCredentials = 20_000

// Service holds the use cases.
type Service struct {
	*core.Core
	holders      *db.Cache[[sha256.Size]byte, holder]
	organisation *db.Cache[struct{}, identity.Organisation]
	uses         pendingUses
}

// New returns the use cases.
func New(c *core.Core) *Service {
	return &Service{
		Core:         c,
		holders:      db.NewCache[[sha256.Size]byte, holder](c.DB, cachedCredentials),
		organisation: db.NewCache[struct{}, identity.Organisation](c.DB, 1),
	}
}

// Organisation returns the organisation's name and whether it is the demo. The sign-in page shows both.
func (s *Service) Organisation(ctx context.Context) (identity.Organisation, error) {
	return s.organisation.Get(struct{}{}, func() (identity.Organisation, error) {
		return identity.GetOrganisation(s.DB.Read(ctx))
	})
}

// DeleteExpired removes sessions, links, keys and tokens whose time has passed.
func (s *Service) DeleteExpired(ctx context.Context) error {
	return identity.DeleteExpired(s.DB.Read(ctx), s.Clock.Now())
}
