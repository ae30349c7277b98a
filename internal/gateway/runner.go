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
	CallID  string
	TraceID string
	// UserHash stands for the end user without naming them. It may be empty.
	UserHash string
	// Input is a JSON object that fits the input schema, defaults filled in.
	Input json.RawMessage
}

// Reply is how an attempt ended.
type Reply struct {
	// Outcome is Succeeded, Refused, NotSent, Failed or Unknown. The gateway, not the runner,
	// turns a refusal with one of the skill's failure codes into a failure.
	Outcome Outcome
	// Data is the result as the skill gave it. The gateway checks that it is JSON and fits the schema.
	Data json.RawMessage
	// Units is the count that the skill reported, if it did.
	Units *int64
	// Err is set unless the attempt succeeded.
	Err *fault.Error
	// RetryAfter is how long an upstream asked us to wait.
	RetryAfter time.Duration
	// Log is the end of what the skill printed, for its owner only.
	Log string
}
