package catalog

import (
	"fmt"
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/db"
	"skillyard/internal/manifest"
)

// discarded is a draft's row once it is gone. The row stays, because calls name it.
const discarded Status = "discarded"

// draftNumber is in no range, so that only a call that asks for the draft gets it.
var draftNumber = semver.MustParse("0.0.0-draft")

// SaveDraft replaces a skill's draft. The first draft of a new skill takes its name.
func SaveDraft(tx db.Tx, s Submission, now time.Time) (*Listing, *Version, error) {
	listing, err := claimName(tx, s, now)
	if err != nil {
		return nil, nil, err
	}
	digest, err := storeBundle(tx, s.Files)
	if err != nil {
		return nil, nil, err
	}
	var earlier Version
	if err := tx.Select("id", "bundle_digest").Find(&earlier, "skill_id = ? AND version = ?", listing.ID, Draft).Error; err != nil {
		return nil, nil, err
	}
	listing.Draft = &Version{
		ID: earlier.ID, SkillID: listing.ID, Version: string(Draft), Manifest: s.Manifest, BundleDigest: digest, SourceCommit: s.SourceCommit,
		PublishedBy: s.UserID, CreatedAt: now, Status: Draft, Rollout: Waiting, number: draftNumber,
	}
	s.Findings = append(manifest.Findings{}, s.Findings...)
	if err := tx.Table(earlier.TableName()).Save(&versionRow{listing.Draft, s.Notes}).Error; err != nil {
		return nil, nil, err
	}
	err = tx.Exec("DELETE FROM bundles b WHERE digest = ? AND NOT EXISTS (SELECT FROM skill_versions WHERE bundle_digest = b.digest)", earlier.BundleDigest).Error
	if err != nil {
		return nil, nil, err
	}
	return listing, listing.Draft, listing.save(tx, now)
}

// DiscardDraft drops the draft. If the skill has nothing else, its name is free again.
func (l *Listing) DiscardDraft(tx db.Tx, now time.Time) error {
	draft := l.Draft
	draft.Status, l.Draft = discarded, nil
	if len(l.Versions) == 0 {
		l.NameKey = fmt.Sprintf("%s #%d", l.NameKey, l.ID)
	}
	return l.save(tx, now, draft)
}
