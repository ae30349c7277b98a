package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
)

var (
	stepIDForm    = regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`)
	conditionForm = regexp.MustCompile(`(?s)^\$\{.+\}$`)
)

func (r *reader) readSteps() {
	steps, output := r.at("steps"), r.at("output")
	for _, item := range steps.items(maxList) {
		if !item.isMapping() {
			continue
		}
		step := item.step()
		if step.ID != "" && slices.ContainsFunc(r.m.Steps, func(s Step) bool { return s.ID == step.ID }) {
			item.field("id").refuse("is the id of an earlier step", "Give each step its own.")
		}
		r.m.Steps = append(r.m.Steps, step)
	}
	if output.given() && !steps.given() {
		output.refuse(`only applies to a skill with "steps"`, `Describe the result under "output_schema".`)
	}
	r.m.Output, _ = output.data()
}

func (v value) step() Step {
	skill, input, approval := v.field("skill"), v.field("input"), v.field("approval")
	s := Step{
		ID:    v.field("id").require("split").matching(stepIDForm, `Use letters, digits and "_", so that expressions can name it.`),
		If:    v.field("if").matching(conditionForm, `Write one expression, such as "${size(input.text) > 0}".`),
		Skill: skill.otherSkill(),
	}
	switch {
	case skill.given() && approval.given():
		approval.refuse("cannot share a step with a skill", "Make it a step of its own, before this one.")
	case approval.given():
		s.Approval = Approval{Role: approval.field("role").require("owner").word(), Message: approval.field("message").text(maxLine)}
		if input.given() {
			input.refuse("has no skill to go to", "Remove it.")
		}
	case s.Skill == "":
		skill.require("split_sentences")
	case !input.given():
		s.Input = json.RawMessage("{}")
	case input.is(mapNode) || conditionForm.MatchString(input.node.text):
		s.Input, _ = input.data()
	default:
		input.refuse("must be a group of fields or one expression", `Write it as {text: "${input.text}"}.`)
	}
	return s
}
