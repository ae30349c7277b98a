package publishing

import (
	"context"
	"path"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/identity"
)

// PublishDraft takes a skill's draft through the whole gate, and publishes it as the version it states.
func (s *Service) PublishDraft(ctx context.Context, actor authz.Actor, name string, promote bool) (Published, error) {
	tx := s.DB.Read(ctx)
	listing, err := s.SkillFor(tx, actor, authz.Publish, name)
	if err != nil {
		return Published{}, err
	}
	draft, err := core.VersionOf(listing, string(catalog.Draft))
	if err != nil {
		return Published{}, err
	}
	team, err := identity.TeamByID(tx, listing.TeamID)
	if err != nil {
		return Published{}, err
	}
	turn, err := s.turns.take(ctx, team.ID)
	defer turn.end()
	if err != nil {
		return Published{}, err
	}
	stored, err := catalog.Files(tx, draft.BundleDigest)
	if err != nil {
		return Published{}, err
	}
	// Back into a folder, since a SKILL.md may take its name from that.
	files := bundle.Files{}
	for name, content := range stored {
		files[path.Join(listing.Name, name)] = content
	}
	published, err := s.publish(ctx, actor, team, files, Upload{Promote: promote})
	if err != nil {
		return Published{}, err
	}
	return published[0], nil
}

// DiscardDraft drops a skill's draft. A skill that was only a draft is gone, and its name free.
func (s *Service) DiscardDraft(ctx context.Context, actor authz.Actor, name string) error {
	_, err := s.changeSkill(ctx, actor, authz.Publish, name, func(ch *core.Change, listing *catalog.Listing) error {
		if _, err := core.VersionOf(listing, string(catalog.Draft)); err != nil {
			return err
		}
		if err := listing.DiscardDraft(ch.Tx, ch.Now); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "draft.discard", TeamID: listing.TeamID, Target: listing.Name})
	})
	return err
}

func saveDraft(ch *core.Change, submission catalog.Submission) (*catalog.Listing, *catalog.Version, error) {
	listing, draft, err := catalog.SaveDraft(ch.Tx, submission, ch.Now)
	if err != nil {
		return nil, nil, err
	}
	return listing, draft, ch.Audit(audit.Event{Action: "draft.save", TeamID: listing.TeamID, Target: listing.Name, After: audit.Fields{"digest": draft.BundleDigest}})
}
