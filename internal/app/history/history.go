// Package history is the use cases that read past calls.
package history

import (
	"skillyard/internal/app/core"
	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/query"
	"skillyard/internal/vault"
)

// Service holds the use cases.
type Service struct {
	*core.Core
	keys *vault.Keyring
}

// New returns the use cases.
func New(c *core.Core, keys *vault.Keyring) *Service { return &Service{Core: c, keys: keys} }

func (s *Service) scope(actor authz.Actor) query.CallScope {
	return query.CallScope{
		Teams: s.Policy.Scope(actor, authz.ReadCalls), Own: s.Policy.Scope(actor, authz.ReadOwnCalls), AgentID: actor.AgentID,
	}
}

func (s *Service) madeBy(actor authz.Actor, call query.Call) bool {
	return call.AgentID != 0 && call.AgentID == actor.AgentID && s.Policy.Allows(actor, authz.ReadOwnCalls, authz.Team(call.TeamID))
}

// redact keeps each side's own from the other: why and for whom the call was made is the caller's,
// and what the skill printed is its owner's.
func (s *Service) redact(actor authz.Actor, call *query.Call) {
	if !s.madeBy(actor, *call) && !s.Policy.Allows(actor, authz.ReadCalls, authz.Team(call.TeamID)) {
		call.Trace = gateway.Trace{Log: call.Trace.Log}
	}
	if !s.Policy.Allows(actor, authz.ReadResults, authz.Team(call.ProviderTeamID)) {
		call.Trace.Log = ""
	}
}
