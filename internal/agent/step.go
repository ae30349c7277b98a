package agent

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"skillyard/internal/fault"
	"skillyard/internal/money"
	"skillyard/internal/text"
)

const (
	statusError   = "error"
	statusPending = "pending"
)

// Outcome is how a call ended, as the model is told. Data comes last, since a cut takes the end.
type Outcome struct {
	Status  string          `json:"status"`
	Code    fault.Code      `json:"error_code,omitempty"`
	Message string          `json:"error_message,omitempty"`
	Details []fault.Detail  `json:"details,omitempty"`
	Hints   []string        `json:"hints,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Step is one call that the model asked for. It has no CallID if the gateway recorded none.
type Step struct {
	Round   int             `json:"round"`
	Skill   string          `json:"skill"`
	Version string          `json:"version,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Outcome
	CallID     string       `json:"call_id,omitempty"`
	TraceID    string       `json:"trace_id,omitempty"`
	DurationMS float64      `json:"duration_ms"`
	Cost       money.Amount `json:"cost"`
}

func failure(code fault.Code, format string, args ...any) Outcome {
	return Outcome{Status: statusError, Code: code, Message: fmt.Sprintf(format, args...)}
}

// forModel is the outcome as JSON, cut to limit characters with a note that says so.
func (o Outcome) forModel(limit int) string {
	encoded, _ := json.Marshal(o) // Data has been parsed.
	whole := text.PlainJSON(string(encoded))
	size := utf8.RuneCountInString(whole)
	if size <= limit {
		return whole
	}
	return fmt.Sprintf("%s\n[Cut: these are the first %d of %d characters. Ask for less if you need the rest.]", text.Clip(whole, limit), limit, size)
}

// nameList is for a message.
func nameList(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
