// Package catalog keeps skills, their unchanging versions, and which version takes the calls.
package catalog

import (
	"time"

	"github.com/Masterminds/semver/v3"

	"skillyard/internal/manifest"
)

// Skill is a name that a team owns.
type Skill struct {
	ID      int64
	Name    string
	NameKey string
	TeamID  int64
	OwnerID int64
	// OfferedTeamID is the team that may accept the skill, while a handover is open.
	OfferedTeamID  *int64
	Curation       Curation
	CurationNote   string
	Disabled       bool
	DisabledReason string
	// Category is the current version's.
	Category string
	Audience
	// ApproveSubscribers makes each new subscription wait for its team, whatever its data.
	ApproveSubscribers bool
	// Overrides are in force in the Manifest of each of its versions.
	Overrides manifest.Overrides `gorm:"serializer:json"`
	// Terminations counts the requests to end its running calls.
	Terminations     int
	CurrentVersionID *int64
	Revision         int64
	CreatedAt        time.Time
	UpdatedAt        time.Time `gorm:"autoUpdateTime:false"`
	// ListedAt is when it first became Public.
	ListedAt *time.Time
	// RatingCount and RatingSum total its reviews. Only SetRating writes them.
	RatingCount int `gorm:"->"`
	RatingSum   int `gorm:"->"`
	// Badges are those of last month. Only SetBadges writes them.
	Badges []Badge `gorm:"->;serializer:json"`
}

// Status is where a version is in its life.
type Status string

// The statuses of a version.
const (
	Active Status = "active"
	// Deprecated versions answer until their RetiresAt.
	Deprecated Status = "deprecated"
	// Archived versions answer nothing.
	Archived Status = "archived"
	// Draft is also the draft's version. Only its own team sees or calls it, and each upload replaces it.
	Draft Status = "draft"
)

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
	// SourceCommit is the Git commit that a linked source read it at, if one did.
	SourceCommit string

	Status        Status
	Disabled      bool
	Rollout       Rollout
	CanaryPercent int
	// Promotion counts up within a skill each time a version is made stable. A back-port's is zero.
	Promotion int
	// ReleasedAt is when it first took calls.
	ReleasedAt *time.Time
	// RetiresAt and Successor are set once it is deprecated. An empty successor means the current version.
	RetiresAt *time.Time
	Successor string
	// Sunset is true if it is deprecated only because a later major is live.
	Sunset bool
	// SunsetDays is how long it gives the majors below it. Zero means LeastSunsetDays.
	SunsetDays int
	// Shadow is true while it is run on copies of calls.
	Shadow bool

	number   *semver.Version
	declared *manifest.Manifest
}

// TableName tells GORM where versions are.
func (Version) TableName() string { return "skill_versions" }

// Number is the version, parsed.
func (v *Version) Number() *semver.Version { return v.number }

// Retired reports whether the version is archived, or deprecated and past its date.
func (v *Version) Retired(now time.Time) bool {
	return v.Status == Archived || v.Status == Deprecated && !now.Before(*v.RetiresAt)
}

// Usable reports whether the version answers calls.
func (v *Version) Usable(now time.Time) bool { return v.Rollout != Withdrawn && !v.Retired(now) }

// Notes is the part of a version that only its page needs.
type Notes struct {
	Readme   string
	Findings manifest.Findings `gorm:"serializer:json"`
	// LoadTest is nil until one is run.
	LoadTest *LoadTest `gorm:"serializer:json"`
}

// LoadTest is the result of running a version's examples at a steady rate.
type LoadTest struct {
	At         time.Time `json:"at"`
	PerSecond  int       `json:"calls_per_second"`
	Calls      int       `json:"calls"`
	Errors     int       `json:"errors"`
	P50MS      float64   `json:"p50_ms"`
	P99MS      float64   `json:"p99_ms"`
	FirstError string    `json:"first_error,omitempty"`
}

// Listing is a skill and all its versions, highest first.
type Listing struct {
	Skill
	Versions []*Version
	// Draft is nil if there is none. It is not among Versions.
	Draft *Version
}

// Public reports whether the skill is listed, for the teams in its Audience.
func (l *Listing) Public() bool { return l.Curation == Approved && len(l.Versions) > 0 }
