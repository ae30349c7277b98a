package manifest

import (
	"encoding/json"
	"strings"
	"time"
)

// OAuth is a client-credentials grant. Its values may hold ${NAME}, as headers do.
type OAuth struct {
	TokenURL     string   `json:"token_url"`
	ClientID     string   `json:"client_id"`
	ClientSecret string   `json:"client_secret"`
	Scopes       []string `json:"scopes,omitempty"`
}

// Breaker says when to stop calling a failing skill. Every skill has one.
type Breaker struct {
	// Either Failures in a row open it, or a FailureRate over WindowMS does.
	Failures    int     `json:"failures,omitempty"`
	FailureRate float64 `json:"failure_rate,omitempty"`
	WindowMS    int     `json:"window_ms,omitempty"`
	ResetSec    int     `json:"reset_sec"`
	// HalfOpen is how many trial calls must succeed to close it again.
	HalfOpen int `json:"half_open"`
}

// The fallback strategies.
const (
	ReturnCached = "return_cached"
	ReturnEmpty  = "return_empty"
)

// Fallback is what answers in place of a failing skill.
type Fallback struct {
	Strategy string          `json:"strategy,omitempty"`
	Data     json.RawMessage `json:"data,omitempty"`
	Skill    string          `json:"skill,omitempty"`
	// On narrows the fallback to these error codes. "*" matches any run of characters.
	On []string `json:"on,omitempty"`
}

// HasFallback reports whether anything could answer in this version's place.
func (m *Manifest) HasFallback() bool {
	f, version := m.Fallback, m.VersionPolicy.Fallback
	return f.Skill != "" || len(f.Data) > 0 || f.Strategy == ReturnCached || f.Strategy == ReturnEmpty || version != "" && version != m.Version
}

// Probe checks that a skill is well, by running one of its files or by fetching a URL.
type Probe struct {
	// File is a Python file inside the skill's bundle. It is empty when Module is run with "-m".
	File           string   `json:"file,omitempty"`
	Module         string   `json:"module,omitempty"`
	Args           []string `json:"args,omitempty"`
	ExitCode       int      `json:"exit_code,omitempty"`
	StdoutContains string   `json:"stdout_contains,omitempty"`
	URL            string   `json:"url,omitempty"`
}

// EstimatedCost is what the author expects one call to use.
type EstimatedCost struct {
	Tokens    int `json:"token_usage,omitempty"`
	ComputeMS int `json:"compute_ms,omitempty"`
	NetworkMS int `json:"network_ms,omitempty"`
}

// SLA is what the author promises. Availability is a fraction, such as 0.999.
type SLA struct {
	Availability float64 `json:"availability,omitempty"`
	P99MS        int     `json:"p99_ms,omitempty"`
}

// The version strategies.
const (
	LatestMinor = "latest_minor"
	Exact       = "exact"
	SemverRange = "semver_range"
)

// VersionPolicy says which version serves a caller who names none.
type VersionPolicy struct {
	Strategy string `json:"strategy"`
	Range    string `json:"range,omitempty"`
	// Fallback is a version of this skill.
	Fallback string `json:"fallback,omitempty"`
}

// Dependency is another skill that this one may call.
type Dependency struct {
	Skill      string `json:"skill"`
	MinVersion string `json:"min_version,omitempty"`
	// MaxVersion may end in wildcards, such as "1.*.*".
	MaxVersion    string `json:"max_version,omitempty"`
	IgnoreFailure bool   `json:"ignore_failure,omitempty"`
}

// Range gives the allowed versions as a semver constraint.
func (d Dependency) Range() string {
	var bounds []string
	if d.MinVersion != "" {
		bounds = append(bounds, ">="+d.MinVersion)
	}
	if d.MaxVersion != "" && !strings.HasPrefix(d.MaxVersion, "*") {
		bounds = append(bounds, "<="+d.MaxVersion)
	}
	if bounds == nil {
		return "*"
	}
	return strings.Join(bounds, ", ")
}

// Step calls a skill or waits for an approval. Its strings may hold ${…} expressions, kept as written.
type Step struct {
	ID       string          `json:"id"`
	If       string          `json:"if,omitempty"`
	Skill    string          `json:"skill,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	Approval Approval        `json:"approval,omitzero"`
}

// Approval asks someone with a role to let a run go on.
type Approval struct {
	Role    string `json:"role"`
	Message string `json:"message,omitempty"`
}

// SlowAfter is when an answer counts as slow: at the promised p99 or, without one, at half the timeout.
func (m *Manifest) SlowAfter() time.Duration {
	if m.SLA.P99MS > 0 {
		return time.Duration(m.SLA.P99MS) * time.Millisecond
	}
	return m.Limits.Timeout() / 2
}
