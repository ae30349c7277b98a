// Package sources is the use cases that keep a team's skills in step with a Git repository, an S3 prefix or a folder.
package sources

import (
	"context"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/app/environment"
	"skillyard/internal/app/publishing"
	"skillyard/internal/audit"
	"skillyard/internal/egress"
)

// Config is what sources need from the rest of the server.
type Config struct {
	Publishing     *publishing.Service
	Environment    *environment.Service
	Guard          *egress.Guard
	MaxBundleBytes int64
	DataFolder     string
}

// Service holds the use cases.
type Service struct {
	*core.Core
	config Config
	crew   *crew
}

// New returns the use cases. Close them before the database.
func New(c *core.Core, config Config) *Service {
	return &Service{Core: c, config: config, crew: newCrew(context.Background())}
}

// Kind is where a source's files are. The values are stored.
type Kind string

// The kinds.
const (
	Git    Kind = "git"
	S3     Kind = "s3"
	Folder Kind = "folder"
)

// Source is a place that a team has linked.
type Source struct {
	ID     int64
	TeamID int64
	Kind   Kind
	// Address is the place in one line. A team links each once.
	Address  string
	Settings Settings `gorm:"serializer:json"`
	// UserID is the person with whose present rights it publishes.
	UserID int64
	// Asked rises when a person wants every skill checked again, and Answered follows once that is done.
	Asked, Answered int
	NextSyncAt      time.Time
	// SyncedAt is the last time that it was read, Revision and LastCommit what it was then at.
	SyncedAt             *time.Time
	Revision, LastCommit string
	// Failure says why the last try to read it failed.
	Failure string
	Results []Result `gorm:"serializer:json"`
	// Failed counts the results that are failures.
	Failed    int
	CreatedAt time.Time

	// Team is a slug, and Person a name.
	Team   string `gorm:"->"`
	Person string `gorm:"->"`
}

// TableName tells GORM where sources are.
func (Source) TableName() string { return "skill_sources" }

// State is syncing, unreadable, failing or in_step.
func (s Source) State() string {
	switch {
	case s.Asked > s.Answered:
		return "syncing"
	case s.Failure != "":
		return "unreadable"
	case s.Failed > 0:
		return "failing"
	}
	return "in_step"
}

func (s Source) event(action string, after audit.Fields) audit.Event {
	return audit.Event{Action: action, TeamID: s.TeamID, Target: s.Address, After: after}
}

// Outcome is what became of a skill. The values are stored.
type Outcome string

// The outcomes.
const (
	Published Outcome = "published"
	Drafted   Outcome = "draft"
	Failed    Outcome = "failed"
)

// Result is how one skill of a source stands, or a file that could not be read as one. Its JSON is stored.
type Result struct {
	// Path is the manifest's.
	Path    string  `json:"path"`
	Name    string  `json:"name,omitempty"`
	Version string  `json:"version,omitempty"`
	Outcome Outcome `json:"outcome"`
	Commit  string  `json:"commit,omitempty"`
	// Reason says why it failed, and Place in which file and line.
	Reason string `json:"reason,omitempty"`
	Place  string `json:"place,omitempty"`
	// Digest is of the files that gave this result, and Draft of the last that became the draft.
	Digest string `json:"digest,omitempty"`
	Draft  string `json:"draft,omitempty"`
	// Waits is true if it failed for want of another skill.
	Waits bool `json:"waits,omitempty"`
}
