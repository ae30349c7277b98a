package tuning

import (
	"cmp"
	"context"
	"path"

	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
)

// draft makes a suggestion's change in the skill's draft, so that no work in it is lost.
// Without a draft, it starts one as the next patch of the current version.
func (s *Service) draft(ctx context.Context, actor authz.Actor, listing *catalog.Listing, suggestion Suggestion) error {
	tx, base := s.DB.Read(ctx), cmp.Or(listing.Draft, listing.Current())
	team, err := identity.TeamByID(tx, listing.TeamID)
	if err != nil {
		return err
	}
	stored, err := catalog.Files(tx, base.BundleDigest)
	if err != nil {
		return err
	}
	// In a folder, since a SKILL.md may take its name from that.
	files := bundle.Files{}
	for name, content := range stored {
		files[path.Join(listing.Name, name)] = content
	}
	if files, err = manifest.Revise(files, freeVersion(listing, base.Manifest.Version), suggestion.revisionOf(base.Manifest)); err != nil {
		return err
	}
	archive, err := files.Zip()
	if err == nil {
		_, err = s.publishing.Publish(ctx, actor, team.Slug, publishing.Upload{Bundle: archive, Draft: true})
	}
	return err
}

// freeVersion is the first patch, from a version on, that is not published.
func freeVersion(listing *catalog.Listing, version string) string {
	for taken := listing.Version(version); taken != nil; taken = listing.Version(version) {
		version = taken.Number().IncPatch().String()
	}
	return version
}
