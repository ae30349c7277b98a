package environment

import (
	"context"
	"slices"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/notify"
	"skillyard/internal/query"
	"skillyard/internal/secrets"
)

// Folders lists every folder grant.
func (s *Service) Folders(ctx context.Context, actor authz.Actor) ([]query.Folder, error) {
	if err := s.Authorize(actor, authz.GrantFolders, authz.Org()); err != nil {
		return nil, err
	}
	return query.Folders(s.DB.Read(ctx), s.Policy.Scope(actor, authz.GrantFolders))
}

// GrantFolder lets a Python skill read a host folder, for as long as its present team owns it.
func (s *Service) GrantFolder(ctx context.Context, actor authz.Actor, skill, name, path string) (granted query.Folder, err error) {
	err = s.changeFolders(ctx, actor, skill, func(ch *core.Change, listing *catalog.Listing) error {
		isPython := func(v *catalog.Version) bool { return v != nil && v.Manifest.Kind == manifest.Python }
		if !isPython(listing.Draft) && !slices.ContainsFunc(listing.Versions, isPython) {
			return fault.Field("skill", "Only a Python skill can read a folder, and %s is not one.", listing.Name)
		}
		team, err := identity.TeamByID(ch.Tx, listing.TeamID)
		if err != nil {
			return err
		}
		f := secrets.Folder{SkillID: listing.ID, TeamID: team.ID, Name: name, Path: path, GrantedBy: actor.Name, GrantedAt: ch.Now}
		if err := secrets.Grant(ch.Tx, &f, s.dataFolder); err != nil {
			return err
		}
		granted = query.Folder{Folder: f, Skill: listing.Name, Team: team.Slug}
		event := audit.Event{Action: "folder.grant", After: audit.Fields{"name": f.Name, "path": f.Path}}
		return announce(ch, listing, event, listing.Name+" can now read /folders/"+f.Name+".")
	})
	return granted, err
}

// WithdrawFolder takes a folder away from the skill's next call.
func (s *Service) WithdrawFolder(ctx context.Context, actor authz.Actor, skill, name string) error {
	return s.changeFolders(ctx, actor, skill, func(ch *core.Change, listing *catalog.Listing) error {
		f, err := secrets.Withdraw(ch.Tx, listing.ID, name)
		if err != nil {
			return err
		}
		event := audit.Event{Action: "folder.withdraw", Before: audit.Fields{"name": f.Name, "path": f.Path}}
		return announce(ch, listing, event, listing.Name+" can no longer read /folders/"+f.Name+".")
	})
}

func (s *Service) changeFolders(ctx context.Context, actor authz.Actor, skill string, fn func(*core.Change, *catalog.Listing) error) error {
	if err := s.Authorize(actor, authz.GrantFolders, authz.Org()); err != nil {
		return err
	}
	return s.Change(ctx, actor, func(ch *core.Change) error {
		if err := catalog.Lock(ch.Tx); err != nil {
			return err
		}
		listing, err := s.FindSkill(ch.Tx, actor, skill)
		if err != nil {
			return err
		}
		return fn(ch, listing)
	})
}

func announce(ch *core.Change, listing *catalog.Listing, event audit.Event, title string) error {
	event.TeamID, event.Target = listing.TeamID, listing.Name
	if err := ch.Audit(event); err != nil {
		return err
	}
	return ch.NotifyTeam(listing.TeamID, authz.Publish, notify.Message{Kind: event.Action, Title: title, Link: "/skills/" + listing.Name})
}
