// Package authz decides who may do what, by Casbin and the rules in policies/.
package authz

import (
	"fmt"
	"strings"
	"sync"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"
	stringadapter "github.com/casbin/casbin/v2/persist/string-adapter"

	"skillyard/internal/fault"
	"skillyard/policies"
)

// Policy answers questions about one fixed set of rules.
type Policy struct {
	enforcer *casbin.SyncedEnforcer
	// answers keeps Casbin off the path of a call. It is bounded by roles times actions.
	answers sync.Map
}

type question struct {
	kind, role string
	action     Action
}

// Load reads the shipped rules.
func Load() (*Policy, error) {
	parsed, err := model.NewModelFromString(policies.Model)
	if err != nil {
		return nil, fmt.Errorf("read the policy model: %w", err)
	}
	enforcer, err := casbin.NewSyncedEnforcer(parsed, stringadapter.NewAdapter(policies.Rules))
	if err != nil {
		return nil, fmt.Errorf("read the policy: %w", err)
	}
	return &Policy{enforcer: enforcer}, nil
}

// Authorize returns the rule that allows the action, or a FORBIDDEN fault that says who may take it.
func (p *Policy) Authorize(actor Actor, action Action, target Target) (rule string, err error) {
	if rule := p.decide(actor, action, target); rule != "" {
		return rule, nil
	}
	return "", fault.New(fault.Forbidden, "You may not %s. That takes one of these roles: %s.",
		phrases[action], strings.Join(p.holders(action), ", "))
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
		if p.rule(question{"team:", seat.Role, action}) != "" {
			scope.TeamIDs = append(scope.TeamIDs, seat.TeamID)
		}
	}
	return scope
}

// TeamRolesThatMay returns the roles in a team that allow the action.
func (p *Policy) TeamRolesThatMay(action Action) []string {
	return p.rolesThatMay("team:", TeamRoles, action)
}

// decide tries the narrowest role first, so that the rule on record is the most telling one.
func (p *Policy) decide(actor Actor, action Action, target Target) string {
	held := make([]question, 0, 4)
	if seat, ok := actor.SeatIn(target.teamID); ok {
		held = append(held, question{"team:", seat.Role, action})
	}
	if actor.UserID != 0 && actor.UserID == target.userID {
		held = append(held, question{"", "self", action})
	}
	if actor.UserID != 0 || actor.AgentID != 0 {
		held = append(held, question{"", "everyone", action})
	}
	if actor.Role != "" {
		held = append(held, question{"org:", actor.Role, action})
	}
	for _, q := range held {
		if rule := p.rule(q); rule != "" {
			return rule
		}
	}
	return ""
}

func (p *Policy) rule(q question) string {
	if known, ok := p.answers.Load(q); ok {
		return known.(string)
	}
	rule := ""
	if allowed, line, err := p.enforcer.EnforceEx(q.kind+q.role, string(q.action)); err == nil && allowed {
		rule = strings.Join(line, " may ")
	}
	p.answers.Store(q, rule)
	return rule
}

func (p *Policy) rolesThatMay(kind string, roles []string, action Action) (allowed []string) {
	for _, role := range roles {
		if p.rule(question{kind, role, action}) != "" {
			allowed = append(allowed, role)
		}
	}
	return allowed
}

func (p *Policy) holders(action Action) (roles []string) {
	for _, role := range p.TeamRolesThatMay(action) {
		roles = append(roles, "team "+role)
	}
	return append(roles, p.rolesThatMay("org:", OrgRoles, action)...)
}
