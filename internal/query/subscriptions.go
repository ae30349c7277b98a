package query

import (
	"time"

	"gorm.io/gorm"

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
	ProviderName string
	// Through is the category that took the skill in, if one did.
	Through string
	// Skills counts the active subscriptions that one to a category has made.
	Skills int
}

// riseNotInForce takes the time now.
const riseNotInForce = "(s.next_price_from > ? OR s.next_price_each * greatest(s.next_price_max_units, 1) > s.ceiling)"

// SubscriptionFilter narrows a list. Zero fields keep everything.
type SubscriptionFilter struct {
	TeamID       int64
	SkillID      int64
	Statuses     []subscription.Status
	ID, ParentID *int64
	// Categories keeps the subscriptions to categories, and Skills those to skills.
	Categories, Skills bool
	// PriceRising keeps the active ones with a higher price that is not yet in force.
	PriceRising bool
}

// SubscriptionsOf lists the subscriptions that teams in scope hold.
func SubscriptionsOf(tx db.Tx, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	return subscriptions(tx, "t.id", scope, filter, page, now)
}

// SubscriptionsTo lists the subscriptions to skills that teams in scope own.
func SubscriptionsTo(tx db.Tx, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	filter.Skills = true
	found, err := subscriptions(tx, "p.id", scope, filter, page, now)
	// What a subscriber would be willing to pay is not the seller's business.
	for i := range found.Items {
		found.Items[i].Ceiling = nil
	}
	return found, err
}

func subscriptions(tx db.Tx, side string, scope authz.Scope, filter SubscriptionFilter, page paging.Request, now time.Time) (paging.Page[Subscription], error) {
	q := tx.Table("subscriptions s").
		Select(`s.*, k.name AS skill, t.slug AS team, t.name AS team_name, p.name AS provider_name, c.category AS through,
			(SELECT count(*) FROM subscriptions i WHERE i.parent_id = s.id AND i.status = ?) AS skills`, subscription.Active).
		Joins("JOIN teams t ON t.id = s.team_id LEFT JOIN skills k ON k.id = s.skill_id LEFT JOIN teams p ON p.id = k.team_id").
		Joins("LEFT JOIN subscriptions c ON c.id = s.parent_id")
	if filter.ID != nil {
		q = q.Where("s.id = ?", *filter.ID)
	}
	if filter.ParentID != nil {
		q = q.Where("s.parent_id = ?", *filter.ParentID)
	}
	if filter.Categories != filter.Skills {
		q = q.Where("(s.skill_id IS NULL) = ?", filter.Categories)
	}
	if filter.PriceRising {
		q = q.Where("s.status = ? AND t.id <> p.id", subscription.Active).
			Where(riseNotInForce, now)
	}
	if filter.TeamID != 0 {
		q = q.Where("s.team_id = ?", filter.TeamID)
	}
	if filter.SkillID != 0 {
		q = q.Where("s.skill_id = ?", filter.SkillID)
	}
	if len(filter.Statuses) > 0 {
		q = q.Where("s.status IN ?", filter.Statuses)
	}
	found, err := pageSubscriptions(inScope(q, side, scope), page)
	for i, s := range found.Items {
		found.Items[i].Subscription = s.AsOf(now)
	}
	return found, err
}

func pageSubscriptions(q *gorm.DB, page paging.Request) (paging.Page[Subscription], error) {
	if page.Order == "" {
		return newestFirst(q, "s.id", page, func(s Subscription) int64 { return s.ID })
	}
	return ordered[Subscription](q, page, orders{"skill": "k.name_key", "team": byName("t.name"), "status": "s.status", "price": "s.price_each", "since": "s.updated_at"}, "s.id")
}
