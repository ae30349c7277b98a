package metering

import (
	"encoding/json"
	"reflect"

	"skillyard/internal/calls"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/text"
)

// What a record keeps of free text, in characters, and of an error's details.
const (
	maxLabel   = 255
	maxText    = 4000
	maxLog     = 16 << 10
	maxDetails = 20
)

// newRecord makes any settlement storable, since a call that ran must be accounted for.
func newRecord(s *gateway.Settlement) calls.Record {
	result := s.Result
	record := calls.Record{
		ID: result.CallID, Parties: calls.Parties(s.Parties), StartedAt: result.StartedAt, Duration: result.Duration,
		Outcome: string(result.Outcome), Units: result.Units, AuthorizedBy: text.Clip(result.AuthorizedBy, maxLabel),
		Error: errorJSON(result.Err), Trace: traceJSON(s.Trace),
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

func traceJSON(t gateway.Trace) []byte {
	if reflect.ValueOf(t).IsZero() {
		return nil
	}
	for _, field := range []*string{&t.Task, &t.EndUser, &t.Purpose, &t.ConsentID} {
		*field = text.Clip(*field, maxText)
	}
	t.Log = text.Clip(t.Log, maxLog)
	encoded, _ := json.Marshal(t) // Strings always encode.
	return encoded
}
