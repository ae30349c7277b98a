package metering

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

func TestEveryTextOfATraceIsBoundedAndStorable(t *testing.T) {
	for _, bad := range []string{"a\x00\xff", "a\xff\xed\xa0\x80", strings.Repeat("长", 100_000)} {
		payload := gateway.Payload{Hash: bad, Preview: bad}
		trace := gateway.Trace{
			Task: bad, EndUser: bad, Purpose: bad, ConsentID: bad, Transport: bad, ParentSpan: bad, ParentCall: bad, Log: bad,
			Input: payload, Output: payload, Decisions: []gateway.Decision{{Stage: bad, Reason: bad, CallID: bad}},
			Attempts: []gateway.AttemptTrace{{Outcome: gateway.Outcome(bad), Code: fault.Code(bad), Message: bad, Blocked: []string{bad}}},
		}
		encoded := traceJSON(&trace)
		require.True(t, json.Valid(encoded) && utf8.Valid(encoded))
		require.NotContains(t, string(encoded), `\u0000`)
		require.Less(t, len(encoded), 200_000)
		require.Equal(t, bad, trace.Attempts[0].Blocked[0], "the caller's trace is as it was")
	}
}

func BenchmarkNewRecord(b *testing.B) {
	payload := gateway.Payload{Hash: "0123456789abcdef", Bytes: 40, Preview: `{"text":"the quick brown fox jumps over"}`}
	s := &gateway.Settlement{Result: &gateway.Result{Outcome: gateway.Succeeded, TraceID: strings.Repeat("0", 32)}, Trace: gateway.Trace{
		Input: payload, Output: payload, Held: time.Millisecond, Attempts: []gateway.AttemptTrace{{Start: time.Millisecond, Took: time.Millisecond}},
	}}
	b.ReportAllocs()
	for b.Loop() {
		newRecord(s)
	}
}
