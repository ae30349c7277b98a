package reporting

import (
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/catalog"
	"skillyard/internal/health"
	"skillyard/internal/money"
)

// Contents is what a report says. It is stored whole, with every candidate for each list, and is
// cut down for each reader; so its field names are a stored format.
type Contents struct {
	// Daily.
	HealthChanges []HealthChange `json:",omitempty"`
	Alerts        []OpenAlert    `json:",omitempty"`
	Releases      []Release      `json:",omitempty"`

	// Weekly.
	Unused   []Unused  `json:",omitempty"`
	Failures []Failure `json:",omitempty"`
	Trend    []Week    `json:",omitempty"`

	// Monthly.
	Estimates []Estimate `json:",omitempty"`
	Winners   []Winner   `json:",omitempty"`
}

// About names the skill that a line is about.
type About struct {
	SkillID int64
	Skill   string
}

func (a About) about() About { return a }

// HealthChange is a skill's score over the report's last day and over the day before.
type HealthChange struct {
	About
	Before, After float64
	Grade         health.Grade
	Calls         int64
}

// OpenAlert is an alert that was open when the report was made.
type OpenAlert struct {
	About
	Level        alert.Level
	Summary      string
	FiredAt      time.Time
	Acknowledged bool
}

// Release is a change in the share of calls that a version takes.
type Release struct {
	About
	Version string
	At      time.Time
	// Percent is 0 for a withdrawal.
	Percent int
	// Automatic is true if the server made the change, for Reason.
	Automatic bool
	Reason    string
}

// Unused is a skill that nobody called all week.
type Unused struct {
	About
	// LastCalled is a UTC day, or nil if no call is on record.
	LastCalled *time.Time
}

// Failure is how often one skill failed with one code, out of how many calls.
type Failure struct {
	About
	Code         string
	Count, Calls int64
}

// Week is one week of the trend.
type Week struct {
	// First is the date of its first day.
	First time.Time
	Use
	// BySkill is what is stored. A reader gets Use, the sum over the skills that they may see.
	BySkill map[int64]Use `json:",omitempty"`
}

// Use is some calls, what callers paid for them, and the size of their results.
type Use struct {
	Calls, Tokens int64
	Cost          money.Amount
}

// Estimate sets what a version's author declared for one call beside what was measured. Zero is not declared.
type Estimate struct {
	About
	Version                string
	Calls                  int64
	DeclaredTokens, Tokens int64
	// DeclaredTime is compute and network together, and Time the median.
	DeclaredTime, Time time.Duration
}

// Winner is a skill that holds a badge or, in a month that is not over, is in line for it.
type Winner struct {
	About
	Badge catalog.Badge
	// Figure is its steadiness, or its share of bad inputs.
	Figure float64
	Calls  int64
}

const bytesPerToken = 4

func tokensIn(bytes int64) int64 { return (bytes + bytesPerToken - 1) / bytesPerToken }
