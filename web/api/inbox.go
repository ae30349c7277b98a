package api

import (
	"context"
	"math"
	"net/http"
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/notify"
)

// Notification is a message in a person's inbox.
type Notification struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	Title     string    `json:"title"`
	Link      string    `json:"link"`
	Read      bool      `json:"read"`
	CreatedAt time.Time `json:"created_at"`
}

// UnreadCount is how many of a person's messages are unread.
type UnreadCount struct {
	Count int64 `json:"count"`
}

func (a *API) mountInbox() {
	const tag = "Inbox"
	route(a, op{"list-notifications", http.MethodGet, "/notifications", 0, tag, "Read your inbox"}, a.listNotifications)
	route(a, op{"count-unread", http.MethodGet, "/notifications/unread", 0, tag, "Count your unread messages"}, a.countUnread)
	route(a, op{"mark-notification", http.MethodPatch, "/notifications/{id}", 0, tag, "Mark one message read or unread"}, a.markNotification)
	action(a, op{"read-all-notifications", http.MethodPost, "/notifications/read", 0, tag, "Mark your whole inbox read"}, a.readAllNotifications)
	action(a, op{"read-notifications", http.MethodPost, "/notifications/{id}/read", 0, tag, "Mark your inbox read up to one message"}, a.readNotifications)
}

func notificationOf(n notify.Notification) Notification {
	return Notification{ID: id(n.ID), Kind: n.Kind, Title: n.Title, Link: n.Link, Read: n.ReadAt != nil, CreatedAt: n.CreatedAt}
}

type listNotificationsInput struct {
	Paged
	Unread bool `query:"unread"`
}

func (a *API) listNotifications(ctx context.Context, actor authz.Actor, in *listNotificationsInput) (List[Notification], error) {
	page, err := a.app.Accounts.Inbox(ctx, actor, in.Unread, in.page())
	return listOf(page, notificationOf), err
}

func (a *API) countUnread(ctx context.Context, actor authz.Actor, _ *struct{}) (UnreadCount, error) {
	unread, err := a.app.Accounts.Unread(ctx, actor)
	return UnreadCount{Count: unread.Count}, err
}

type markNotificationInput struct {
	IDPath
	Body struct {
		Read bool `json:"read"`
	}
}

func (a *API) markNotification(ctx context.Context, actor authz.Actor, in *markNotificationInput) (Notification, error) {
	message, err := a.app.Accounts.SetRead(ctx, actor, in.number(), in.Body.Read)
	return notificationOf(message), err
}

func (a *API) readAllNotifications(ctx context.Context, actor authz.Actor, _ *struct{}) error {
	return a.app.Accounts.MarkRead(ctx, actor, math.MaxInt64)
}

func (a *API) readNotifications(ctx context.Context, actor authz.Actor, in *IDPath) error {
	return a.app.Accounts.MarkRead(ctx, actor, in.number())
}
