package feeds

import (
	"context"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/feed"
	"skillyard/internal/identity"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// CreateToken makes a token for a team's feed. Its secret is returned once.
func (s *Service) CreateToken(ctx context.Context, actor authz.Actor, slug, name string) (token feed.Token, secret string, err error) {
	team, err := s.TeamFor(ctx, actor, authz.ManageFeed, slug)
	if err != nil {
		return token, "", err
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := team.CheckOpen(); err != nil {
			return err
		}
		token = feed.Token{TeamID: team.ID, Name: name, CreatedBy: actor.Name, CreatedAt: ch.Now}
		if secret, err = feed.Issue(ch.Tx, &token); err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "feed_token.create", TeamID: team.ID, Target: token.Name, After: audit.Fields{"id": token.ID}})
	})
	return token, secret, err
}

// RevokeToken closes the feed to one token. What was installed with it stays where it is.
func (s *Service) RevokeToken(ctx context.Context, actor authz.Actor, slug string, id int64) error {
	team, err := s.TeamFor(ctx, actor, authz.ManageFeed, slug)
	if err != nil {
		return err
	}
	return s.QuietChange(ctx, actor, func(ch *core.Change) error {
		token, err := feed.Revoke(ch.Tx, team.ID, id)
		if err != nil {
			return err
		}
		return ch.Audit(audit.Event{Action: "feed_token.revoke", TeamID: team.ID, Target: token.Name, Before: audit.Fields{"id": token.ID}})
	})
}

// Tokens lists a team's feed tokens, newest first.
func (s *Service) Tokens(ctx context.Context, actor authz.Actor, slug string, page paging.Request) (paging.Page[feed.Token], error) {
	team, err := s.TeamFor(ctx, actor, authz.ReadTeam, slug)
	if err != nil {
		return paging.Page[feed.Token]{}, err
	}
	return query.FeedTokens(s.DB.Read(ctx), s.Policy.Scope(actor, authz.ReadTeam), team.ID, page)
}

// use finds the token of a feed whose team is not archived.
func (s *Service) use(ctx context.Context, secret string) (feed.Token, error) {
	token, err := feed.Use(s.DB.Read(ctx), secret, s.Clock.Now())
	if err != nil {
		return token, err
	}
	return token, identity.NeedOpen(s.DB.Read(ctx), token.TeamID)
}
