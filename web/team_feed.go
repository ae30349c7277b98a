package web

import (
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/web/feed"
)

func showFeed(v *visit) error { return drawFeed(v, "") }

func drawFeed(v *visit, newURL string) error {
	tokens, err := v.app.Feeds.Tokens(v.ctx, v.actor, v.team.Slug, paging.Request{Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	const cursor = "packages"
	contents, err := v.app.Feeds.Contents(v.ctx, v.actor, v.team.Slug, v.QueryParam("skill"), paging.Request{Cursor: v.QueryParam(cursor)})
	if err != nil {
		return err
	}
	return v.page("Feed · "+v.team.Name, views.Feed(views.FeedPage{
		Team: v.team, Contents: contents, EntryPages: v.pagesBy(cursor, contents.Next), Tokens: tokens.Items, Pages: v.pages(tokens.Next),
		MayManage: v.mayInTeam(authz.ManageFeed), Skill: v.QueryParam("skill"), NewURL: newURL, Form: v.form,
	}))
}

func createFeedToken(v *visit) error {
	_, secret, err := v.app.Feeds.CreateToken(v.ctx, v.actor, v.team.Slug, v.FormValue("name"))
	if err != nil {
		return v.refuse(err, showFeed)
	}
	return drawFeed(v, feed.URL(v.origin(), secret))
}

func revokeFeedToken(v *visit) error {
	return v.finish(v.app.Feeds.RevokeToken(v.ctx, v.actor, v.team.Slug, v.id()), v.teamURL("/feed"), "That address no longer opens the feed.")
}
