package invoking

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// CredentialOf is the key or token with which an access was gained, or zero.
func CredentialOf(access *gateway.Access) int64 { return access.Route.(*chooser).actor.CredentialID }

// Recall gives what is needed to end a call that was admitted earlier. It checks nobody's rights,
// and so is not for running it. The runnable is nil if the version is gone, as a draft may be.
func (s *Service) Recall(ctx context.Context, parties gateway.Parties) (*gateway.Access, *gateway.Runnable, error) {
	name, err := s.names.Get(parties.SkillID, func() (name string, err error) {
		err = s.DB.Read(ctx).Raw("SELECT name FROM skills WHERE id = ?", parties.SkillID).Scan(&name).Error
		return name, err
	})
	if err != nil {
		return nil, nil, err
	}
	access := &gateway.Access{Parties: parties, Skill: name}
	listing, err := s.listing(ctx, name)
	if fault.Is(err, fault.NotFound) {
		return access, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	access.Terminations, access.Route = listing.Terminations, &chooser{service: s, listing: listing}
	version := versionByID(listing, parties.VersionID)
	if version == nil {
		return access, nil, nil
	}
	runnable, err := s.Runnable(version)
	return access, runnable, err
}

// Readmit checks that the actor may still make a call that was admitted earlier, to the version that
// it was given. Which version is stable, and what it costs, no longer matter.
func (s *Service) Readmit(ctx context.Context, actor authz.Actor, team, skill string, versionID int64) (*gateway.Access, error) {
	access, err := s.Admit(ctx, actor, team, skill)
	if err != nil {
		return nil, err
	}
	c, now := access.Route.(*chooser), s.Clock.Now()
	switch v := versionByID(c.listing, versionID); {
	case v == nil:
		return nil, fault.New(fault.NotFound, "The version of %s that this call was for is gone.", skill)
	case v.Status == catalog.Draft:
		_, err = c.draft(string(catalog.Draft))
	case c.listing.Disabled:
		err = c.disabled(skill)
	case v.Disabled || !v.Usable(now) || !c.covers(v) || !c.mayUseData(v) || !c.cleared(v) || !c.hasRole(v):
		err = c.whyNone(v.Version, func(other *catalog.Version) bool { return other == v }, now)
	}
	return access, err
}

func versionByID(listing *catalog.Listing, id int64) *catalog.Version {
	for _, v := range listing.Versions {
		if v.ID == id {
			return v
		}
	}
	if listing.Draft != nil && listing.Draft.ID == id {
		return listing.Draft
	}
	return nil
}
