package accounts

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
	"skillyard/internal/query"
)

// Inbox lists the actor's notifications, newest first.
func (s *Service) Inbox(ctx context.Context, actor authz.Actor, unreadOnly bool, page paging.Request) (paging.Page[notify.Notification], error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return paging.Page[notify.Notification]{}, err
	}
	return query.Inbox(s.DB.Read(ctx), actor.UserID, unreadOnly, page)
}

// MarkRead marks the actor's notifications as read, up to the newest one that they saw.
func (s *Service) MarkRead(ctx context.Context, actor authz.Actor, throughID int64) error {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return err
	}
	return notify.MarkRead(s.DB.Read(ctx), actor.UserID, throughID, s.Clock.Now())
}

// SetRead marks one of the actor's notifications as read or unread.
func (s *Service) SetRead(ctx context.Context, actor authz.Actor, id int64, read bool) (notify.Notification, error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return notify.Notification{}, err
	}
	return notify.SetRead(s.DB.Read(ctx), actor.UserID, id, read, s.Clock.Now())
}

// Unread counts the notifications that the actor has not read.
func (s *Service) Unread(ctx context.Context, actor authz.Actor) (notify.Unread, error) {
	if err := s.Authorize(actor, authz.ManageAccount, authz.Person(actor.UserID)); err != nil {
		return notify.Unread{}, err
	}
	return notify.UnreadOf(s.DB.Read(ctx), actor.UserID)
}
