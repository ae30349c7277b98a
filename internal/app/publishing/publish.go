package publishing

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gate"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/notify"
)

// Published is a version or draft that was just added.
type Published struct {
	Listing  *catalog.Listing
	Version  *catalog.Version
	Findings manifest.Findings
}

// Publish adds every new version in an upload, or none. An empty slug means the actor's only team.
// A refusal's cause is the manifest.Findings.
func (s *Service) Publish(ctx context.Context, actor authz.Actor, slug string, upload Upload) ([]Published, error) {
	team, files, done, err := s.receive(ctx, actor, slug, upload)
	defer done()
	if err != nil {
		return nil, err
	}
	return s.publish(ctx, actor, team, files, upload)
}

func (s *Service) publish(ctx context.Context, actor authz.Actor, team identity.Team, files bundle.Files, upload Upload) (published []Published, err error) {
	if err := upload.checkRelease(); err != nil {
		return nil, err
	}
	if err := team.CheckOpen(); err != nil {
		return nil, err
	}
	report, err := s.check(ctx, team, files, upload)
	if err != nil {
		return nil, err
	}
	skills, err := admitted(report)
	if err != nil {
		return nil, err
	}
	store := addVersion
	if upload.Draft {
		store = saveDraft
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		for _, skill := range skills {
			findings := slices.Concat(skill.Findings, report.General)
			listing, version, err := store(ch, catalog.Submission{
				Manifest: skill.Manifest, Files: skill.Files, Notes: catalog.Notes{Readme: skill.Readme, Findings: findings},
				TeamID: team.ID, UserID: actor.UserID, Promote: upload.Promote, Hotfix: upload.Hotfix, Shadow: upload.Shadow, SunsetDays: upload.SunsetDays,
			})
			if err != nil {
				return err
			}
			// Again under the catalogue's lock: another replica may have published since the gate looked.
			if before := listing.Before(version); before != nil && !upload.Draft {
				if err := gate.CheckBump(before.Manifest, skill).Refusal(); err != nil {
					return err
				}
			}
			published = append(published, Published{Listing: listing, Version: version, Findings: findings})
		}
		// Again under the catalogue's lock, which an archive takes too.
		return identity.NeedOpen(ch.Tx, team.ID)
	})
	if err != nil {
		return nil, err
	}
	return published, nil
}

// admitted returns the skills to store. Those of a repository that are already published as they are, it passes over.
func admitted(report gate.Report) ([]manifest.Skill, error) {
	findings := report.Findings()
	conflict := func(rules ...string) error {
		f := findings[slices.IndexFunc(findings, func(f manifest.Finding) bool { return slices.Contains(rules, f.Rule) })]
		return fault.New(fault.Conflict, "%s %s", f.Reason, f.Fix).Because(findings)
	}
	if findings.Has(gate.RuleNameTaken, gate.RuleVersionExists) {
		return nil, conflict(gate.RuleNameTaken, gate.RuleVersionExists)
	}
	if err := findings.Refusal(); err != nil {
		return nil, err
	}
	skills := slices.DeleteFunc(report.Skills, func(skill manifest.Skill) bool { return skill.Findings.Has(manifest.RuleUnchanged) })
	if len(skills) == 0 {
		return nil, conflict(manifest.RuleUnchanged)
	}
	return skills, nil
}

func addVersion(ch *core.Change, submission catalog.Submission) (*catalog.Listing, *catalog.Version, error) {
	listing, version, err := catalog.Publish(ch.Tx, submission, ch.Now)
	if err != nil {
		return nil, nil, err
	}
	if version.ReleasedAt != nil {
		if err := listing.RecordRelease(ch.Tx, version, "", ch.Now); err != nil {
			return nil, nil, err
		}
	}
	event := audit.Event{
		Action: "skill.publish", TeamID: listing.TeamID, Target: listing.Name + " " + version.Version,
		After: audit.Fields{"digest": version.BundleDigest, "rollout": version.Rollout},
	}
	if submission.Findings.Has(gate.RuleRunsCommands) {
		event.After["waived"] = gate.RuleRunsCommands
	}
	if submission.SourceCommit != "" {
		event.After["commit"] = submission.SourceCommit
	}
	if submission.Hotfix {
		event.After["hotfix"] = true
	}
	if submission.Shadow {
		event.After["shadow"] = true
	}
	if err = ch.Audit(event); err == nil {
		err = announceSunsets(ch, listing, version)
	}
	switch {
	case err != nil:
	case listing.Curation == catalog.InReview:
		err = ch.NotifyWhoMay(authz.Curate, notify.Message{Kind: event.Action, Title: event.Target + " waits for a review.", Link: "/admin/reviews"})
	case version.ReleasedAt != nil:
		if err = announce(ch, listing, version); err == nil {
			err = marketplace.Follow(ch, listing)
		}
	}
	return listing, version, err
}
