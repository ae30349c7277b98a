// Package steps runs a skill that has no code: it calls other skills in order.
package steps

import (
	"context"
	"encoding/json"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/steps"
)

const cachedPlans = 1000

// Runner implements gateway.Runner for steps that wait for nobody.
type Runner struct {
	plans *lru.Cache[planKey, *steps.Plan]
}

type planKey struct{ digest, name, version string }

// New returns a runner.
func New() *Runner { return &Runner{plans: lru.New[planKey, *steps.Plan](cachedPlans)} }

// Plan compiles a version once.
func (r *Runner) Plan(program *gateway.Program) (*steps.Plan, *fault.Error) {
	key := planKey{program.Digest, program.Manifest.Name, program.Manifest.Version}
	if plan, ok := r.plans.Get(key); ok {
		return plan, nil
	}
	plan, problems := steps.Compile(program.Manifest)
	if len(problems) > 0 {
		return nil, fault.New(fault.SkillFailed, "The steps cannot run. At %s: %s", problems[0].Pointer, problems[0].Reason)
	}
	r.plans.Set(key, plan)
	return plan, nil
}

// Run implements gateway.Runner.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	plan, problem := r.Plan(attempt.Program)
	if problem != nil {
		return gateway.Reply{Outcome: gateway.NotSent, Err: problem}
	}
	scope, err := steps.NewScope(attempt.Input)
	if err != nil {
		return Broken("", err)
	}
	for i := range plan.Steps {
		step := &plan.Steps[i]
		result, stop := runStep(ctx, attempt, step, scope)
		if stop != nil {
			return *stop
		}
		if err := scope.Set(step.ID, result); err != nil {
			return Broken(step.ID, err)
		}
	}
	output, err := plan.Output(ctx, scope)
	if err != nil {
		return Broken("", err)
	}
	return gateway.Reply{Outcome: gateway.Succeeded, Data: output}
}

// runStep returns the step's result, or else how the attempt ends.
func runStep(ctx context.Context, attempt gateway.Attempt, step *steps.Step, scope *steps.Scope) (json.RawMessage, *gateway.Reply) {
	due, err := step.Due(ctx, scope)
	switch {
	case err != nil:
		return nil, new(Broken(step.ID, err))
	case !due:
		return nil, nil
	case step.Asks() && attempt.Trial:
		// Not taken as approved: what follows may be the very thing that needs a person.
		return nil, new(gateway.Reply{Outcome: gateway.Refused, Err: fault.Refusal(string(NeedsApproval),
			"It waits for an approval, which a trial run cannot get. Publish a draft, and call that.")}.StoppedAt(step.ID))
	case step.Asks():
		return nil, new(gateway.Reply{Outcome: gateway.Failed, Err: fault.New(fault.Unavailable, "It waits for an approval, which this call cannot do.")}.StoppedAt(step.ID))
	}
	input, err := step.InputIn(ctx, scope)
	if err != nil {
		return nil, new(Broken(step.ID, err))
	}
	result, err := attempt.Nested.Call(ctx, gateway.Child{Skill: step.Skill, Input: input})
	switch {
	case err == nil && result.Err == nil:
		return result.Data, nil
	case ctx.Err() == nil && attempt.Program.Manifest.Survives(step.Skill):
		return nil, nil
	}
	return nil, new(gateway.Relay(result, err).StoppedAt(step.ID))
}
