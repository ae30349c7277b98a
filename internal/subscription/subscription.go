// Package subscription keeps which teams may call which skills, in which versions, at what price.
package subscription

import (
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

// Status is where a subscription stands.
type Status string

// Active and Pending are open; the rest are closed for good.
const (
	Active    Status = "active"
	Pending   Status = "pending"
	Declined  Status = "declined"
	Cancelled Status = "cancelled"
	Revoked   Status = "revoked"
	// Ended is by neither team's decision on it, as when the skill is no longer visible.
	Ended Status = "ended"
)

// Subscription lets a team call one skill, or takes in the skills of a category.
type Subscription struct {
	ID     int64
	TeamID int64
	// SkillID is 0 for a subscription to a Category, which has no price either.
	SkillID  int64 `gorm:"default:null"`
	Category string
	// ParentID is the subscription to a category that took this skill in, if one did.
	ParentID     *int64
	VersionRange string
	Status       Status
	// Reason is the subscriber's, and Note says why the status last changed.
	Reason, Note string
	// Approved is true once the skill's team has approved it, which sensitive versions need.
	Approved bool
	// Price is the most that the team pays. NextPrice takes its place at NextPriceFrom, if that is set.
	Price         money.Price `gorm:"embedded;embeddedPrefix:price_"`
	NextPrice     money.Price `gorm:"embedded;embeddedPrefix:next_price_"`
	NextPriceFrom *time.Time
	// Ceiling is the most that one call may ever cost, or nil.
	Ceiling   *money.Amount
	CreatedAt time.Time
	UpdatedAt time.Time `gorm:"autoUpdateTime:false"`
}

// RootID is the subscription that the team chose: this one, or the category's that took its skill in.
func (s Subscription) RootID() int64 {
	if s.ParentID != nil {
		return *s.ParentID
	}
	return s.ID
}

// CategoryKey is a category as subscriptions store it.
func CategoryKey(category string) string { return strings.ToLower(strings.TrimSpace(category)) }

// CategoryName names the category in a sentence.
func (s Subscription) CategoryName() string { return "the category " + s.Category }

// Open reports whether the subscription is active or may become so.
func (s Subscription) Open() bool { return s.Status == Active || s.Status == Pending }

// Covers reports whether a version is in the subscription's range.
func (s Subscription) Covers(version *semver.Version) bool {
	versions, err := semver.NewConstraint(s.VersionRange)
	return err == nil && versions.Check(version)
}

// ParseRange reads a range of versions such as "1.x", "~1.2" or ">=1.2.0 <2".
func ParseRange(field, value string) (*semver.Constraints, error) {
	value, err := text.Required(field, value, 100)
	if err != nil {
		return nil, err
	}
	constraints, err := semver.NewConstraint(value)
	if err != nil {
		return nil, fault.Field(field, "%q is not a version or a range such as 1.2.0, 1.x, ~1.2 or >=1.2.0 <2.", value)
	}
	return constraints, nil
}
