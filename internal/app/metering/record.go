package metering

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

// What a record keeps of free text, in characters, and of lists.
const (
	maxLabel   = 255
	maxText    = 4000
	maxLog     = 16 << 10
	maxDetails = 20
	maxSteps   = 100
)

// newRecord makes any settlement storable, since a call that ran must be accounted for.
func newRecord(s *gateway.Settlement) calls.Record {
	result := s.Result
	record := calls.Record{
		ID: result.CallID, Parties: calls.Parties(s.Parties), StartedAt: result.StartedAt, Duration: result.Duration,
		Outcome: string(result.Outcome), Units: result.Units, AuthorizedBy: text.Clip(result.AuthorizedBy, maxLabel),
		Error: errorJSON(cmp.Or(s.MaskedErr, result.Err)), Trace: traceJSON(&s.Trace),
		EndUser: s.EndUser, Purpose: text.Clip(s.Trace.Purpose, maxText), ConsentID: text.Clip(s.Trace.ConsentID, maxLabel),
	}
	if result.Outcome == gateway.Succeeded {
		record.Cost = result.Cost
	}
	if result.TraceID != calls.DefaultTraceID(result.CallID) {
		record.TraceID = text.Clip(result.TraceID, maxLabel)
	}
	return record
}

func errorJSON(f *fault.Error) []byte {
	if f == nil {
		return nil
	}
	clipped := fault.Error{
		Code: fault.Code(text.Clip(string(f.Code), maxLabel)), Message: text.Clip(f.Message, maxText), FromSkill: f.FromSkill,
	}
	for _, d := range f.Details[:min(len(f.Details), maxDetails)] {
		clipped.Details = append(clipped.Details, fault.Detail{Path: text.Clip(d.Path, maxLabel), Message: text.Clip(d.Message, maxLabel)})
	}
	encoded, _ := json.Marshal(clipped) // Strings always encode.
	return encoded
}

// traceJSON takes one pass over the usual trace. JSON is valid UTF-8 with no NUL whatever went
// into it, and the column is plain text, so nothing in a trace can fail the write.
func traceJSON(t *gateway.Trace) []byte {
	encoded, _ := json.Marshal(t) // Strings and integers always encode.
	// An escaped NUL would be stored, but would fail a query that casts the column to jsonb.
	if len(encoded) > maxText || bytes.Contains(encoded, []byte(`\u0000`)) {
		encoded, _ = json.Marshal(clipTrace(*t))
	}
	return encoded
}

// clipTrace leaves the slices that it was given alone: others still read them.
func clipTrace(t gateway.Trace) gateway.Trace {
	clip(maxText, &t.Task, &t.EndUser, &t.Purpose, &t.ConsentID, &t.Input.Preview, &t.Output.Preview)
	clip(maxLabel, &t.Transport, &t.ParentSpan, &t.ParentCall, &t.Input.Hash, &t.Output.Hash)
	clip(maxLog, &t.Log)
	t.Attempts, t.Decisions = first(maxSteps, t.Attempts), first(maxSteps, t.Decisions)
	for i := range t.Attempts {
		attempt := &t.Attempts[i]
		clip(maxLabel, (*string)(&attempt.Outcome), (*string)(&attempt.Code))
		clip(maxText, &attempt.Message)
		attempt.Blocked = first(maxDetails, attempt.Blocked)
		for j := range attempt.Blocked {
			clip(maxText, &attempt.Blocked[j])
		}
	}
	for i := range t.Decisions {
		clip(maxLabel, &t.Decisions[i].Stage, &t.Decisions[i].CallID)
		clip(maxText, &t.Decisions[i].Reason)
	}
	return t
}

func clip(limit int, fields ...*string) {
	for _, field := range fields {
		*field = text.Clip(*field, limit)
	}
}

func first[T any](n int, items []T) []T { return slices.Clone(items[:min(n, len(items))]) }
