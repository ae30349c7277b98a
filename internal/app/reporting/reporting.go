// Package reporting is the use cases of the daily, weekly and monthly reports, and of the badges that go with the monthly one.
package reporting

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/identity"
)

// Service holds the use cases.
type Service struct{ *core.Core }

// New returns the use cases.
func New(c *core.Core) *Service { return &Service{c} }

// Subject is whose skills a report is about: a team's or, if its ID is zero, the whole organisation's.
type Subject identity.Team

var organisation = Subject{Name: "All teams"}

// Target is what a permission on the subject's reports is about.
func (s Subject) Target() authz.Target { return authz.Team(s.ID) }

func (s Subject) owners() authz.Scope { return authz.Scope{All: s.ID == 0, TeamIDs: []int64{s.ID}} }

// subjectFor finds a subject on which the actor may take the action. The slug "" is the organisation.
func (s *Service) subjectFor(ctx context.Context, actor authz.Actor, action authz.Action, slug string) (Subject, error) {
	if slug == "" {
		return organisation, s.Authorize(actor, action, authz.Org())
	}
	team, err := s.TeamFor(ctx, actor, action, slug)
	return Subject(team), err
}

// Subjects lists those whose reports the actor may read, the organisation first.
func (s *Service) Subjects(ctx context.Context, actor authz.Actor) ([]Subject, error) {
	return subjectsIn(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadReports))
}

func subjectsIn(tx db.Tx, scope authz.Scope) (subjects []Subject, err error) {
	if err := tx.Table("teams").Where("? OR id IN ?", scope.All, scope.TeamIDs).Order("name, id").Find(&subjects).Error; err != nil || !scope.All {
		return subjects, err
	}
	// The organisation has something to report from the time of its first team.
	whole := organisation
	for _, team := range subjects {
		if whole.CreatedAt.IsZero() || team.CreatedAt.Before(whole.CreatedAt) {
			whole.CreatedAt = team.CreatedAt
		}
	}
	return append([]Subject{whole}, subjects...), nil
}
