package api

import (
	"cmp"
	"time"

	"skillyard/internal/app/history"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

// CallTrace is what was recorded beyond the result, as far as the reader may see it.
type CallTrace struct {
	Outcome       string         `json:"outcome" enum:"succeeded,cached,fallback,rejected,refused,not_sent,failed,unknown,pending"`
	Team          string         `json:"team"`
	ProviderTeam  string         `json:"provider_team"`
	Caller        string         `json:"caller" doc:"The name of the agent or person."`
	Transport     string         `json:"transport" doc:"How the call came, such as rest, mcp or portal."`
	Task          string         `json:"task,omitempty"`
	UserID        string         `json:"user_id,omitempty"`
	Purpose       string         `json:"purpose,omitempty"`
	ConsentID     string         `json:"consent_id,omitempty"`
	ParentSpanID  string         `json:"parent_span_id,omitempty" doc:"The span in the caller's traceparent."`
	ParentCallID  string         `json:"parent_call_id,omitempty" doc:"The call that made this one, if the reader may see it."`
	Sensitive     bool           `json:"sensitive" doc:"The data is confidential or restricted, so only the calling team sees any of it."`
	Removed       string         `json:"payloads_removed,omitempty" enum:"restricted,expired,erased" doc:"Why the trace has no previews, task, log or error text."`
	VersionReason string         `json:"version_reason,omitempty" doc:"Why the call went to its version."`
	Input         *CallPayload   `json:"input,omitempty"`
	Output        *CallPayload   `json:"output,omitempty"`
	HeldMS        float64        `json:"held_ms,omitempty" doc:"When the hold had committed, from the start of the call."`
	Attempts      []CallAttempt  `json:"attempts"`
	Decisions     []CallDecision `json:"decisions"`
	Log           string         `json:"log,omitempty" doc:"What the skill printed, for its own team only."`
	OtherCalls    []OtherCall    `json:"other_calls,omitempty" doc:"The newest 20 of the trace's other calls. Never in a list."`
}

// CallPayload stands for an input or an output.
type CallPayload struct {
	Hash    string `json:"hash" doc:"The first 16 hex digits of its SHA-256."`
	Bytes   int    `json:"bytes"`
	Preview string `json:"preview,omitempty" doc:"Its start, masked."`
}

// CallAttempt is one run of the skill.
type CallAttempt struct {
	StartMS    float64    `json:"start_ms" doc:"From the start of the call."`
	DurationMS float64    `json:"duration_ms" doc:"The sum of the next four."`
	DNSMS      float64    `json:"dns_ms"`
	ConnectMS  float64    `json:"connect_ms"`
	TLSMS      float64    `json:"tls_ms"`
	RunMS      float64    `json:"run_ms"`
	Outcome    string     `json:"outcome"`
	Code       fault.Code `json:"error_code,omitempty"`
	Message    string     `json:"error_message,omitempty"`
	Blocked    []string   `json:"blocked_connections,omitempty" doc:"Each with how to allow it. For the skill's own team only."`
}

// CallDecision is something that the gateway chose to do, and why.
type CallDecision struct {
	AtMS   float64 `json:"at_ms" doc:"From the start of the call."`
	Stage  string  `json:"stage" doc:"version, rate, async, cache, queue, breaker, retry or fallback."`
	Reason string  `json:"reason"`
	CallID string  `json:"call_id,omitempty" doc:"The call to a backup skill, if the reader may see it."`
}

// OtherCall is another call of the same trace.
type OtherCall struct {
	CallID    string    `json:"call_id"`
	Skill     string    `json:"skill"`
	Outcome   string    `json:"outcome"`
	Timestamp time.Time `json:"timestamp"`
}

func callTraceOf(c history.Call) CallTrace {
	t := c.Trace
	trace := CallTrace{
		Outcome: string(c.Outcome), Team: c.Team, ProviderTeam: c.ProviderTeam, Caller: c.Caller, Transport: c.Transport(),
		Task: t.Task, UserID: t.EndUser, Purpose: t.Purpose, ConsentID: t.ConsentID,
		ParentSpanID: t.ParentSpan, ParentCallID: t.ParentCall, Sensitive: t.Sensitive, VersionReason: c.VersionReason(),
		Input: callPayloadOf(t.Input), Output: callPayloadOf(t.Output), HeldMS: inMS(t.Held), Log: t.Log, Removed: string(t.Removed),
		Attempts: []CallAttempt{}, Decisions: []CallDecision{},
	}
	for _, a := range t.Attempts {
		trace.Attempts = append(trace.Attempts, CallAttempt{
			StartMS: inMS(a.Start), DurationMS: inMS(a.Took), DNSMS: inMS(a.DNS), ConnectMS: inMS(a.Connect), TLSMS: inMS(a.TLS),
			RunMS: inMS(history.RunTime(a)), Outcome: string(cmp.Or(a.Outcome, gateway.Succeeded)), Code: a.Code, Message: a.Message, Blocked: a.Blocked,
		})
	}
	for _, d := range t.Decisions {
		trace.Decisions = append(trace.Decisions, CallDecision{AtMS: inMS(d.At), Stage: d.Stage, Reason: d.Reason, CallID: d.CallID})
	}
	for _, other := range c.Others {
		trace.OtherCalls = append(trace.OtherCalls, OtherCall{other.ID.String(), other.Skill, string(other.Outcome), other.StartedAt.UTC()})
	}
	return trace
}

func callPayloadOf(p gateway.Payload) *CallPayload {
	if p.Hash == "" {
		return nil
	}
	return (*CallPayload)(&p)
}

func inMS(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
