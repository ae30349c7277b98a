package gateway

import (
	"context"
	"encoding/json"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
	"skillyard/internal/text"
	"skillyard/internal/webhook"
)

// Request is what a caller asks for. Every field may be empty. A parked call stores it, under these names.
type Request struct {
	// Version is an exact version or a range.
	Version        string
	Input          json.RawMessage
	IdempotencyKey string
	Task           string
	EndUser        string
	Purpose        string
	ConsentID      string
	// Traceparent is the caller's W3C header. One that is not valid is ignored, as the standard says.
	Traceparent string
	// Transport is how the call came: "mcp", "portal", or empty for REST.
	Transport string
	// Parent is set on a call that another call makes.
	Parent *Parent
	// Async asks for the answer "pending" at once. Webhook, which may be nil, is then told of the ending.
	Async   bool
	Webhook *webhook.Endpoint
	// Patience, unless zero, is how long the caller waits for a Long skill before it takes "pending".
	Patience time.Duration
}

// Parent is the call on whose behalf a skill calls another.
type Parent struct {
	CallID string
	// TeamID is the team that the first call came from.
	TeamID int64
	// Classification is the parent's. Its data stays as private in the child.
	Classification manifest.Classification
	// Marks are the parent's, for a backup, whose input and output have the same shape.
	Marks Marks
	// Marked and Secrets say that the input may hold, anywhere, values that must not be shown.
	Marked  bool
	Secrets []string
	// Chain names the skills that wait for the child. A backup takes its skill's place, and its chain.
	Chain []string
	// Dependency is false for a backup.
	Dependency bool
	// Limit is the most time that the child may take.
	Limit time.Duration
}

// Access is a caller's right to call one skill, as the layer that authorises found it.
type Access struct {
	Parties
	Skill      string
	CallerID   string
	CallerName string
	// SubscriptionID is the subscription that admitted the call: the category's, for a skill that one
	// took in. It is 0 when a team calls its own skill.
	SubscriptionID int64
	// Rule is what allowed the call.
	Rule   string
	Budget Budget
	// Terminations counts the times that the skill's running calls have been ended.
	Terminations int
	// DegradedVersionID is the version, if any, whose calls an alert sends to its fallback.
	DegradedVersionID int64
	Route
}

// Route is what the pipeline asks of the catalogue in the course of a call.
type Route interface {
	// Choose picks the version for one call, or says why there is none.
	Choose(requested string) (Target, error)
	// Disabled returns SKILL_DISABLED if the version has been disabled since it was chosen.
	Disabled(ctx context.Context, version string) error
	// Environment gives what the skill's team has set for a version, or names what is missing.
	Environment(ctx context.Context, m *manifest.Manifest) (*Environment, error)
	// Shadowed records how a shadow run compared.
	Shadowed(ctx context.Context, run ShadowRun)
	Caller
}

// Caller makes a call for a skill, as the team that owns it, which pays.
type Caller interface {
	CallAsOwner(ctx context.Context, skill string, request Request) (*Result, error)
	// ChooseAsOwner gives the version that the call would run.
	ChooseAsOwner(ctx context.Context, skill string, request Request) (Target, error)
}

// Target is the version that a call goes to, and its price for this caller.
type Target struct {
	*Runnable
	// Version is the version's number, or "draft".
	Version string
	// Reason is why it was chosen, or empty for UsualVersion.
	Reason string
	Price  money.Price
	// Hints are for whoever reads the result, such as that the version is deprecated.
	Hints []string
	// Shadow gets a copy of the call once it is answered, unless it is nil.
	Shadow *Runnable
}

func (r *Request) clean() (err error) {
	for _, field := range [...]struct {
		name  string
		value *string
		limit int
	}{
		{"version", &r.Version, 100}, {"idempotency_key", &r.IdempotencyKey, 255}, {"task", &r.Task, 4000},
		{"user_id", &r.EndUser, 255}, {"purpose", &r.Purpose, 1000}, {"consent_id", &r.ConsentID, 255},
	} {
		if *field.value == "" {
			continue
		}
		if *field.value, err = text.Optional(field.name, *field.value, field.limit); err != nil {
			return err
		}
	}
	if r.Webhook != nil && !r.Async {
		return fault.Field("webhook", `A webhook is for an async call. Send "async": true with it.`)
	}
	if len(r.Input) == 0 || string(r.Input) == "null" {
		r.Input = json.RawMessage("{}")
	}
	return nil
}
