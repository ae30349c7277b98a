package web

import (
	"slices"
	"strings"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/subscription"
	"skillyard/views"
)

func showStatus(v *visit) error {
	head, subscribers, err := v.openOwnSkill()
	if err != nil {
		return err
	}
	if head.Shown == head.Draft {
		return v.goTo(v.skillURL("/releases"))
	}
	covered := slices.DeleteFunc(subscribers, func(sub query.Subscription) bool { return !sub.Covers(head.Shown.Number()) })
	impact, err := v.app.Marketplace.Impact(v.ctx, v.actor, head.Name, head.Shown.Version)
	if err != nil {
		return err
	}
	return v.page("Status · "+head.Name, views.VersionStatus(head, covered, impact, v.form))
}

func setStatus(v *visit) error {
	version := v.QueryParam("version")
	change := catalog.StatusChange{Status: catalog.Status(v.FormValue("status")), Date: v.FormValue("date"), Successor: strings.TrimSpace(v.FormValue("successor"))}
	if _, err := v.app.Publishing.SetStatus(v.ctx, v.actor, v.Param("name"), version, change); err != nil {
		return v.refuse(err, showStatus)
	}
	return v.finish(nil, v.skillURL("/releases"), version+" is now "+string(change.Status)+".")
}

// openOwnSkill is openSkill for a page of those who release it, with the subscribers whom their changes reach.
func (v *visit) openOwnSkill() (head views.SkillHead, subscribers views.Audience, err error) {
	if head, err = v.openSkill(); err != nil {
		return head, nil, err
	}
	if err := v.app.Authorize(v.actor, authz.Release, authz.Team(head.Team.ID)); err != nil {
		return head, nil, err
	}
	subscribers, err = everyPage(func(page paging.Request) (paging.Page[query.Subscription], error) {
		return v.app.Marketplace.Subscribers(v.ctx, v.actor, head.Name, page, subscription.Active)
	})
	return head, subscribers, err
}

// everyPage reads the whole of a list that is bounded by the organisation's size.
func everyPage[T any](read func(paging.Request) (paging.Page[T], error)) (all []T, err error) {
	for request := (paging.Request{Limit: paging.MaxLimit}); ; {
		page, err := read(request)
		all = append(all, page.Items...)
		if request.Cursor = page.Next; err != nil || request.Cursor == "" {
			return all, err
		}
	}
}
