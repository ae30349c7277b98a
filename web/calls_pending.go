package web

import (
	"skillyard/internal/app/history"
	"skillyard/internal/paging"
	"skillyard/views"
)

// pendingShown is how many pending calls stand above the first page of those that have ended.
const pendingShown = 5

func (v *visit) listCalls(p *views.CallsPage) error {
	if p.Filter.Outcome == history.Pending {
		open, err := v.app.History.ListOpen(v.ctx, v.actor, p.Filter, v.paging())
		p.Pending, p.Pages = open.Items, v.pages(open.Next)
		return err
	}
	calls, reach, err := v.app.History.Browse(v.ctx, v.actor, p.Filter, v.paging())
	if p.Calls, p.Reach, p.Pages = calls.Items, reach, v.pages(calls.Next); err != nil || p.Filter.Outcome != "" || v.paging().Cursor != "" {
		return err
	}
	open, err := v.app.History.ListOpen(v.ctx, v.actor, p.Filter, paging.Request{Limit: pendingShown})
	if p.Pending = open.Items; open.Next != "" {
		all := v.Request().URL.Query()
		all.Set("outcome", history.Pending)
		p.AllPending = "/calls?" + all.Encode()
	}
	return err
}

func cancelCall(v *visit) error {
	id := v.Param("id")
	return v.finish(v.app.Deferring.Cancel(v.ctx, v.actor, id), "/calls/"+id, "The call is cancelled, and nothing was charged.")
}
