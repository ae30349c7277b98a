package publishing

import (
	"cmp"
	"context"
	"slices"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
)

// Published is a version that was just added.
type Published struct {
	Listing  *catalog.Listing
	Version  *catalog.Version
	Findings manifest.Findings
}

// Publish adds every skill in an upload, or none. An empty slug means the actor's only team.
// A refusal's cause is the manifest.Findings.
func (s *Service) Publish(ctx context.Context, actor authz.Actor, slug string, upload Upload) (published []Published, err error) {
	team, err := s.publisher(ctx, actor, slug)
	if err != nil {
		return nil, err
	}
	skills, err := s.read(upload)
	if err != nil {
		return nil, err
	}
	err = s.Change(ctx, actor, func(ch *core.Change) error {
		for _, skill := range skills {
			added, err := add(ch, team, skill, upload.Promote)
			if err != nil {
				return err
			}
			published = append(published, added)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return published, nil
}

func (s *Service) publisher(ctx context.Context, actor authz.Actor, slug string) (identity.Team, error) {
	if slug == "" {
		if s.Policy.Scope(actor, authz.Publish).Empty() {
			return identity.Team{}, s.Authorize(actor, authz.Publish, authz.Org())
		}
		seats := slices.DeleteFunc(slices.Clone(actor.Teams), func(seat authz.Seat) bool {
			return !s.Policy.Allows(actor, authz.Publish, authz.Team(seat.TeamID))
		})
		if len(seats) != 1 {
			return identity.Team{}, fault.Field("team", "Name the team that publishes in the field team.")
		}
		slug = seats[0].Slug
	}
	return s.TeamFor(ctx, actor, authz.Publish, slug)
}

// read returns an upload's skills, each one's versions rising, or refuses it.
func (s *Service) read(upload Upload) ([]manifest.Skill, error) {
	files, err := upload.files(s.config.MaxBundleBytes)
	if err != nil {
		return nil, err
	}
	skills, general := manifest.Read(files)
	all := slices.Clone(general)
	for i, skill := range skills {
		all = append(all, skill.Findings...)
		skills[i].Findings = append(skill.Findings, general...)
		if len(skill.Findings.Errors()) > 0 {
			continue
		}
		if err := s.config.CannotRun(skill.Manifest); err != nil {
			all = append(all, manifest.Finding{Severity: manifest.Error, Rule: "cannot-run", File: skill.Source, Line: 1, Reason: fault.From(err).Message})
		}
	}
	if err := all.Refusal(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(skills, func(a, b manifest.Skill) int {
		return cmp.Or(cmp.Compare(a.Manifest.Name, b.Manifest.Name), semver.MustParse(a.Manifest.Version).Compare(semver.MustParse(b.Manifest.Version)))
	})
	return skills, nil
}

func add(ch *core.Change, team identity.Team, skill manifest.Skill, promote bool) (Published, error) {
	listing, version, err := catalog.Publish(ch.Tx, catalog.Submission{
		Manifest: skill.Manifest, Files: skill.Files, Notes: catalog.Notes{Readme: skill.Readme, Findings: skill.Findings},
		TeamID: team.ID, UserID: ch.Actor.UserID, Promote: promote,
	}, ch.Now)
	if err != nil {
		return Published{}, err
	}
	err = ch.Audit(audit.Event{
		Action: "skill.publish", TeamID: team.ID, Target: listing.Name + " " + version.Version,
		After: audit.Fields{"digest": version.BundleDigest, "rollout": version.Rollout},
	})
	if err == nil && version.ReleasedAt != nil {
		err = announce(ch, listing, version)
	}
	return Published{Listing: listing, Version: version, Findings: skill.Findings}, err
}
