package publishing

import (
	"context"

	"gorm.io/gorm"

	"skillyard/internal/app/core"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/gate"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
)

// AdmitOne runs the gate on one skill's files, for a caller that has authorised the team's publisher.
// A refusal's cause is the manifest.Findings.
func (s *Service) AdmitOne(ctx context.Context, team identity.Team, files bundle.Files) (manifest.Skill, error) {
	report, err := s.check(ctx, team, files, Upload{})
	if err != nil {
		return manifest.Skill{}, err
	}
	skills, err := admitted(report)
	if err != nil {
		return manifest.Skill{}, err
	}
	return skills[0], nil
}

// AddOneOfMany publishes what AdmitOne returned, in a change that publishes others too.
// If it fails it leaves nothing behind, and the change can go on.
func AddOneOfMany(ch *core.Change, teamID int64, skill manifest.Skill, promote bool) (listing *catalog.Listing, err error) {
	err = ch.Transaction(func(savepoint *gorm.DB) (err error) {
		inner := *ch
		inner.Tx = db.Tx{DB: savepoint}
		var version *catalog.Version
		listing, version, err = addVersion(&inner, catalog.Submission{
			Manifest: skill.Manifest, Files: skill.Files, Notes: catalog.Notes{Readme: skill.Readme, Findings: skill.Findings},
			TeamID: teamID, UserID: ch.Actor.UserID, Promote: promote,
		})
		if err != nil {
			return err
		}
		if before := listing.Before(version); before != nil {
			return gate.CheckBump(before.Manifest, skill).Refusal()
		}
		return nil
	})
	return listing, err
}
