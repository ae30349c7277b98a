// Package catalog keeps skills, their unchanging versions, and which version takes the calls.
package catalog

import (
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/manifest"
)

// Skill is a name that a team owns.
type Skill struct {
	ID               int64
	Name             string
	NameKey          string
	TeamID           int64
	OwnerID          int64
	CurrentVersionID *int64
	Revision         int64
	CreatedAt        time.Time
	UpdatedAt        time.Time `gorm:"autoUpdateTime:false"`
}

// Status is where a version is in its life.
type Status string

// Active is a version that may be called.
const Active Status = "active"

// Rollout is how far a version has been released.
type Rollout string

// The stages of a rollout.
const (
	// Waiting versions answer only the calls that name them.
	Waiting Rollout = "waiting"
	// Canary versions take a share of their major's calls.
	Canary Rollout = "canary"
	// Released versions have been live, or are back-ports. The last promoted of a major is its stable one.
	Released Rollout = "released"
	// Withdrawn versions were rolled back and answer nothing.
	Withdrawn Rollout = "withdrawn"
)

// Version is one release of a skill. Its content never changes; the database refuses to.
type Version struct {
	ID           int64
	SkillID      int64
	Version      string
	Manifest     *manifest.Manifest `gorm:"serializer:json"`
	BundleDigest string
	PublishedBy  int64
	CreatedAt    time.Time

	Status        Status
	Rollout       Rollout
	CanaryPercent int
	// Promotion counts up within a skill each time a version is made stable. A back-port's is zero.
	Promotion int
	// ReleasedAt is when it first took calls, which is when subscribers were told of its price.
	ReleasedAt *time.Time

	number *semver.Version
}

// TableName tells GORM where versions are.
func (Version) TableName() string { return "skill_versions" }

// Number is the version, parsed.
func (v *Version) Number() *semver.Version { return v.number }

// Notes is the part of a version that only its page needs.
type Notes struct {
	Readme   string
	Findings manifest.Findings `gorm:"serializer:json"`
}

// Listing is a skill and all its versions, highest first.
type Listing struct {
	Skill
	Versions []*Version
}
