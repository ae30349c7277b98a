// Package manifest reads a skill's files, in whatever layout, into one description of the skill.
package manifest

import (
	"encoding/json"
	"time"

	"skillyard/internal/money"
)

// Kind says where a skill runs.
type Kind string

// The kinds of skill.
const (
	Python Kind = "python"
	HTTP   Kind = "http"
	MCP    Kind = "mcp"
	WASM   Kind = "wasm"
	Steps  Kind = "steps"
	// Instructions is a SKILL.md folder, which an agent reads rather than runs.
	Instructions Kind = "instructions"
)

// Convention says how Python code is called and how its result is read.
type Convention string

// The calling conventions.
const (
	// Keywords is a function named as the skill, with the input as keyword arguments.
	Keywords Convention = "keywords"
	// Execute is execute(input_data).
	Execute Convention = "execute"
	// Script is a program that reads JSON on standard input and prints its result.
	Script Convention = "script"
	// Params is a function named as the skill, with the input as one dict.
	Params Convention = "params"
)

// Manifest describes one version of a skill, with every default filled in.
// Its JSON form is stored with each version, so a field's name and meaning never change.
type Manifest struct {
	Name        string   `json:"name"`
	Title       string   `json:"title,omitempty"`
	Version     string   `json:"version"`
	Description string   `json:"description"`
	Category    string   `json:"category,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Author      string   `json:"author,omitempty"`
	Level       string   `json:"level,omitempty"`

	// The schemas keep the author's key order. A missing one is {"type":"object"}.
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema"`

	Kind      Kind      `json:"kind"`
	Entry     Entry     `json:"entry,omitzero"`
	Endpoints Endpoints `json:"endpoints,omitzero"`
	// Module is a WASI file, and Instructions a SKILL.md, inside the skill's bundle.
	Module       string `json:"module,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Edge lets the teams that may call the skill take its bundle to their own devices.
	Edge bool `json:"edge,omitempty"`
	// Output maps the results of Steps to the skill's own.
	Steps  []Step          `json:"steps,omitempty"`
	Output json.RawMessage `json:"output,omitempty"`

	Limits   Limits      `json:"limits"`
	Security Security    `json:"security"`
	Price    money.Price `json:"price"`
	Examples []Example   `json:"examples,omitempty"`
	// FailureCodes are the skill's own codes that mean it is broken. "*" matches any run of characters.
	FailureCodes []string `json:"failure_codes,omitempty"`
	Breaker      Breaker  `json:"breaker,omitzero"`
	Fallback     Fallback `json:"fallback,omitzero"`
	Probe        Probe    `json:"probe,omitzero"`
	// EnvVars names the team's settings and secrets that the skill gets.
	EnvVars []string `json:"env_vars,omitempty"`
	// Dependencies includes every skill that a step calls.
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Packages is the set that the admission gate resolved for a Python skill, in order of name.
	Packages []Package `json:"packages,omitempty"`

	EstimatedCost EstimatedCost `json:"estimated_cost,omitzero"`
	SLA           SLA           `json:"sla,omitzero"`
	// Priority runs from 0 to 1, and is nil if the author gave none.
	Priority *float64 `json:"business_priority,omitempty"`

	VersionPolicy VersionPolicy `json:"version_policy,omitzero"`
	// DeprecationDate reads like "2027-06-30".
	DeprecationDate string `json:"deprecation_date,omitempty"`
	// Compatibility is the least agent runtime version. It is shown, not enforced.
	Compatibility string `json:"compatibility,omitempty"`
}

// Entry is where a Python skill starts.
type Entry struct {
	// File is a path inside the skill's bundle.
	File       string     `json:"file"`
	Function   string     `json:"function,omitempty"`
	Convention Convention `json:"convention"`
	// Requirements is the path of the skill's requirements.txt, if it has one.
	Requirements string `json:"requirements,omitempty"`
}

// Package is one Python wheel. SHA256 is the wheel file's, in hex.
type Package struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	SHA256  string `json:"sha256"`
}

// Endpoints is where a remote skill answers.
type Endpoints struct {
	HTTP string `json:"http,omitempty"`
	MCP  string `json:"mcp,omitempty"`
	// Tool is the tool to call on the MCP server.
	Tool string `json:"tool,omitempty"`
	// Headers are sent with each request. A value may hold ${NAME} of one of EnvVars; see Expand.
	Headers map[string]string `json:"headers,omitempty"`
	OAuth   OAuth             `json:"oauth,omitzero"`
	Basic   Basic             `json:"basic,omitzero"`
	Request *Request          `json:"request,omitempty"`
}

// Limits bound one call, and a skill's calls together.
type Limits struct {
	TimeoutMS      int       `json:"timeout_ms"`
	MemoryMB       int       `json:"memory_mb"`
	Idempotent     bool      `json:"idempotent,omitempty"`
	MaxRetries     int       `json:"max_retries,omitempty"`
	RetryBackoffMS int       `json:"retry_backoff_ms,omitempty"`
	Rate           RateLimit `json:"rate_limit,omitzero"`
	MaxConcurrency int       `json:"max_concurrency,omitempty"`
	CacheTTLSec    int       `json:"cache_ttl_sec,omitempty"`
	// MaxPendingSec, unless zero, lets the skill answer "pending" and finish within that time by a callback.
	MaxPendingSec int `json:"max_pending_sec,omitempty"`
}

// Timeout bounds the whole call, retries included.
func (l Limits) Timeout() time.Duration { return time.Duration(l.TimeoutMS) * time.Millisecond }

// RateLimit allows each calling team Calls in PerSeconds, and Burst at once. The zero value is no limit.
type RateLimit struct {
	Calls      int `json:"calls"`
	PerSeconds int `json:"per_seconds"`
	Burst      int `json:"burst"`
}

// Security says who may call a skill and how sensitive its data is.
type Security struct {
	// RequiresAuth means that each call must name an end user.
	RequiresAuth   bool           `json:"requires_auth,omitempty"`
	AllowedRoles   []string       `json:"allowed_roles,omitempty"`
	Classification Classification `json:"data_classification"`
	Egress         []string       `json:"egress,omitempty"`
	// MarkResults puts a signed mark in each result's metadata.
	MarkResults bool `json:"mark_results,omitempty"`
}

// NeedsConsent reports whether each call must give a purpose and a consent_id.
func (s Security) NeedsConsent() bool { return s.Classification == Restricted }

// Classification is how sensitive a skill's data is.
type Classification string

// The classifications, least sensitive first. Internal is the default.
const (
	Public       Classification = "public"
	Internal     Classification = "internal"
	Confidential Classification = "confidential"
	Restricted   Classification = "restricted"
)

// Sensitive reports whether the data is confidential or restricted.
func (c Classification) Sensitive() bool { return c == Confidential || c == Restricted }

// Example is an input, and optionally the output it gives.
type Example struct {
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input"`
	Output      json.RawMessage `json:"output,omitempty"`
}
