package api

import (
	"context"

	"skillyard/internal/app/access"
	"skillyard/internal/app/invoking"
	"skillyard/internal/authz"
)

// AccessDecision is whether something is allowed, and why.
type AccessDecision struct {
	Who     string        `json:"who"`
	Allowed bool          `json:"allowed"`
	Summary string        `json:"summary"`
	Rule    string        `json:"rule,omitempty" doc:"What allowed it, as a call's record names it."`
	Reason  string        `json:"reason,omitempty" doc:"Why it is refused."`
	Checks  []AccessCheck `json:"checks" nullable:"false"`
}

// AccessCheck is one thing that a decision looked at.
type AccessCheck struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Detail string `json:"detail"`
}

type whyInput struct {
	Who     string       `query:"who" doc:"A person's address, or an agent as TEAM/NAME or agent:ID. Leave it out to ask about yourself."`
	Team    string       `query:"team" doc:"A team's slug. Leave it out for the whole organisation."`
	Action  authz.Action `query:"action" doc:"One of /permissions."`
	Skill   string       `query:"skill" doc:"To ask about a call to this skill."`
	Version string       `query:"version"`
}

func (a *API) why(ctx context.Context, actor authz.Actor, in *whyInput) (AccessDecision, error) {
	answer, err := a.app.Access.Why(ctx, actor, access.Question(*in))
	checks := each(answer.Checks, func(c invoking.Check) AccessCheck { return AccessCheck(c) })
	return AccessDecision{answer.Who, answer.Allowed, answer.Summary, answer.Rule, answer.Reason, checks}, err
}
