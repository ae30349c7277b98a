package access

import (
	"context"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/app/marketplace"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/manifest"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/text"
)

// Classifications are all that a skill's data can have, least sensitive first.
var Classifications = []string{string(manifest.Public), string(manifest.Internal), string(manifest.Confidential), string(manifest.Restricted)}

func allBut(some []string) []string {
	return slices.DeleteFunc(slices.Clone(Classifications), func(c string) bool { return slices.Contains(some, c) })
}

// TeamsData lists teams with the classifications that each may not use.
func (s *Service) TeamsData(ctx context.Context, actor authz.Actor, containing string, page paging.Request) (paging.Page[query.TeamData], error) {
	if err := s.Authorize(actor, authz.ReadRoles, authz.Org()); err != nil {
		return paging.Page[query.TeamData]{}, err
	}
	return query.TeamsData(s.DB.Read(ctx), containing, page)
}

// ClassificationsOf returns the classifications that a team may use.
func (s *Service) ClassificationsOf(ctx context.Context, actor authz.Actor, slug string) ([]string, error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return nil, err
	}
	access, err := authz.AccessOf(s.DB.Read(ctx), team.ID)
	return allBut(access.Barred), err
}

// SetClassifications says which classifications a team may use. Its subscriptions to others stay, but answer no calls.
func (s *Service) SetClassifications(ctx context.Context, actor authz.Actor, slug string, allowed []string) ([]string, error) {
	barred := allBut(allowed)
	err := s.changeRoles(ctx, actor, func(ch *core.Change, _ authz.Actor) error {
		for _, name := range allowed {
			if !slices.Contains(Classifications, name) {
				return fault.Field("allowed", "%q is not a classification. They are %s.", text.Clip(name, 40), strings.Join(Classifications, ", "))
			}
		}
		if len(allowed) == 0 {
			return fault.Field("allowed", "A team needs at least one classification, or it could use no skill.")
		}
		team, err := identity.TeamBySlug(ch.Tx, slug)
		if err != nil {
			return err
		}
		return setBarred(ch, team, barred)
	})
	return allBut(barred), err
}

func setBarred(ch *core.Change, team identity.Team, barred []string) error {
	if err := catalog.Lock(ch.Tx); err != nil {
		return err
	}
	access, err := authz.AccessOf(ch.Tx, team.ID)
	before, after := allBut(access.Barred), allBut(barred)
	if err != nil || slices.Equal(before, after) {
		return err
	}
	if err := authz.SetBarred(ch.Tx, team.ID, barred); err != nil {
		return err
	}
	event := audit.Event{Action: "team.set_classifications", TeamID: team.ID, Target: team.Slug, Before: audit.Fields{"allowed": before}, After: audit.Fields{"allowed": after}}
	if err := ch.Audit(event); err != nil {
		return err
	}
	if err := marketplace.TakeInFor(ch, team.ID); err != nil {
		return err
	}
	return ch.NotifyTeam(team.ID, authz.ManageSubscriptions, notify.Message{
		Kind: "subscription.classifications", Title: team.Name + " may now use " + strings.Join(after, ", ") + " data.", Link: "/teams/" + team.Slug + "/members",
	})
}
