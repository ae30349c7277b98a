package history

import (
	"slices"

	"github.com/google/uuid"

	"skillyard/internal/authz"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/query"
)

// Withheld stands in for an error's text that could quote a confidential payload.
const Withheld = "The text is withheld, because it could quote confidential data."

// sight is which parts of a call someone may see. Whoever may read the call sees the rest:
// who called, the timings, the decisions, the error codes, the hashes and the charge.
type sight struct {
	// result is the whole answer, while it is kept.
	result   bool
	previews bool
	// context is why and for whom the call was made.
	context   bool
	errorText bool
	log       bool
	blocked   bool
}

// sightOf is the one place that decides who sees what. Someone with several roles gets the sum of them.
func (s *Service) sightOf(actor authz.Actor, call *query.Call) sight {
	calling := authz.Team(call.TeamID)
	ownCall := call.AgentID != 0 && call.AgentID == actor.AgentID && s.Policy.Allows(actor, authz.ReadOwnCalls, calling)
	caller := ownCall || s.Policy.Allows(actor, authz.ReadResults, calling)
	overseer := s.Policy.Allows(actor, authz.ReadCalls, authz.Org())
	owner := s.Policy.Allows(actor, authz.ReadResults, authz.Team(call.ProviderTeamID))

	// A call that ended before it had a version has no classification, so it gets the strictest.
	open := !call.Trace.Sensitive && call.Version != ""
	// A skill calls its backup as its own team, but the data is still the first caller's.
	if call.Trace.ParentCall != "" && !open {
		caller = s.Policy.Allows(actor, authz.ReadResults, authz.Org())
	}
	payload := caller || owner && open
	return sight{
		result: caller, previews: payload, context: payload || overseer, errorText: caller || open,
		log: owner && payload, blocked: owner,
	}
}

func (v sight) redact(call *query.Call) {
	t := &call.Trace
	if !v.previews {
		t.Input.Preview, t.Output.Preview = "", ""
	}
	if !v.context {
		t.Task, t.EndUser, t.Purpose, t.ConsentID = "", "", "", ""
	}
	if !v.log {
		t.Log = ""
	}
	if !v.errorText && call.Err != nil {
		call.Err = &fault.Error{Code: call.Err.Code, Message: Withheld, FromSkill: call.Err.FromSkill}
	}
	for i := range t.Attempts {
		attempt := &t.Attempts[i]
		if !v.blocked {
			attempt.Blocked = nil
		}
		if !v.errorText && attempt.Message != "" {
			attempt.Message = Withheld
		}
	}
}

// redact takes out of calls what the actor may not see, down to the ids of calls that they could not open.
func (s *Service) redact(tx db.Tx, actor authz.Actor, calls []query.Call) error {
	var links []*string
	for i := range calls {
		s.sightOf(actor, &calls[i]).redact(&calls[i])
		trace := &calls[i].Trace
		links = append(links, &trace.ParentCall)
		for j := range trace.Decisions {
			links = append(links, &trace.Decisions[j].CallID)
		}
	}
	var ids []uuid.UUID
	for _, link := range links {
		if id, err := uuid.Parse(*link); err == nil {
			ids = append(ids, id)
		}
	}
	readable, err := query.ReadableCallIDs(tx, s.scope(actor), ids)
	for _, link := range links {
		if !slices.Contains(readable, *link) {
			*link = ""
		}
	}
	return err
}
