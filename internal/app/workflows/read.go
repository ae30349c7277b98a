package workflows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/paging"
	"skillyard/internal/query"
	"skillyard/internal/workflow"
)

// Run is a run as its reader may see it.
type Run struct {
	query.Run
	// Steps say which skills they call, and at what cost, only to those who read the calls of the workflow's team.
	Steps []workflow.Step
	// Question is the waiting step's message, for its approvers and those who read the calling team's results.
	Question string
	// MayReadCall is false for someone who was only asked to approve.
	MayReadCall, MayDecide, MayResume, MayCancel bool
}

// At is the step at which the run waits or is paused. It is nil in any other state.
func (r Run) At() *workflow.Step {
	for i, step := range r.Steps {
		if r.EndedAt == nil && (step.State == workflow.StepWaiting || step.State == workflow.StepUnknown) {
			return &r.Steps[i]
		}
	}
	return nil
}

// Filter narrows a list of runs. An empty field does not.
type Filter struct {
	State workflow.State
	// Team is the slug of the team that made the calls.
	Team, Skill string
	// Asking keeps those that wait for a role of the reader's.
	Asking bool
}

func (s *Service) scope(actor authz.Actor) query.RunScope {
	return query.RunScope{Calls: query.CallScopeOf(s.Policy, actor), Approver: actor.AsApprover()}
}

// List gives the runs that the actor may read, newest first.
func (s *Service) List(ctx context.Context, actor authz.Actor, f Filter, page paging.Request) (paging.Page[query.Run], error) {
	if f.State != "" && !slices.Contains(workflow.States, f.State) {
		return paging.Page[query.Run]{}, fault.Field("state", "The state must be one of: %s.", strings.Trim(fmt.Sprint(workflow.States), "[]"))
	}
	filter := query.RunFilter{State: f.State, Team: strings.TrimSpace(f.Team), Skill: strings.TrimSpace(f.Skill), Asking: f.Asking}
	return query.Runs(s.DB.Read(ctx), s.scope(actor), filter, page)
}

// Needing lists the newest runs that wait for a role of the actor's, and then those paused in their own teams.
func (s *Service) Needing(ctx context.Context, actor authz.Actor, page paging.Request) ([]query.Run, error) {
	asking, err := s.List(ctx, actor, Filter{Asking: true}, page)
	var own authz.Scope
	for _, seat := range actor.Teams {
		if s.Policy.Allows(actor, authz.ResumeRuns, authz.Team(seat.TeamID)) {
			own.TeamIDs = append(own.TeamIDs, seat.TeamID)
		}
	}
	if err != nil || own.Empty() {
		return asking.Items, err
	}
	paused, err := query.Runs(s.DB.Read(ctx), s.scope(actor), query.RunFilter{State: workflow.Paused, Of: &own}, page)
	return append(asking.Items, paused.Items...), err
}

// IsRun reports whether a call, which the caller has been allowed to read, has a run's page.
func (s *Service) IsRun(ctx context.Context, callID uuid.UUID) (bool, error) {
	return workflow.Exists(s.DB.Read(ctx), callID)
}

// Get finds a run by its call's id. One that the actor may not read is NOT_FOUND.
func (s *Service) Get(ctx context.Context, actor authz.Actor, id string) (run Run, err error) {
	if run, err = s.find(ctx, actor, id); err != nil {
		return run, err
	}
	calling, owning := authz.Team(run.TeamID), authz.Team(run.ProviderTeamID)
	ownCall := run.AgentID != 0 && run.AgentID == actor.AgentID
	readsSteps := s.Policy.Allows(actor, authz.ReadCalls, owning)
	run.MayReadCall = ownCall || readsSteps || s.Policy.Allows(actor, authz.ReadCalls, calling)
	run.MayCancel = run.EndedAt == nil && s.deferring.MayCancel(actor, query.Call{TeamID: run.TeamID, CallerID: run.CallerID}) == nil
	if at := run.At(); at != nil && at.State == workflow.StepUnknown {
		run.MayResume = s.mayResume(actor, run.Run) == nil
	} else if at != nil {
		if run.MayDecide = s.mayDecide(actor, run.Run, *at) == nil; run.MayDecide || ownCall || s.Policy.Allows(actor, authz.ReadResults, calling) {
			var question []byte
			question, err = s.open(*at)
			run.Question = string(question)
		}
	}
	for i := range run.Steps {
		step := &run.Steps[i]
		if step.Sealed = nil; !readsSteps {
			step.Skill, step.Version, step.CallID, step.Cost = "", "", nil, 0
		}
	}
	return run, err
}

func (s *Service) find(ctx context.Context, actor authz.Actor, id string) (run Run, err error) {
	tx, notFound := s.DB.Read(ctx), fault.New(fault.NotFound, "There is no run %.60q that you may read.", id)
	runID, err := uuid.Parse(strings.TrimSpace(id))
	if err != nil || runID == uuid.Nil {
		return run, notFound
	}
	found, err := query.Runs(tx, s.scope(actor), query.RunFilter{ID: runID}, paging.Request{Limit: 1})
	if err != nil {
		return run, err
	}
	if len(found.Items) == 0 {
		return run, notFound
	}
	run.Run = found.Items[0]
	run.Steps, err = workflow.Outline(tx, runID)
	return run, err
}
