// Package authz decides who may do what, by Casbin, the rules in policies/ and the roles that administrators make.
package authz

import (
	"fmt"
	"strings"
	"sync"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"
	stringadapter "github.com/casbin/casbin/v2/persist/string-adapter"

	"skillyard/internal/fault"
	"skillyard/internal/lru"
	"skillyard/policies"
)

// Policy answers questions by the shipped rules, and by those of the custom roles that an actor carries.
type Policy struct {
	enforcer *casbin.SyncedEnforcer
	shipped  []Role
	// answers keeps Casbin off the path of a call. It is bounded by shipped roles times actions.
	answers sync.Map
	// customAnswers are keyed by the rules themselves, so an edited role never gets an old answer.
	customAnswers *lru.Cache[question, string]
}

type question struct {
	// kind is empty for "self" and "everyone".
	kind   Kind
	role   string
	action Action
	// rules are a custom role's, and empty for a shipped one.
	rules string
}

// Load reads the shipped rules.
func Load() (*Policy, error) {
	enforcer, err := newEnforcer(policies.Rules)
	if err != nil {
		return nil, err
	}
	p := &Policy{enforcer: enforcer, customAnswers: lru.New[question, string](maxRoles * len(phrases))}
	p.describeShipped(ForOrg, OrgRoles)
	p.describeShipped(ForTeams, TeamRoles)
	return p, nil
}

func newEnforcer(rules string) (*casbin.SyncedEnforcer, error) {
	parsed, err := model.NewModelFromString(policies.Model)
	if err != nil {
		return nil, fmt.Errorf("read the policy model: %w", err)
	}
	enforcer, err := casbin.NewSyncedEnforcer(parsed, stringadapter.NewAdapter(rules))
	if err != nil {
		return nil, fmt.Errorf("read the policy: %w", err)
	}
	return enforcer, nil
}

// Authorize returns the rule that allows the action, or a FORBIDDEN fault that says who may take it.
func (p *Policy) Authorize(actor Actor, action Action, target Target) (rule string, err error) {
	if rule := p.decide(actor, action, target); rule != "" {
		return rule, nil
	}
	refusal := fault.New(fault.Forbidden, "You may not %s. That takes one of these roles: %s.",
		phrases[action], strings.Join(p.holders(action), ", "))
	// "Why?" cannot be asked about another's account, and its link must not tell whether that exists.
	if action != ManageAccount {
		refusal.Denial = &fault.Denial{Action: string(action), TeamID: target.teamID}
	}
	return "", refusal
}

// Allows is Authorize for deciding what to show.
func (p *Policy) Allows(actor Actor, action Action, target Target) bool {
	return p.decide(actor, action, target) != ""
}

// Scope returns the teams in which the actor may take the action.
func (p *Policy) Scope(actor Actor, action Action) Scope {
	if p.Allows(actor, action, Org()) {
		return Scope{All: true}
	}
	var scope Scope
	for _, seat := range actor.Teams {
		if p.rule(actor.asks(ForTeams, seat.Role, action)) != "" {
			scope.TeamIDs = append(scope.TeamIDs, seat.TeamID)
		}
	}
	return scope
}

// Trial is what one of an actor's roles says to an action.
type Trial struct {
	// Kind is empty for "self" and "everyone".
	Kind Kind
	Role string
	// Rule is empty if the role does not allow the action.
	Rule string
}

// Trials returns the roles that a decision tries, in its order. The first with a rule decides.
func (p *Policy) Trials(actor Actor, action Action, target Target) (trials []Trial) {
	for _, q := range actor.questions(nil, action, target) {
		trials = append(trials, Trial{q.kind, q.role, p.rule(q)})
	}
	return trials
}

func (p *Policy) decide(actor Actor, action Action, target Target) string {
	for _, q := range actor.questions(make([]question, 0, 4), action, target) {
		if rule := p.rule(q); rule != "" {
			return rule
		}
	}
	return ""
}

// questions puts the narrowest role first, so that the rule on record is the most telling one.
func (a Actor) questions(held []question, action Action, target Target) []question {
	if seat, ok := a.SeatIn(target.teamID); ok {
		held = append(held, a.asks(ForTeams, seat.Role, action))
	}
	if a.UserID != 0 && a.UserID == target.userID {
		held = append(held, question{role: "self", action: action})
	}
	if a.UserID != 0 || a.AgentID != 0 {
		held = append(held, question{role: "everyone", action: action})
	}
	if a.Role != "" {
		held = append(held, a.asks(ForOrg, a.Role, action))
	}
	return held
}

func (a Actor) asks(kind Kind, role string, action Action) question {
	for _, custom := range a.Custom {
		if custom.name == role {
			return question{kind, role, action, custom.rules}
		}
	}
	return question{kind: kind, role: role, action: action}
}

func (p *Policy) rule(q question) string {
	if q.rules != "" {
		return p.customRule(q)
	}
	if known, ok := p.answers.Load(q); ok {
		return known.(string)
	}
	rule := q.putTo(p.enforcer)
	p.answers.Store(q, rule)
	return rule
}

func (p *Policy) customRule(q question) string {
	rule, known := p.customAnswers.Get(q)
	if known {
		return rule
	}
	if enforcer, err := newEnforcer(q.rules); err == nil {
		rule = q.putTo(enforcer)
	}
	p.customAnswers.Set(q, rule)
	return rule
}

func (q question) putTo(enforcer *casbin.SyncedEnforcer) string {
	subject := q.role
	if q.kind != "" {
		subject = string(q.kind) + ":" + q.role
	}
	if allowed, line, err := enforcer.EnforceEx(subject, string(q.action)); err == nil && allowed {
		return strings.Join(line, " may ")
	}
	return ""
}

// holders are the shipped roles that allow the action, a team's first.
func (p *Policy) holders(action Action) []string {
	var inTeam, inOrg []string
	for _, role := range p.shipped {
		switch {
		case !role.Has(action):
		case role.Kind == ForTeams:
			inTeam = append(inTeam, "team "+role.Name)
		default:
			inOrg = append(inOrg, role.Name)
		}
	}
	return append(inTeam, inOrg...)
}
