package steps

import (
	"encoding/json"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Scope is what one run's expressions can see.
type Scope struct {
	input   ref.Val
	results map[string]any
	raw     map[string]json.RawMessage
}

// Approved is the result of an approval step.
type Approved struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
}

const approvedSchema = `{"additionalProperties": false, "properties": {"by": {"type": "string"}, "reason": {"type": "string"}}}`

// NewScope begins a run.
func NewScope(input json.RawMessage) (*Scope, error) {
	value, err := decode(input)
	if err != nil {
		return nil, fmt.Errorf("the input %w", err)
	}
	return &Scope{input: value, results: map[string]any{}, raw: map[string]json.RawMessage{}}, nil
}

// Set records a step's result. It is nil for a step that was skipped or whose failure is ignored.
func (s *Scope) Set(id string, result json.RawMessage) error {
	if result == nil {
		s.results[id] = types.NullValue
		return nil
	}
	value, err := decode(result)
	if err != nil {
		return fmt.Errorf("its result %w", err)
	}
	s.results[id], s.raw[id] = value, result
	return nil
}

func (s *Scope) variables() map[string]any {
	return map[string]any{"input": s.input, "steps": types.NewStringInterfaceMap(types.DefaultTypeAdapter, s.results)}
}
