package publishing

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gate"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
)

// Found is a skill as a linked source has it now.
type Found struct {
	manifest.Skill
	Commit  string
	Promote bool
	// OldDraft is the digest of the draft that the source last made of it, which a version supersedes.
	OldDraft string
}

// PublishFound makes the catalogue hold a source's skill: as a new version, or as the draft if its version
// is published with other files. It returns whichever holds it. A refusal's cause is the manifest.Findings.
func (s *Service) PublishFound(ctx context.Context, actor authz.Actor, teamID int64, found Found) (*catalog.Version, error) {
	if err := s.Authorize(actor, authz.Publish, authz.Team(teamID)); err != nil {
		return nil, err
	}
	if err := found.Findings.Refusal(); err != nil {
		return nil, err
	}
	listing, err := catalog.Find(s.DB.Read(ctx), found.Manifest.Name)
	if fault.Is(err, fault.NotFound) || err == nil && listing.TeamID != teamID {
		listing = &catalog.Listing{}
	} else if err != nil {
		return nil, err
	}
	digest, version := found.Files.Digest(), listing.Version(found.Manifest.Version)
	if found.Manifest.Version == "" && len(listing.Versions) > 0 && listing.Versions[0].BundleDigest == digest {
		version = listing.Versions[0]
	}
	switch {
	case version == nil:
		version, err = s.storeFound(ctx, actor, teamID, found, false)
	case version.BundleDigest == digest:
	case listing.Draft != nil && listing.Draft.BundleDigest == digest:
		return listing.Draft, nil
	default:
		return s.storeFound(ctx, actor, teamID, found, true)
	}
	if err == nil && listing.Draft != nil && listing.Draft.BundleDigest == found.OldDraft {
		if err := s.DiscardDraft(ctx, actor, listing.Name); err != nil && !fault.Is(err, fault.NotFound) {
			return nil, err
		}
	}
	return version, err
}

func (s *Service) storeFound(ctx context.Context, actor authz.Actor, teamID int64, found Found, draft bool) (version *catalog.Version, err error) {
	turn, err := s.turns.take(ctx, teamID)
	defer turn.end()
	if err != nil {
		return nil, err
	}
	view := teamView{s, teamID}
	report, err := s.config.Gate.CheckAlone(ctx, found.Skill, gate.Options{Draft: draft, Catalogue: view, Environment: view.environment})
	if err != nil {
		return nil, err
	}
	skills, err := admitted(report)
	if err != nil {
		return nil, err
	}
	skill, store := skills[0], addVersion
	if draft {
		store = saveDraft
	}
	err = s.Change(ctx, actor, func(ch *core.Change) (err error) {
		var listing *catalog.Listing
		listing, version, err = store(ch, catalog.Submission{
			Manifest: skill.Manifest, Files: skill.Files, Notes: catalog.Notes{Readme: skill.Readme, Findings: skill.Findings},
			TeamID: teamID, UserID: actor.UserID, Promote: found.Promote, SourceCommit: found.Commit,
		})
		if err != nil {
			return err
		}
		if before := listing.Before(version); before != nil && !draft {
			if err := gate.CheckBump(before.Manifest, skill).Refusal(); err != nil {
				return err
			}
		}
		return identity.NeedOpen(ch.Tx, teamID)
	})
	return version, err
}
