package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/feed"
	feedserver "skillyard/web/feed"
)

// FeedToken opens a team's feed of SKILL.md packages.
type FeedToken struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	URL        string     `json:"url,omitempty" doc:"The feed's address, which holds the token. Shown once."`
	Hint       string     `json:"hint" doc:"The token's last characters."`
	CreatedBy  string     `json:"created_by"`
	CreatedAt  time.Time  `json:"created_at"`
	LastUsedAt *time.Time `json:"last_used_at,omitempty"`
}

func (a *API) mountFeedTokens() {
	const tag, path = "Feeds", "/teams/{team}/feed-tokens"
	route(a, op{"create-feed-token", http.MethodPost, path, http.StatusCreated, tag, "Make an address for the team's feed"}, a.createFeedToken)
	route(a, op{"list-feed-tokens", http.MethodGet, path, 0, tag, "List a team's feed tokens"}, a.listFeedTokens)
	action(a, op{"revoke-feed-token", http.MethodDelete, path + "/{id}", 0, tag, "Revoke a feed token"}, a.revokeFeedToken)
}

type createFeedTokenInput struct {
	TeamPath
	Body struct {
		Name string `json:"name"`
	}
}

func (a *API) createFeedToken(ctx context.Context, actor authz.Actor, in *createFeedTokenInput) (FeedToken, error) {
	token, secret, err := a.app.Feeds.CreateToken(ctx, actor, in.Team, in.Body.Name)
	out := feedTokenOf(token)
	out.URL = feedserver.URL(visitOf(ctx).baseURL, secret)
	return out, err
}

func (a *API) listFeedTokens(ctx context.Context, actor authz.Actor, in *teamList) (List[FeedToken], error) {
	page, err := a.app.Feeds.Tokens(ctx, actor, in.Team, in.page())
	return listOf(page, feedTokenOf), err
}

func (a *API) revokeFeedToken(ctx context.Context, actor authz.Actor, in *teamItem) error {
	return a.app.Feeds.RevokeToken(ctx, actor, in.Team, in.number())
}

func feedTokenOf(t feed.Token) FeedToken {
	return FeedToken{ID: id(t.ID), Name: t.Name, Hint: t.Hint, CreatedBy: t.CreatedBy, CreatedAt: t.CreatedAt, LastUsedAt: t.LastUsedAt}
}
