package mcp

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/identity"
)

const (
	// patience is well inside the minute after which most clients give a request up.
	patience = 25 * time.Second

	resultToolName = "skillyard_get_result"
	resultSchema   = `{"type": "object", "additionalProperties": false, "required": ["call_id"], "properties": {
		"call_id": {"type": "string", "description": "The call_id of a pending call."},
		"wait_seconds": {"type": "integer", "minimum": 0, "maximum": 25, "default": 20, "description": "How long to wait for it to end."},
		"cancel": {"type": "boolean", "description": "Cancel the call. Nothing is charged."}}}`
)

var resultTool = &sdk.Tool{
	Name: resultToolName, Title: "Get a pending call's result", InputSchema: json.RawMessage(resultSchema),
	Annotations: &sdk.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)},
	Description: "Get the result of a call that answered with the status pending, or cancel that call. Free.",
}

var getResult = checked(resultSchema, func(s *server, who *caller, in searchArguments, _ sdk.Meta) (*result, error) {
	if in.Cancel {
		// One that has ended is answered with how it did.
		if err := s.app.Deferring.Cancel(who.ctx, who.actor, in.CallID); err != nil && !fault.Is(err, fault.Conflict) {
			return nil, err
		}
	}
	call, err := s.app.History.Get(who.ctx, who.actor, in.CallID)
	if err == nil && call.Open != nil && in.WaitSeconds > 0 {
		s.app.Deferring.Await(who.ctx, call.ID, time.Duration(in.WaitSeconds)*time.Second)
		call, err = s.app.History.Get(who.ctx, who.actor, call.ID.String())
	}
	if err != nil {
		return nil, err
	}
	if call.Open == nil && call.Err == nil && call.Data == nil {
		return nil, fault.New(fault.NotFound, "Call %s has ended, but its result is not here. It is kept for 24 hours after a pending call, for the team that made it.", call.ID)
	}
	return who.resultOf(call.Result()), nil
})

// resultOf gives a pending call's handle, with words on how to fetch its result.
func (who *caller) resultOf(call *gateway.Result) *result {
	if call.Outcome != gateway.Pending {
		return resultOf(call)
	}
	handle := *call
	handle.Data = encode(map[string]string{"status": "pending", "call_id": call.CallID.String()})
	fetch := fmt.Sprintf(`%s with {"call_id": "%s"}`, resultToolName, call.CallID)
	if who.actor.ToolMode == identity.SearchTools {
		fetch = fmt.Sprintf(`call_skill with {"name": "%s", "arguments": {"call_id": "%s"}}`, resultToolName, call.CallID)
	}
	handle.Hints = append([]string{"This call has not ended, and goes on. Do not make it again. For its result, which is free, call " + fetch + "."}, call.Hints...)
	return resultOf(&handle)
}

// wantsHandle reads whether the host asks for a handle at once.
func (who *caller) wantsHandle(meta sdk.Meta) (bool, error) {
	value := meta[metaPrefix+"async"]
	if value == nil {
		if value = who.header.Get("Skillyard-Async"); value == "" {
			return false, nil
		}
	}
	wants, err := strconv.ParseBool(fmt.Sprint(value))
	if err != nil {
		return false, fault.Field("async", "%sasync must be true or false.", metaPrefix)
	}
	return wants, nil
}
