package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/notify"
	"skillyard/internal/paging"
)

// Person is an account and the slugs of its teams.
type Person struct {
	Email         string
	Name          string
	Role          string
	Teams         []string `gorm:"serializer:json"`
	DeactivatedAt *time.Time
}

// People lists people by address. A scope of some teams gives just their members.
func People(tx db.Tx, scope authz.Scope, containing string, page paging.Request) (paging.Page[Person], error) {
	q := tx.Table("users u").Select(`u.email, u.name, u.role, u.deactivated_at,
		(SELECT coalesce(json_agg(t.slug ORDER BY t.slug), '[]') FROM memberships m JOIN teams t ON t.id = m.team_id
		 WHERE m.user_id = u.id) AS teams`)
	if !scope.All {
		q = q.Where("u.id IN (SELECT user_id FROM memberships WHERE team_id IN ?)", scope.TeamIDs)
	}
	if containing != "" {
		q = q.Where("strpos(lower(u.name || ' ' || u.email), lower(?)) > 0", containing)
	}
	if page.Order != "" {
		return ordered[Person](q, page, orders{"name": byName("u.name"), "role": "nullif(u.role, '')"}, "u.email")
	}
	return alphabetical(q, "u.email", page, func(p Person) string { return p.Email })
}

// Inbox lists one person's notifications, newest first.
func Inbox(tx db.Tx, userID int64, unreadOnly bool, page paging.Request) (paging.Page[notify.Notification], error) {
	q := tx.Where("user_id = ?", userID)
	if unreadOnly {
		q = q.Where("read_at IS NULL")
	}
	return newestFirst(q, "id", page, func(n notify.Notification) int64 { return n.ID })
}
