package web

import (
	"skillyard/internal/paging"
	"skillyard/views"
)

func showEdge(v *visit) error {
	days, err := v.app.Fleet.Days(v.ctx, v.actor, v.team.Slug, paging.Request{Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return v.page("Edge · "+v.team.Name, views.Edge(v.team, days.Items, v.pages(days.Next), v.origin()))
}
