package web

import (
	"skillyard/internal/app/marketplace"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
)

// cardsPerPage fills rows of two, three or four.
const cardsPerPage = 36

func showSkills(v *visit) error {
	search := marketplace.Search{
		Words: v.QueryParam("q"), Category: v.QueryParam("category"), Tag: v.QueryParam("tag"),
		Team: v.QueryParam("team"), Kind: v.QueryParam("kind"), Price: v.QueryParam("price"), Health: v.QueryParam("health"),
		Sort: v.QueryParam("sort"),
	}
	found, err := v.app.Marketplace.Search(v.ctx, v.actor, search, paging.Request{Limit: cardsPerPage, Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return v.page("Skills", views.Skills(views.SkillsPage{
		Search: search, Found: found, Pages: v.pages(found.Next), MayPublish: v.maySomewhere(authz.Publish),
	}))
}
