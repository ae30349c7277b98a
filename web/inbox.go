package web

import (
	"strconv"

	"skillyard/views"
)

func showInbox(v *visit) error {
	unreadOnly := v.QueryParam("show") == "unread"
	inbox, err := v.app.Accounts.Inbox(v.ctx, v.actor, unreadOnly, v.paging())
	if err != nil {
		return err
	}
	unread, err := v.app.Accounts.Unread(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Inbox", views.Inbox(views.InboxPage{Messages: inbox.Items, Pages: v.pages(inbox.Next), UnreadOnly: unreadOnly, Unread: unread}))
}

// markInboxRead stops at the newest message that the page knew of, so that none is marked unseen.
func markInboxRead(v *visit) error {
	// Anything but a number marks nothing.
	through, _ := strconv.ParseInt(v.FormValue("through"), 10, 64)
	if err := v.app.Accounts.MarkRead(v.ctx, v.actor, through); err != nil {
		return err
	}
	return v.goBack()
}

func markMessageRead(v *visit) error {
	if _, err := v.app.Accounts.SetRead(v.ctx, v.actor, v.id(), true); err != nil {
		return err
	}
	return v.goBack()
}

func openMessage(v *visit) error {
	message, err := v.app.Accounts.SetRead(v.ctx, v.actor, v.id(), true)
	if err != nil {
		return err
	}
	return v.goTo(message.Link)
}
