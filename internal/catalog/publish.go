package catalog

import (
	"time"

	"skillyard/internal/bundle"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// Submission is a version that has passed its checks.
type Submission struct {
	Manifest *manifest.Manifest
	Files    bundle.Files
	Notes
	TeamID int64
	UserID int64
	// SourceCommit is empty unless it comes from a linked repository.
	SourceCommit string
	// Promote skips the canary and the wait.
	Promote bool
	// Hotfix is Promote for a patch. Shadow makes the version wait, and run on copies of calls.
	Hotfix, Shadow bool
	// SunsetDays is how long a new major gives the old ones, or zero.
	SunsetDays int
}

type versionRow struct {
	Fields *Version `gorm:"embedded"`
	Notes
}

// Publish adds a version, and the skill if it is the first.
func Publish(tx db.Tx, s Submission, now time.Time) (*Listing, *Version, error) {
	listing, err := claimName(tx, s, now)
	if err != nil {
		return nil, nil, err
	}
	if listing.Version(s.Manifest.Version) != nil {
		return nil, nil, fault.New(fault.Conflict, "%s %s is already published, and a version never changes. Raise the version.",
			listing.Name, s.Manifest.Version)
	}
	digest, err := storeBundle(tx, s.Files)
	if err != nil {
		return nil, nil, err
	}
	version := &Version{
		SkillID: listing.ID, Version: s.Manifest.Version, Manifest: s.Manifest, BundleDigest: digest, SourceCommit: s.SourceCommit,
		PublishedBy: s.UserID, CreatedAt: now, Status: Active, Rollout: Waiting,
	}
	if date, err := time.Parse(time.DateOnly, s.Manifest.DeprecationDate); err == nil {
		version.Status, version.RetiresAt = Deprecated, &date
	}
	if err := listing.askForCuration(tx); err != nil {
		return nil, nil, err
	}
	s.Findings = append(manifest.Findings{}, s.Findings...)
	if err := tx.Table(version.TableName()).Create(&versionRow{version, s.Notes}).Error; err != nil {
		return nil, nil, err
	}
	listing.Versions = append(listing.Versions, version)
	if err := listing.sortVersions(); err != nil {
		return nil, nil, err
	}
	// A draft that has been published is done with.
	if listing.Draft != nil && listing.Draft.BundleDigest == digest {
		if err := listing.DiscardDraft(tx, now); err != nil {
			return nil, nil, err
		}
	}
	changed, err := listing.start(version, s, now)
	if err != nil {
		return nil, nil, err
	}
	return listing, version, listing.save(tx, now, changed...)
}

func claimName(tx db.Tx, s Submission, now time.Time) (*Listing, error) {
	name := s.Manifest.Name
	if err := Lock(tx); err != nil {
		return nil, err
	}
	listing, err := Find(tx, name)
	switch {
	case fault.Is(err, fault.NotFound):
		listing = &Listing{Skill: Skill{Name: name, NameKey: manifest.NameKey(name), TeamID: s.TeamID, OwnerID: s.UserID, Curation: Approved, CreatedAt: now, UpdatedAt: now}}
		return listing, tx.Create(&listing.Skill).Error
	case err != nil:
		return nil, err
	case listing.TeamID != s.TeamID:
		return nil, fault.New(fault.Conflict, "The name %s is taken by another team's skill %s. Choose another.", name, listing.Name)
	case listing.Name != name:
		return nil, fault.New(fault.Conflict, "%s differs from your skill %s only in case or marks. Use that spelling, or another name.", name, listing.Name)
	}
	return listing, nil
}

func storeBundle(tx db.Tx, files bundle.Files) (digest string, err error) {
	archive, err := files.Zip()
	if err != nil {
		return "", err
	}
	digest = files.Digest()
	return digest, tx.Exec("INSERT INTO bundles VALUES (?, ?) ON CONFLICT DO NOTHING", digest, db.Bytes(archive)).Error
}
