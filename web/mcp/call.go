package mcp

import (
	"encoding/json"
	"fmt"
	"runtime/debug"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
	"skillyard/web/toolform"
)

const (
	metaPrefix = toolform.MetaPrefix
	// From this revision on, a result states its type.
	typedResults = "2026-07-28"
)

func (s *server) call(who *caller, r *sdk.CallToolRequest) (answer *result, err error) {
	if r.Params == nil {
		return nil, fault.New(fault.InvalidRequest, "The call names no tool.")
	}
	if tool, ok := searchHandlers[r.Params.Name]; ok && who.actor.ToolMode == identity.SearchTools {
		if answer, err = tool(s, who, r.Params); err != nil {
			answer = failed(s.fault(who, err), gateway.Rejected)
		}
	} else if answer, err = s.invoke(who, r.Params.Name, r.Params.Arguments, r.Params.Meta); err != nil {
		return nil, err
	}
	if r.ProtocolVersion() >= typedResults {
		answer.fields["resultType"] = "complete"
	}
	return answer, nil
}

// invoke returns an error only for a tool that is not the caller's to call. Any other failure is a
// result, since those are what a model gets to read.
func (s *server) invoke(who *caller, name string, arguments json.RawMessage, meta sdk.Meta) (*result, error) {
	if name == resultToolName {
		answer, err := getResult(s, who, &sdk.CallToolParamsRaw{Arguments: arguments})
		if err != nil {
			return failed(s.fault(who, err), gateway.Rejected), nil
		}
		return answer, nil
	}
	call := gateway.Request{Input: arguments, Transport: "mcp", Patience: patience}
	team, err := who.readContext(&call, meta)
	if err == nil {
		call.Async, err = who.wantsHandle(meta)
	}
	if err != nil {
		return failed(fault.From(err), gateway.Rejected), nil
	}
	outcome, err := s.app.Invoking.Invoke(who.ctx, who.actor, team, name, call)
	switch {
	case fault.Is(err, fault.NotFound) && team == "":
		return nil, s.app.Tools.Unknown(who.ctx, who.actor, name)
	case uncallable(err):
		return nil, err
	case err != nil:
		f := s.fault(who, err)
		if fault.Is(f, fault.Internal) || fault.Is(f, fault.Unavailable) {
			return failed(f, gateway.Unknown), nil
		}
		return failed(f, gateway.Rejected), nil
	case outcome.Outcome == gateway.Rejected && call.Version == "" && uncallable(outcome.Err):
		return nil, outcome.Err
	}
	return who.resultOf(outcome), nil
}

func uncallable(err error) bool {
	for _, code := range [...]fault.Code{fault.NotFound, fault.NotSubscribed, fault.Forbidden, fault.VersionRetired, fault.SkillDisabled} {
		if fault.Is(err, code) {
			return true
		}
	}
	return false
}

// readContext takes what goes with a call from its _meta, or else from the request's headers.
func (who *caller) readContext(call *gateway.Request, meta sdk.Meta) (team string, err error) {
	for _, field := range [...]struct {
		key, header string
		into        *string
	}{
		{metaPrefix + "task", "Skillyard-Task", &call.Task},
		{metaPrefix + "user_id", "Skillyard-User-Id", &call.EndUser},
		{metaPrefix + "purpose", "Skillyard-Purpose", &call.Purpose},
		{metaPrefix + "consent_id", "Skillyard-Consent-Id", &call.ConsentID},
		{metaPrefix + "idempotency_key", "Skillyard-Idempotency-Key", &call.IdempotencyKey},
		{metaPrefix + "version", "Skillyard-Version", &call.Version},
		{metaPrefix + "team", "Skillyard-Team", &team},
		{"traceparent", "Traceparent", &call.Traceparent},
	} {
		switch value := meta[field.key].(type) {
		case nil:
			*field.into = who.header.Get(field.header)
		case string:
			*field.into = value
		default:
			if name, ours := strings.CutPrefix(field.key, metaPrefix); ours {
				return "", fault.Field(name, "%s in _meta must be a string.", field.key)
			}
		}
	}
	return team, nil
}

func panicked(cause any) error { return fmt.Errorf("panic: %v\n%s", cause, debug.Stack()) }
