package query

import (
	"time"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/db"
	"skillyard/internal/subscription"
)

// recentCalls bounds how many of a skill's calls are searched for the users of a deprecated version.
const recentCalls = 5000

// Deprecation is a version that will stop, of a skill that a team subscribes to.
type Deprecation struct {
	Skill, Version, Successor string
	RetiresAt                 time.Time
	TeamName, VersionRange    string
	// Called is whether the team is among the version's latest callers.
	Called bool
	// Staying is the skill's released versions that are not deprecated.
	Staying []string `gorm:"serializer:json"`
}

// Deprecations lists, soonest first, the deprecated versions of what teams in scope subscribe to.
func Deprecations(tx db.Tx, scope authz.Scope, calledSince, now time.Time) (found []Deprecation, err error) {
	q := tx.Table("subscriptions s").Select(`k.name AS skill, v.version, v.successor, v.retires_at, t.name AS team_name, s.version_range,
		EXISTS (SELECT FROM (SELECT team_id, version_id, started_at FROM calls WHERE skill_id = k.id ORDER BY id DESC LIMIT ?) c
			WHERE c.team_id = t.id AND c.version_id = v.id AND c.started_at >= ?) AS called,
		(SELECT coalesce(json_agg(version), '[]') FROM skill_versions WHERE skill_id = k.id AND status = ? AND rollout = ?) AS staying`,
		recentCalls, calledSince, catalog.Active, catalog.Released).
		Joins("JOIN skills k ON k.id = s.skill_id JOIN teams t ON t.id = s.team_id JOIN skill_versions v ON v.skill_id = k.id").
		Where("s.status = ? AND v.status = ? AND v.retires_at > ?", subscription.Active, catalog.Deprecated, now).
		// One version stands for all that a sunset ends.
		Where(`NOT v.sunset OR v.rollout = 'released' AND NOT EXISTS (SELECT FROM skill_versions later WHERE later.skill_id = k.id AND later.sunset
			AND later.rollout = 'released' AND later.promotion > v.promotion AND split_part(later.version, '.', 1) = split_part(v.version, '.', 1))`)
	err = inScope(q, "t.id", scope).Order("v.retires_at, v.id, t.id").Find(&found).Error
	return found, err
}

// PriceRise is a subscription whose team has had notice of a higher price.
type PriceRise struct {
	subscription.Subscription
	Skill, Team, TeamName string
}

// PriceRises lists, soonest first, the notices that are running, or that a ceiling holds off, for teams in scope.
func PriceRises(tx db.Tx, scope authz.Scope, now time.Time) (found []PriceRise, err error) {
	q := tx.Table("subscriptions s").Select("s.*, k.name AS skill, t.slug AS team, t.name AS team_name").
		Joins("JOIN skills k ON k.id = s.skill_id JOIN teams t ON t.id = s.team_id").
		Where("s.status = ?", subscription.Active).Where(riseNotInForce, now)
	err = inScope(q, "t.id", scope).Order("s.next_price_from, s.id").Find(&found).Error
	return found, err
}

// Offer is a skill that one team would hand to another.
type Offer struct {
	Skill, FromName, ToName string
}

// Offers lists the skills that are on offer to teams in scope.
func Offers(tx db.Tx, scope authz.Scope) (found []Offer, err error) {
	q := tx.Table("skills k").Select("k.name AS skill, f.name AS from_name, t.name AS to_name").
		Joins("JOIN teams f ON f.id = k.team_id JOIN teams t ON t.id = k.offered_team_id")
	err = inScope(q, "t.id", scope).Order("k.name_key").Find(&found).Error
	return found, err
}
