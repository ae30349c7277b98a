package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/workflows"
	"skillyard/internal/authz"
	"skillyard/internal/query"
	"skillyard/internal/workflow"
)

// Run is a call to a workflow. Its result is that call's.
type Run struct {
	ID        string         `json:"id" doc:"The call's id."`
	Skill     string         `json:"skill"`
	Version   string         `json:"version"`
	Team      string         `json:"team" doc:"The team that made the call."`
	CallerID  string         `json:"caller_id"`
	State     workflow.State `json:"state" enum:"running,waiting,paused,succeeded,rejected,failed,cancelled,terminated,expired"`
	Step      string         `json:"step,omitempty" doc:"The id of the step at which it stands or stopped."`
	Question  string         `json:"question,omitempty" doc:"The waiting step's message, for its approvers and the calling team. Never in a list."`
	Code      string         `json:"error_code,omitempty"`
	StartedAt time.Time      `json:"started_at"`
	EndedAt   *time.Time     `json:"ended_at,omitempty"`
	ExpiresAt *time.Time     `json:"expires_at,omitempty" doc:"When it ends uncharged, if it is still waiting or paused then."`
	Steps     []RunStep      `json:"steps,omitempty" doc:"Never in a list."`
}

// RunStep is one step of a run.
type RunStep struct {
	ID        string             `json:"id"`
	State     workflow.StepState `json:"state" enum:"todo,running,waiting,unknown,done,approved,skipped,ignored,failed,rejected,stopped"`
	Role      string             `json:"role,omitempty" doc:"Who approves it."`
	Skill     string             `json:"skill,omitempty" doc:"With version, call_id and cost, for those who read the calls of the workflow's team."`
	Version   string             `json:"version,omitempty"`
	CallID    string             `json:"call_id,omitempty"`
	Cost      string             `json:"cost,omitempty"`
	Tries     int                `json:"tries"`
	Code      string             `json:"error_code,omitempty"`
	DecidedBy string             `json:"decided_by,omitempty"`
	Reason    string             `json:"reason,omitempty"`
	StartedAt *time.Time         `json:"started_at,omitempty"`
	EndedAt   *time.Time         `json:"ended_at,omitempty"`
}

// RunDecision answers an approval.
type RunDecision struct {
	Step   string `json:"step" doc:"The id of the step that waits."`
	Reason string `json:"reason,omitempty"`
}

// RunResumption says what follows a step whose outcome is unknown.
type RunResumption struct {
	RunDecision
	Skip bool `json:"skip,omitempty" doc:"Go on with null for the step's result, and do not run it again."`
}

func (a *API) mountRuns() {
	const tag = "Workflows"
	route(a, op{"list-runs", http.MethodGet, "/runs", 0, tag, "List the runs of workflows, newest first"}, a.listRuns)
	route(a, op{"get-run", http.MethodGet, "/runs/{id}", 0, tag, "Read a run and its steps"}, a.getRun)
	route(a, op{"approve-run", http.MethodPost, "/runs/{id}/approve", 0, tag, "Approve the step at which a run waits"}, a.decideRun((*workflows.Service).Approve))
	route(a, op{"reject-run", http.MethodPost, "/runs/{id}/reject", 0, tag, "Reject that step, which ends the run"}, a.decideRun((*workflows.Service).Reject))
	route(a, op{"resume-run", http.MethodPost, "/runs/{id}/resume", 0, tag, "Resume a paused run"}, a.resumeRun)
	route(a, op{"cancel-run", http.MethodPost, "/runs/{id}/cancel", 0, tag, "Cancel a run"}, a.cancelRun)
}

func (a *API) listRuns(ctx context.Context, actor authz.Actor, in *struct {
	Paged
	State  string `query:"state" example:"waiting"`
	Team   string `query:"team" doc:"The team that made the calls."`
	Skill  string `query:"skill"`
	Asking bool   `query:"for_me" doc:"Only those that wait for a role of yours."`
}) (List[Run], error) {
	page, err := a.app.Workflows.List(ctx, actor, workflows.Filter{State: workflow.State(in.State), Team: in.Team, Skill: in.Skill, Asking: in.Asking}, in.page())
	return listOf(page, runOf), err
}

func (a *API) getRun(ctx context.Context, actor authz.Actor, in *IDPath) (Run, error) {
	found, err := a.app.Workflows.Get(ctx, actor, in.ID)
	run := runOf(found.Run)
	run.Question, run.Steps = found.Question, each(found.Steps, runStepOf)
	return run, err
}

type decideRunInput struct {
	IDPath
	Body RunDecision
}

func (a *API) decideRun(decide func(*workflows.Service, context.Context, authz.Actor, string, workflows.Decision) error) func(context.Context, authz.Actor, *decideRunInput) (Run, error) {
	return func(ctx context.Context, actor authz.Actor, in *decideRunInput) (Run, error) {
		if err := decide(a.app.Workflows, ctx, actor, in.ID, workflows.Decision(in.Body)); err != nil {
			return Run{}, err
		}
		return a.getRun(ctx, actor, &in.IDPath)
	}
}

func (a *API) resumeRun(ctx context.Context, actor authz.Actor, in *struct {
	IDPath
	Body RunResumption
}) (Run, error) {
	if err := a.app.Workflows.Resume(ctx, actor, in.ID, workflows.Decision(in.Body.RunDecision), in.Body.Skip); err != nil {
		return Run{}, err
	}
	return a.getRun(ctx, actor, &in.IDPath)
}

func (a *API) cancelRun(ctx context.Context, actor authz.Actor, in *IDPath) (Run, error) {
	if err := a.app.Workflows.Cancel(ctx, actor, in.ID); err != nil {
		return Run{}, err
	}
	return a.getRun(ctx, actor, in)
}

func runOf(r query.Run) Run {
	return Run{
		ID: r.ID.String(), Skill: r.Skill, Version: r.Version, Team: r.Team, CallerID: r.CallerID, State: r.State, Step: r.Step, Code: r.Code,
		StartedAt: r.StartedAt, EndedAt: r.EndedAt, ExpiresAt: r.ExpiresAt,
	}
}

func runStepOf(s workflow.Step) RunStep {
	step := RunStep{
		ID: s.Name, State: s.State, Role: s.Role, Skill: s.Skill, Version: s.Version, Tries: s.Tries, Code: s.Code,
		DecidedBy: s.DecidedBy, Reason: s.Reason, StartedAt: s.StartedAt, EndedAt: s.EndedAt,
	}
	if s.CallID != nil {
		step.CallID, step.Cost = s.CallID.String(), s.Cost.String()
	}
	return step
}
