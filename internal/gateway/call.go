package gateway

import (
	"encoding/json"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/schema"
	"skillyard/internal/text"
)

// Request is what a caller asks for. All but Input may be empty.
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
	// Transport is how the call came: "rest", "mcp" or "portal".
	Transport string
}

// Access is a caller's right to call one skill, as the layer that authorises found it.
type Access struct {
	Parties
	Skill      string
	CallerID   string
	CallerName string
	// Rule is what allowed the call.
	Rule string
	// Choose picks the version for one call, or says why there is none.
	Choose func(requested string) (Target, error)
}

// Target is the version that a call goes to, and its price for this caller.
type Target struct {
	*Runnable
	// Version is the version's number, or "draft".
	Version string
	Price   money.Price
	// Hints are for whoever reads the result, such as that the version is deprecated.
	Hints []string
}

// Runnable is a version made ready to call. It is shared between calls.
type Runnable struct {
	VersionID int64
	Program
	Input, Output *schema.Schema
}

// call is the state that the stages share.
type call struct {
	Request
	access  *Access
	parties Parties
	target  Target
	key     *Key
	hold    *Hold
	result  *Result
	trace   Trace

	// What the run used, for its price.
	ran      time.Duration
	reported *int64
}

// end gives the call an outcome other than success.
func (c *call) end(outcome Outcome, err *fault.Error) {
	c.result.Outcome, c.result.Err, c.result.Data = outcome, err, nil
}

// reject ends the call as the caller's fault, unless err is not a fault at all.
func (c *call) reject(err error) error {
	f := fault.From(err)
	if fault.Is(f, fault.Internal) || fault.Is(f, fault.Unavailable) {
		return err
	}
	c.end(Rejected, f)
	return nil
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
	if len(r.Input) == 0 || string(r.Input) == "null" {
		r.Input = json.RawMessage("{}")
	}
	return nil
}
