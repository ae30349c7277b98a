package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/manifest"
)

// MaxDepth is how many levels of calls there may be below the first.
const MaxDepth = 3

// Nested calls the skills that a running skill declares, as the team that owns it, which pays.
// It takes one call at a time, and an attempt's must have returned before its Run does.
type Nested interface {
	// Call ends by ctx's deadline, and cuts the child off if ctx is cancelled. An error means that the
	// call was not admitted; a call that failed is a Result with Err set. See Relay for both.
	Call(ctx context.Context, child Child) (*Result, error)
	// Choose gives the version that Call would run, and runs nothing.
	Choose(ctx context.Context, child Child) (Target, error)
}

// Child is a call that a skill asks for. Only Skill is needed.
type Child struct {
	Skill string
	// Version is an exact version in the dependency's range, for which no other stands in.
	Version string
	Input   json.RawMessage
	// IdempotencyKey is among the owning team's keys.
	IdempotencyKey string
}

// Lineage is what a call hands down to the calls that it makes.
type Lineage struct {
	CallID      string
	Traceparent string
	// TeamID is the team that the first call came from.
	TeamID         int64
	EndUser        string
	Purpose        string
	ConsentID      string
	Classification manifest.Classification
	// Marked is true if this skill, or one above it, marks fields as sensitive.
	Marked bool
	// Chain names the skills from the first call's down to this one.
	Chain []string
}

// Admit says why the last skill of the chain, whose manifest is m, may not make this call.
func (l Lineage) Admit(m *manifest.Manifest, child Child) (manifest.Dependency, error) {
	d, declared := m.Dependency(child.Skill)
	switch {
	case !declared:
		return d, fault.New(fault.SkillFailed, "%s called a skill that is not among its dependencies. Its team must declare it in the manifest.", m.Name).Because(errOfParent)
	case l.passesThrough(d.Skill):
		return d, fault.New(fault.DepthExceeded, "The skills call each other in a cycle, so the call was stopped.")
	case len(l.Chain) > MaxDepth:
		return d, fault.New(fault.DepthExceeded, "The skills call each other more than %d levels deep, so the call was stopped.", MaxDepth)
	case child.Version != "" && !manifest.InRange(child.Version, d.Range()):
		return d, fault.New(fault.SkillFailed, "%s asked for a version of a dependency that is not an exact version in its declared range.", m.Name).Because(errOfParent)
	}
	return d, nil
}

func (l Lineage) passesThrough(skill string) bool {
	key := manifest.NameKey(skill)
	return slices.ContainsFunc(l.Chain, func(name string) bool { return manifest.NameKey(name) == key })
}

type nested struct {
	caller   Caller
	manifest *manifest.Manifest
	lineage  Lineage
	secrets  []string
	// parent is nil outside an attempt. Its trace lists the calls that are made.
	parent *call
}

// NewNested makes calls for a stored call of the version whose manifest is m.
func NewNested(caller Caller, m *manifest.Manifest, lineage Lineage) Nested {
	return &nested{caller: caller, manifest: m, lineage: lineage}
}

// nested is nil for a skill that declares no other.
func (c *call) nested(attempt int) Nested {
	if len(c.target.Manifest.Dependencies) == 0 {
		return nil
	}
	return &nested{caller: c.access, manifest: c.target.Manifest, lineage: c.lineage(attempt), secrets: c.secrets(), parent: c}
}

func (c *call) lineage(attempt int) Lineage {
	return Lineage{
		CallID: c.result.CallID.String(), Traceparent: c.traceparent(attempt), TeamID: c.originTeam(),
		EndUser: c.EndUser, Purpose: c.Purpose, ConsentID: c.ConsentID, Classification: c.classification(),
		Marked: c.target.Marks != Marks{} || c.Parent != nil && (c.Parent.Marked || c.Parent.Marks != Marks{}),
		Chain:  append(slices.Clip(c.ancestors()), c.access.Skill),
	}
}

// ancestors names the skills that wait for this call.
func (c *call) ancestors() []string {
	if c.Parent == nil {
		return nil
	}
	return c.Parent.Chain
}

// secrets is the values that a skill might pass on, and that its children's records must not show.
func (c *call) secrets() (values []string) {
	if c.Parent != nil {
		values = slices.Clip(c.Parent.Secrets)
	}
	if c.environment != nil {
		for _, name := range c.environment.Secret {
			values = append(values, c.environment.Variables[name])
		}
	}
	return values
}

func (n *nested) Choose(ctx context.Context, child Child) (Target, error) {
	request, err := n.request(ctx, child)
	if err != nil {
		return Target{}, err
	}
	return n.caller.ChooseAsOwner(ctx, child.Skill, request)
}

func (n *nested) Call(ctx context.Context, child Child) (result *Result, err error) {
	began := time.Now()
	request, err := n.request(ctx, child)
	if err == nil {
		result, err = n.caller.CallAsOwner(ctx, child.Skill, request)
	}
	if n.parent != nil {
		n.parent.traceChild(began, result, err)
	}
	return result, err
}

func (n *nested) request(ctx context.Context, child Child) (Request, error) {
	l := n.lineage
	d, err := l.Admit(n.manifest, child)
	if err != nil {
		return Request{}, err
	}
	version := child.Version
	if allowed := d.Range(); version == "" && allowed != "*" {
		version = allowed
	}
	limit := timeLeft(ctx)
	if d.IgnoreFailure {
		limit = TimeForOptional(ctx)
	}
	return Request{
		Version: version, Input: child.Input, IdempotencyKey: child.IdempotencyKey,
		EndUser: l.EndUser, Purpose: l.Purpose, ConsentID: l.ConsentID, Traceparent: l.Traceparent,
		Parent: &Parent{
			CallID: l.CallID, TeamID: l.TeamID, Classification: l.Classification, Marked: l.Marked, Secrets: n.secrets,
			Chain: l.Chain, Dependency: true, Limit: limit,
		},
	}, nil
}

// TimeForOptional limits a call that may fail, so that its parent has time to go on without it.
func TimeForOptional(ctx context.Context) time.Duration { return timeLeft(ctx) / 5 * 4 }

// timeLeft is, for a context with no deadline, more than any skill may take.
func timeLeft(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline)
	}
	return 365 * 24 * time.Hour
}

// maxTracedChildren keeps a loop of calls from swelling its parent's record. Each child has its own.
const maxTracedChildren = 100

// traceChild does not name the skill, which the parent's caller may have no right to see.
func (c *call) traceChild(began time.Time, result *Result, err error) {
	switch c.children++; {
	case c.children == maxTracedChildren+1:
		c.decide("call", "Only the first %d calls to other skills are listed.", maxTracedChildren)
		return
	case c.children > maxTracedChildren:
		return
	}
	var d *Decision
	switch {
	case err != nil:
		d = c.decide("call", "Another skill could not be called (%s).", fault.From(err).Code)
	case result.Err != nil:
		d = c.decide("call", "Another skill gave no answer (%s).", result.Err.Code)
	default:
		d = c.decide("call", "Another skill answered.")
	}
	if d.At = began.Sub(c.began); result != nil {
		d.CallID = result.CallID.String()
	}
}
