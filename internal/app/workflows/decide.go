package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"skillyard/internal/app/core"
	"skillyard/internal/audit"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
	"skillyard/internal/steps"
	"skillyard/internal/text"
	"skillyard/internal/workflow"
)

// ApprovalRejected is the refusal with which a rejected run ends.
const ApprovalRejected fault.Code = "APPROVAL_REJECTED"

const maxReason = 500

// Decision is a person's answer to one step. It names the step, so that one sent twice cannot answer the next.
type Decision struct{ Step, Reason string }

// Approve lets a run go on from the step at which it waits.
func (s *Service) Approve(ctx context.Context, actor authz.Actor, id string, d Decision) error {
	return s.answer(ctx, actor, id, d, "run.approve", workflow.StepWaiting, func(step *workflow.Step) {
		result, _ := json.Marshal(steps.Approved{By: step.DecidedBy, Reason: step.Reason}) // Strings always encode.
		step.State, step.Sealed = workflow.StepApproved, s.seal(*step, result)
	})
}

// Reject ends a run at the step at which it waits.
func (s *Service) Reject(ctx context.Context, actor authz.Actor, id string, d Decision) error {
	return s.answer(ctx, actor, id, d, "run.reject", workflow.StepWaiting, func(step *workflow.Step) {
		step.State = workflow.StepRejected
		s.sealFailure(step, failure{gateway.Refused, fault.Refusal(string(ApprovalRejected), strings.TrimSpace("The approval was rejected. "+step.Reason))})
	})
}

// Resume lets a paused run go on, by running its step again or, with skip, without that step's result.
func (s *Service) Resume(ctx context.Context, actor authz.Actor, id string, d Decision, skip bool) error {
	return s.answer(ctx, actor, id, d, "run.resume", workflow.StepUnknown, func(step *workflow.Step) {
		if step.State = workflow.StepSkipped; !skip {
			step.State, step.EndedAt = workflow.StepTodo, nil
		}
	})
}

// Cancel ends an open run, as it would any pending call.
func (s *Service) Cancel(ctx context.Context, actor authz.Actor, id string) error {
	run, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	if err := s.deferring.MayCancel(actor, query.Call{TeamID: run.TeamID, CallerID: run.CallerID}); err != nil {
		return err
	}
	return s.deferring.Stop(ctx, actor, run.ID)
}

func (s *Service) mayDecide(actor authz.Actor, run query.Run, step workflow.Step) error {
	if actor.AsApprover().Holds(step.Role, run.TeamID) || s.Policy.Allows(actor, authz.ApproveRuns, authz.Team(run.TeamID)) {
		return nil
	}
	return fault.New(fault.Forbidden, "The step %s is for a person with the role %s, or an administrator.", step.Name, step.Role)
}

func (s *Service) mayResume(actor authz.Actor, run query.Run) error {
	if s.Policy.Allows(actor, authz.ResumeRuns, authz.Team(run.ProviderTeamID)) {
		return nil
	}
	return s.Authorize(actor, authz.ResumeRuns, authz.Team(run.TeamID))
}

// answer commits a person's decision on a step that is in the state wanted, its audit entry, and the run's next turn.
func (s *Service) answer(ctx context.Context, actor authz.Actor, id string, d Decision, action string, wanted workflow.StepState, decide func(*workflow.Step)) error {
	run, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(run.Steps, func(step workflow.Step) bool { return step.Name == strings.TrimSpace(d.Step) })
	if i < 0 {
		return fault.Field("step", "This run has no step %.64q. Name the one at which it stands.", d.Step)
	}
	from := run.Steps[i]
	switch {
	case wanted == workflow.StepUnknown:
		err = s.mayResume(actor, run.Run)
	case from.Role == "":
		err = fault.Field("step", "The step %s is not an approval.", from.Name)
	default:
		err = s.mayDecide(actor, run.Run, from)
	}
	if err != nil {
		return err
	}
	if d.Reason, err = text.Optional("reason", d.Reason, maxReason); err != nil {
		return err
	}
	if from.State != wanted || run.EndedAt != nil {
		return whyNot(run, from)
	}
	err = s.QuietChange(ctx, actor, func(ch *core.Change) error {
		if err := s.deferring.Wake(ch, run.ID); err != nil {
			return err
		}
		to := from
		to.DecidedBy, to.Reason, to.EndedAt = actor.Email, d.Reason, &ch.Now
		decide(&to)
		if err := workflow.Move(ch.Tx, from, to); err != nil {
			return err
		}
		return ch.Audit(audit.Event{
			Action: action, TeamID: run.TeamID, Target: run.ID.String(), Before: audit.Fields{"state": string(from.State)},
			After: audit.Fields{"state": string(to.State), "skill": run.Skill, "step": to.Name, "reason": to.Reason},
		})
	})
	if errors.Is(err, workflow.ErrMoved) {
		return fault.New(fault.Conflict, "Someone else has just answered the step %s.", from.Name)
	}
	return err
}

func whyNot(run Run, step workflow.Step) error {
	switch {
	case step.State == workflow.StepApproved || step.State == workflow.StepRejected:
		return fault.New(fault.Conflict, "The step %s has already been %s, by %s.", step.Name, step.State, step.DecidedBy)
	case run.EndedAt != nil:
		return fault.New(fault.Conflict, "This run has ended: %s.", run.State)
	case step.State == workflow.StepWaiting:
		return fault.New(fault.Conflict, "The run is not paused. The step %s waits for approval.", step.Name)
	}
	return fault.New(fault.Conflict, "The run does not wait at the step %s.", step.Name)
}
