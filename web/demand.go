package web

import (
	"skillyard/internal/authz"
	"skillyard/views"
)

func showDemand(v *visit) error {
	demand, err := v.app.Marketplace.Demand(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	return v.page("Demand", views.Demand(demand.Items, v.pages(demand.Next), v.maySomewhere(authz.Publish)))
}
