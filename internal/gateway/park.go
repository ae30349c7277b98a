package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
	"skillyard/internal/money"
)

// longCall is the most that a skill's timeout may be for an impatient caller to be made to wait for it.
const longCall = 30 * time.Second

// Parking keeps the calls that are answered "pending", and gives each its turns through Resume.
type Parking interface {
	// Park commits the call with its hold and its claim on its key, and fails as Meter.Hold does.
	// It waits up to patience for the call to end, and gives the result as it then stands.
	Park(ctx context.Context, access *Access, target Target, call *Parked, patience time.Duration) (*Result, error)
}

// Parked is a call between its turns. Its JSON form is stored, sealed.
type Parked struct {
	Request Request `json:"request"`
	// Result is the answer "pending".
	Result Result      `json:"result"`
	Trace  Trace       `json:"trace"`
	Hold   Hold        `json:"hold"`
	Price  money.Price `json:"price"`
	// CredentialID is the key or token that made the call, or zero.
	CredentialID  int64  `json:"credential_id,omitempty"`
	CallbackToken string `json:"callback_token,omitempty"`
	TaskID        string `json:"task_id,omitempty"`
	Sampled       bool   `json:"sampled,omitempty"`
	// Worked is how long its turns have taken in all.
	Worked time.Duration `json:"worked,omitempty"`
	Marked []string      `json:"marked,omitempty"`
}

// Later is what an attempt gets if it may answer Pending.
type Later struct {
	// CallbackURL and CallbackToken are how a skill finishes the call. A workflow has neither.
	CallbackURL, CallbackToken string
}

// alwaysAsks reports whether no run of a version can succeed without a person, so that its caller need not wait to see.
func alwaysAsks(m *manifest.Manifest) bool {
	return slices.ContainsFunc(m.Steps, func(s manifest.Step) bool { return s.Approval.Role != "" && s.If == "" })
}

// Long reports whether a call to a version may be answered "pending" if it has a Patience.
func Long(m *manifest.Manifest) bool { return m.Limits.Timeout() > longCall || m.AnswersLater() }

// park takes a call that may be answered "pending" out of the pipeline. Resume puts it back.
func (g *Gateway) park(ctx context.Context, c *call, next handler) error {
	m := c.target.Manifest
	switch {
	case !c.Async && !m.AnswersLater() && (c.Patience == 0 || !Long(m)):
		return next(ctx, c)
	case c.Parent != nil:
		return c.reject(fault.New(fault.InvalidRequest, "%s may answer later, so another skill cannot wait for it. Call it directly.", c.access.Skill))
	case g.Parking == nil:
		return c.reject(fault.New(fault.InvalidRequest, "This server answers every call in its request, so it takes no async call and no skill that answers later."))
	}
	return g.provision(ctx, c, g.handOver)
}

func (g *Gateway) handOver(ctx context.Context, c *call) error {
	parked := &Parked{
		Request: c.Request, Result: *c.result, Trace: c.trace, Price: c.target.Price, Sampled: c.sampled,
		Hold: Hold{
			CallID: c.result.CallID, Parties: c.parties, SubscriptionID: c.access.SubscriptionID,
			Amount: c.target.Price.Ceiling(), Key: c.key, StartedAt: c.result.StartedAt,
		},
	}
	parked.Result.Outcome, parked.Trace.Held = Pending, time.Since(c.began)
	result, err := g.Parking.Park(ctx, c.access, c.target, parked, c.patienceForTurn())
	if errors.Is(err, ErrKeyTaken) {
		return err
	} else if err != nil {
		return c.reject(err)
	}
	c.result, c.handedOver, c.target.Shadow = result, true, nil
	return nil
}

func (c *call) patienceForTurn() time.Duration {
	switch {
	case c.Async || alwaysAsks(c.target.Manifest):
		return 0
	case c.Patience > 0:
		return c.Patience
	}
	// A second more, so that a run that times out is answered with that.
	return c.timeout() + time.Second
}
