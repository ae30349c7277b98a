package gateway

import (
	"context"
	"encoding/json"
	"time"

	"skillyard/internal/bundle"
	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// Runner runs skills of one kind. It is safe for concurrent use.
type Runner interface {
	// Run makes one attempt. It returns promptly once ctx ends, with the outcome Unknown if the
	// skill had begun and NotSent if it had not.
	Run(ctx context.Context, attempt Attempt) Reply
}

// NoRunner is the error for a kind of skill that no runner takes.
func NoRunner(kind manifest.Kind) *fault.Error {
	return fault.New(fault.Unavailable, "This server cannot run skills of the kind %s.", kind)
}

// Program is what a runner needs to know of a version.
type Program struct {
	Manifest *manifest.Manifest
	// Digest names the bundle's content; a runner may keep what it prepared under it.
	Digest string
	// Files fetches the bundle. It is slow.
	Files func(context.Context) (bundle.Files, error)
}

// Attempt is one run of a skill. Its deadline is the context's.
type Attempt struct {
	Program *Program
	// Trial is true outside a real call, as for the gate's run of an example.
	Trial   bool
	CallID  string
	TraceID string
	// Traceparent is the W3C header that names this attempt, to pass on to a remote skill.
	Traceparent string
	// Environment is nil for a skill that declares no variables and has no folders.
	Environment *Environment
	// UserHash stands for the end user without naming them. It may be empty.
	UserHash string
	// Input is a JSON object that fits the input schema, defaults filled in.
	Input json.RawMessage
	// Nested calls other skills. It is nil if the manifest names none.
	Nested Nested
	// Depth is how many skills are waiting for this one, from 0 to MaxDepth.
	Depth int
	// Later is nil unless the attempt may answer Pending.
	Later *Later
}

// Reply is how an attempt ended.
type Reply struct {
	// Outcome is Succeeded, Refused, NotSent, Failed, Unknown or, given Later, Pending. The gateway, not the runner,
	// turns a refusal with one of the skill's failure codes into a failure.
	Outcome Outcome
	// Data is the result as the skill gave it. The gateway checks that it is JSON and fits the schema.
	Data json.RawMessage
	// Units is the count that the skill reported, if it did.
	Units *int64
	// Err is set unless the attempt succeeded or is pending.
	Err *fault.Error
	// RetryAfter is how long an upstream asked us to wait.
	RetryAfter time.Duration
	// Log is the end of what the skill printed, for its owner only.
	Log string
	// Blocked has a sentence for each connection that was refused, with how to allow it.
	Blocked []string
	// Network is what a remote skill's connection took. It is zero for a connection that was kept.
	Network Network
	// Native is an MCP tool's result as it came, also when it is an error.
	Native json.RawMessage
	// TaskID is a pending skill's own name for its work. Wait, unless zero, is how long the call
	// may wait, and WaitsFor a sentence for the caller that quotes no payload.
	TaskID   string
	Wait     time.Duration
	WaitsFor string

	// ownCode is the skill's code for a failure that Err reports as SKILL_FAILED.
	ownCode fault.Code
	// step is the one at which a skill made of steps stopped.
	step string
}

// Network is the time that an attempt spent before it could send.
type Network struct {
	DNS     time.Duration `json:"dns,omitempty"`
	Connect time.Duration `json:"connect,omitempty"`
	TLS     time.Duration `json:"tls,omitempty"`
}

// Environment is what a skill's team and the administrators have given it. It is shared between calls.
type Environment struct {
	// Variables holds just the settings and secrets that the manifest declares.
	Variables map[string]string
	// Secret names those of the variables whose values must never be shown.
	Secret []string
	// Folders are host folders that the skill may read.
	Folders []Folder
}

// Folder is a host folder that a Python skill sees, read-only, as /folders/NAME.
type Folder struct{ Name, Path string }
