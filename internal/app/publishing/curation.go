package publishing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Settings reads the catalogue's rules, which every publisher may know.
func (s *Service) Settings(ctx context.Context, actor authz.Actor) (catalog.Settings, error) {
	if err := s.Authorize(actor, authz.ReadCatalog, authz.Org()); err != nil {
		return catalog.Settings{}, err
	}
	return catalog.ReadSettings(s.DB.Read(ctx))
}

// SaveSettings replaces the catalogue's rules. Skills that already wait for a review go on waiting.
func (s *Service) SaveSettings(ctx context.Context, actor authz.Actor, settings catalog.Settings) error {
	if err := s.Authorize(actor, authz.ManageSettings, authz.Org()); err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		before, err := catalog.ReadSettings(ch.Tx)
		if err != nil {
			return err
		}
		if err := catalog.SaveSettings(ch.Tx, settings); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: "settings.change", Target: "catalogue",
			Before: audit.Fields{"require_review": before.RequireReview}, After: audit.Fields{"require_review": settings.RequireReview},
		})
	})
}

// ReviewQueue lists the skills that wait for a curator, by name.
func (s *Service) ReviewQueue(ctx context.Context, actor authz.Actor, page paging.Request) (paging.Page[query.SkillInReview], error) {
	if err := s.Authorize(actor, authz.Curate, authz.Org()); err != nil {
		return paging.Page[query.SkillInReview]{}, err
	}
	return query.SkillsInReview(s.DB.Read(ctx), s.Policy.Scope(actor, authz.Curate), page)
}

// Curate approves a skill's first listing, or rejects it with a note. version is the one that was read.
func (s *Service) Curate(ctx context.Context, actor authz.Actor, name, version string, approve bool, note string) (*catalog.Listing, error) {
	return s.changeSkill(ctx, actor, authz.Curate, name, func(ch *core.Change, listing *catalog.Listing) error {
		verdict := catalog.Rejected
		if approve {
			verdict = catalog.Approved
		}
		if err := listing.Curate(ch.Tx, verdict, version, note, ch.Now); err != nil {
			return err
		}
		event := audit.Event{Action: "skill.curate", TeamID: listing.TeamID, Target: listing.Name, After: audit.Fields{"version": version, "verdict": verdict, "note": listing.CurationNote}}
		if err := ch.Audit(event); err != nil {
			return err
		}
		return ch.NotifyTeam(listing.TeamID, authz.Publish, skillMessage(event, "A curator "+string(verdict)+" "+listing.Name+". "+listing.CurationNote))
	})
}

// Source returns a version's files as a zip, for its team and for curators.
func (s *Service) Source(ctx context.Context, actor authz.Actor, name, number string) (filename string, archive []byte, err error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.ReadSource, name)
	if err != nil {
		return "", nil, err
	}
	version, err := core.VersionOf(listing, number)
	if err != nil {
		return "", nil, err
	}
	if archive, err = catalog.Archive(tx, version.BundleDigest); err != nil {
		return "", nil, err
	}
	err = s.Record(ctx, actor, audit.Event{
		Action: "skill.download", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version, After: audit.Fields{"digest": version.BundleDigest},
	})
	return listing.Name + "-" + version.Version + ".zip", archive, err
}
