// Package alert keeps what is wrong with skills: each alert fires once, and is open until it resolves.
package alert

import (
	"slices"
	"strings"
	"time"
)

// Level is how grave an alert is.
type Level string

// The levels, mildest first.
const (
	Yellow Level = "yellow"
	Orange Level = "orange"
	Red    Level = "red"
)

// Rank rises with gravity. It is 0 for no level.
func (l Level) Rank() int { return slices.Index([]Level{Yellow, Orange, Red}, l) + 1 }

// Kind names a cause. A skill has at most one open alert of each. The values are stored.
type Kind string

// The kinds that Rules fire.
const (
	// Errors is one alert for a whole incident, whose level rises as that gets worse.
	Errors Kind = "errors"
	Schema Kind = "schema"
)

// Alert is one spell of trouble.
type Alert struct {
	ID      int64
	SkillID int64
	// VersionID is 0 if the alert is not about one version.
	VersionID int64
	Kind      Kind
	Level     Level
	// Summary says what is wrong, in a sentence that names the skill, and Response what the server did about it.
	Summary, Response string
	FiredAt           time.Time
	// SeenAt is when its cause was last there.
	SeenAt  time.Time
	ByProbe bool
	// Recurred is true if it fired soon after the last of its kind had resolved.
	Recurred bool
	// Degraded sends most of the version's calls to its fallback, while the alert is open.
	Degraded       bool
	AcknowledgedAt *time.Time
	AcknowledgedBy string
	MutedUntil     *time.Time
	// Withheld is true if muting has kept news of it from its team.
	Withheld   bool
	ResolvedAt *time.Time
}

// Muted reports whether the alert sends nothing for now.
func (a *Alert) Muted(now time.Time) bool { return a.MutedUntil != nil && now.Before(*a.MutedUntil) }

// Text is the summary and the response.
func (a *Alert) Text() string { return strings.TrimSpace(a.Summary + " " + a.Response) }
