package workflows

import (
	"context"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/async"
	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/workflow"
)

// Park implements gateway.Parking. A run begins before its caller hears of it, so that its page is there
// and its versions are those of the moment of the call.
func (s *Service) Park(ctx context.Context, access *gateway.Access, target gateway.Target, call *gateway.Parked, patience time.Duration) (*gateway.Result, error) {
	result, err := s.deferring.Park(ctx, access, target, call, patience)
	m := target.Manifest
	if err != nil || !m.Durable() || result.Outcome != gateway.Pending {
		return result, err
	}
	ctx = context.WithoutCancel(ctx)
	nested, err := s.invoking.NestedFor(ctx, m, gateway.Lineage{TeamID: access.TeamID, Chain: []string{m.Name}})
	if err == nil {
		err = s.begin(ctx, result.CallID, m, nested)
	}
	if err != nil && !fault.Is(err, fault.Conflict) {
		s.Log.Warn("a run is left to begin with its first turn", "call", result.CallID, "error", err)
	}
	return result, nil
}

// begin stores a run's steps, each with the version that it will call.
func (s *Service) begin(ctx context.Context, id uuid.UUID, m *manifest.Manifest, nested gateway.Nested) error {
	steps, chosen := make([]workflow.Step, len(m.Steps)), map[string]gateway.Target{}
	for i, written := range m.Steps {
		steps[i] = workflow.Step{
			RunID: id, Position: i, Name: written.ID, Skill: written.Skill, Role: authz.FoldRole(written.Approval.Role), State: workflow.StepTodo,
		}
		if written.Skill == "" {
			continue
		}
		// Once for each skill, so that its steps do not fall on both sides of a canary.
		target, known := chosen[written.Skill]
		if !known {
			var err error
			// A skill that cannot be called now stops the run only if its step is reached, and it still cannot.
			if target, err = nested.Choose(ctx, gateway.Child{Skill: written.Skill}); passing(err) {
				return err
			}
			chosen[written.Skill] = target
		}
		pin(&steps[i], target)
	}
	return s.whileOpen(ctx, id, func(ch *core.Change, call async.Call) error {
		return workflow.Begin(ch.Tx, workflow.Run{ID: id, Parties: workflow.Parties(call.Parties), State: workflow.Running, StartedAt: call.StartedAt}, steps)
	})
}

func pin(step *workflow.Step, target gateway.Target) {
	if target.Runnable != nil {
		step.Version, step.Idempotent = target.Version, target.Manifest.Limits.Idempotent
	}
}

// passing reports whether err is trouble of the server's that a later turn may not meet.
func passing(err error) bool { return err != nil && gateway.Passing(db.Explain(err)) }

// whileOpen makes a change under the lock of the run's call, so that none follows its cancellation.
func (s *Service) whileOpen(ctx context.Context, id uuid.UUID, change func(*core.Change, async.Call) error) error {
	return s.QuietChange(ctx, authz.System(), func(ch *core.Change) error {
		call, err := async.Lock(ch.Tx, id)
		if fault.Is(err, fault.NotFound) || err == nil && call.Over() {
			return fault.New(fault.Conflict, "This run has ended.")
		} else if err != nil {
			return err
		}
		return change(ch, call)
	})
}
