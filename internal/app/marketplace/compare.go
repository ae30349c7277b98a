package marketplace

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/gate"
	"skillyard/internal/schema/compare"
)

// Comparison is how a skill's schemas differ between two versions. From is nil for a first version.
type Comparison struct {
	From, To *catalog.Version
	Changes  compare.Changes
}

// Compare compares two versions. An empty to is the current version, and an empty from the one before to.
func (s *Service) Compare(ctx context.Context, actor authz.Actor, name, from, to string) (c Comparison, err error) {
	listing, err := s.SkillFor(s.DB.Read(ctx), actor, authz.ReadCatalog, name)
	if err != nil {
		return c, err
	}
	if c.To, err = core.VersionOf(listing, to); err != nil {
		return c, err
	}
	if c.From = listing.Before(c.To); from != "" {
		if c.From, err = core.VersionOf(listing, from); err != nil {
			return c, err
		}
	}
	if c.From != nil {
		c.Changes = gate.Changes(c.From.Manifest, c.To.Manifest)
	}
	return c, nil
}
