// Package steps compiles and evaluates the ${…} expressions of a skill that runs others in order.
// It calls nothing and stores nothing.
package steps

import (
	"context"
	"encoding/json"
	"fmt"

	"skillyard/internal/manifest"
)

// maxExpressions bounds the work of compiling one skill, and with maxCost that of a whole run.
const maxExpressions = 500

// Plan is a skill's steps, compiled. It is safe for concurrent use.
type Plan struct {
	Steps []Step

	manifest *manifest.Manifest
	// output is nil if the manifest has none.
	output      template
	expressions []*expression
}

// Step is one step, compiled.
type Step struct {
	manifest.Step

	condition *expression
	input     template
	message   *sentence
}

// Problem is something wrong at one place in a manifest.
type Problem struct {
	Severity             manifest.Severity
	Pointer, Reason, Fix string
}

// Compile returns a plan, which is whole only if there are no problems.
func Compile(m *manifest.Manifest) (*Plan, []Problem) {
	c := &compiler{Plan: &Plan{manifest: m}}
	for i, written := range m.Steps {
		at, step := fmt.Sprintf("/steps/%d", i), Step{Step: written}
		if step.If != "" {
			step.condition = c.condition(step.If, at+"/if")
		}
		if step.Asks() {
			step.message = c.sentence(step.Approval.Message, at+"/approval/message")
		} else {
			step.input = c.template(nil, step.Input, at+"/input")
		}
		c.Steps = append(c.Steps, step)
	}
	if m.Output != nil {
		c.output = c.template(nil, m.Output, "/output")
	}
	return c.Plan, c.problems
}

type compiler struct {
	*Plan
	problems []Problem
	count    int
}

func (c *compiler) refuse(pointer, reason, fix string) {
	c.problems = append(c.problems, Problem{manifest.Error, pointer, reason, fix})
}

// Asks reports whether the step waits for an approval.
func (s *Step) Asks() bool { return s.Approval.Role != "" }

// Due evaluates the step's condition.
func (s *Step) Due(ctx context.Context, scope *Scope) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	return s.condition.holds(ctx, scope)
}

// InputIn is what the step's skill is to be given.
func (s *Step) InputIn(ctx context.Context, scope *Scope) (json.RawMessage, error) {
	return s.input.render(ctx, scope)
}

// Question is what the step's approver is to be asked.
func (s *Step) Question(ctx context.Context, scope *Scope) (string, error) {
	return s.message.text(ctx, scope)
}

// Output is the skill's result: its output mapping or, without one, the last answer that a skill gave.
func (p *Plan) Output(ctx context.Context, scope *Scope) (json.RawMessage, error) {
	if p.output != nil {
		return p.output.render(ctx, scope)
	}
	for i := len(p.Steps) - 1; i >= 0; i-- {
		if result := scope.raw[p.Steps[i].ID]; result != nil && !p.Steps[i].Asks() {
			return result, nil
		}
	}
	return json.RawMessage("{}"), nil
}
