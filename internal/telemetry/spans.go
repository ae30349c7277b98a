package telemetry

import (
	"cmp"
	"encoding/hex"
	"slices"
	"time"

	"github.com/google/uuid"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

// maxText is the longest attribute, in characters.
const maxText = 500

// call is all that is exported of a settlement. It has no payload, and no text that could quote one.
type call struct {
	id                                uuid.UUID
	traceID, parentSpan, parentCall   string
	skill, version, caller, transport string
	teamID                            int64
	startedAt                         time.Time
	took                              time.Duration
	outcome                           gateway.Outcome
	code                              fault.Code
	cost                              money.Amount
	attempts                          []gateway.AttemptTrace
	decisions                         []gateway.Decision
}

func callOf(s *gateway.Settlement) *call {
	r, t := s.Result, &s.Trace
	c := &call{
		id: r.CallID, traceID: r.TraceID, parentSpan: t.ParentSpan, parentCall: t.ParentCall,
		skill: r.Skill, version: r.Version, caller: r.CallerID, transport: cmp.Or(t.Transport, "rest"), teamID: s.TeamID,
		startedAt: r.StartedAt, took: r.Duration, outcome: r.Outcome, cost: r.Cost,
		attempts: slices.Clone(t.Attempts), decisions: t.Decisions,
	}
	if r.Err != nil {
		c.code = r.Err.Code
	}
	for i := range c.attempts {
		c.attempts[i].Message, c.attempts[i].Blocked = "", nil
	}
	return c
}

// spans gives a server span for the call, then a child for each attempt.
func (c *call) spans() []*tracepb.Span {
	root := c.span(0, 0, c.took, c.outcome, c.code)
	root.Name, root.Kind, root.ParentSpanId = "call "+c.skill, tracepb.Span_SPAN_KIND_SERVER, c.parent()
	root.Attributes = attributes(root.Attributes).text("skillyard.call_id", c.id.String()).text("skillyard.caller", c.caller).
		number("skillyard.team_id", c.teamID).text("skillyard.transport", c.transport).text("skillyard.cost", c.cost.String())
	for _, d := range c.decisions {
		root.Events = append(root.Events, &tracepb.Span_Event{
			TimeUnixNano: c.at(d.At), Name: d.Stage,
			Attributes: attributes{}.text("skillyard.reason", d.Reason).text("skillyard.call_id", d.CallID),
		})
	}
	spans := []*tracepb.Span{root}
	for i, a := range c.attempts {
		span := c.span(i+1, a.Start, a.Took, cmp.Or(a.Outcome, gateway.Succeeded), a.Code)
		span.Name, span.Kind, span.ParentSpanId = "run "+c.skill, tracepb.Span_SPAN_KIND_CLIENT, root.SpanId
		span.Attributes = attributes(span.Attributes).number("skillyard.attempt", int64(i+1)).
			millis("skillyard.dns_ms", a.DNS).millis("skillyard.connect_ms", a.Connect).millis("skillyard.tls_ms", a.TLS)
		spans = append(spans, span)
	}
	return spans
}

func (c *call) span(attempt int, start, took time.Duration, outcome gateway.Outcome, code fault.Code) *tracepb.Span {
	traceID, _ := hex.DecodeString(c.traceID) // The gateway has checked it.
	spanID := gateway.SpanID(c.id, attempt)
	span := &tracepb.Span{
		TraceId: traceID, SpanId: spanID[:], StartTimeUnixNano: c.at(start), EndTimeUnixNano: c.at(start + took),
		Attributes: attributes{}.text("skillyard.skill", c.skill).text("skillyard.version", c.version).
			text("skillyard.outcome", string(outcome)).text("error.type", string(code)),
	}
	if outcome.Unhealthy() {
		span.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: text.Clip(string(code), maxText)}
	}
	return span
}

func (c *call) parent() []byte {
	if parent, err := uuid.Parse(c.parentCall); err == nil {
		id := gateway.SpanID(parent, 0)
		return id[:]
	}
	id, _ := hex.DecodeString(c.parentSpan) // The gateway has checked it.
	return id
}

func (c *call) at(offset time.Duration) uint64 {
	return uint64(max(c.startedAt.Add(offset).UnixNano(), 0))
}

// attributes leaves out what is empty.
type attributes []*commonpb.KeyValue

// text mends its value too: one string that is not UTF-8 would fail the whole batch.
func (a attributes) text(key, value string) attributes {
	if value == "" {
		return a
	}
	return append(a, &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: text.Clip(value, maxText)}}})
}

func (a attributes) number(key string, value int64) attributes {
	return append(a, &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: value}}})
}

func (a attributes) millis(key string, d time.Duration) attributes {
	if d == 0 {
		return a
	}
	return append(a, &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_DoubleValue{DoubleValue: d.Seconds() * 1000}}})
}
