package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/paging"
	"skillyard/internal/subscription"
)

// Subscription is a subscription with the names of its skill and its two teams.
type Subscription struct {
	subscription.Subscription
	Skill        string
	Team         string
	TeamName     string
	Provider     string
	ProviderName string
}

// SubscriptionFilter narrows a list. Zero fields keep everything.
type SubscriptionFilter struct {
	TeamID   int64
	SkillID  int64
	Statuses []subscription.Status
}

// SubscriptionsOf lists the subscriptions that teams in scope hold.
func SubscriptionsOf(tx db.Tx, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	return subscriptions(tx, "t.id", scope, filter, page, now)
}

// SubscriptionsTo lists the subscriptions to skills that teams in scope own.
func SubscriptionsTo(tx db.Tx, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	return subscriptions(tx, "p.id", scope, filter, page, now)
}

func subscriptions(tx db.Tx, side string, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	q := tx.Table("subscriptions s").
		Select("s.*, k.name AS skill, t.slug AS team, t.name AS team_name, p.slug AS provider, p.name AS provider_name").
		Joins("JOIN skills k ON k.id = s.skill_id JOIN teams t ON t.id = s.team_id JOIN teams p ON p.id = k.team_id")
	if filter.TeamID != 0 {
		q = q.Where("s.team_id = ?", filter.TeamID)
	}
	if filter.SkillID != 0 {
		q = q.Where("s.skill_id = ?", filter.SkillID)
	}
	if len(filter.Statuses) > 0 {
		q = q.Where("s.status IN ?", filter.Statuses)
	}
	found, err := newestFirst(inScope(q, side, scope), "s.id", page, func(s Subscription) int64 { return s.ID })
	for i, s := range found.Items {
		found.Items[i].Subscription = s.AsOf(now)
	}
	return found, err
}
