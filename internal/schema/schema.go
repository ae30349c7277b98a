// Package schema checks JSON against a skill's JSON Schema, fills in its defaults, and describes it.
//
// Drafts 7 and 2020-12 are supported, and 2020-12 is assumed. "format" is a hint and is never
// enforced. References outside the schema are refused.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"skillyard/internal/fault"
)

const (
	maxSchemaBytes = 1 << 20
	maxDetails     = 20
	idleCheckers   = 16
)

// Schema is a compiled schema, safe for concurrent use.
type Schema struct {
	source *source
	// The library has no state per call, so each running check borrows a checker with its own budget.
	idle chan *checker
}

// Error says what is wrong with a schema, and where.
type Error struct {
	// Pointer is a JSON pointer into the schema.
	Pointer string
	Reason  string
	Fix     string
}

func (e *Error) Error() string {
	if e.Pointer == "" {
		return e.Reason + " " + e.Fix
	}
	return fmt.Sprintf("%s: %s %s", e.Pointer, e.Reason, e.Fix)
}

// Compile prepares a schema for use. Its error is always an *Error.
func Compile(raw json.RawMessage) (*Schema, error) {
	src, err := prepare(raw)
	if err != nil {
		return nil, err
	}
	c, err := newChecker(src)
	if err != nil {
		return nil, err
	}
	s := &Schema{source: src, idle: make(chan *checker, idleCheckers)}
	s.idle <- c
	return s, nil
}

// Validate returns what is wrong with a value from Decode, field by field, or nil if it is valid.
func (s *Schema) Validate(v any) (details []fault.Detail) {
	err := s.borrow(v, func(c *checker) { details = c.validate(c.root, v) })
	if err != nil {
		return []fault.Detail{{Message: "This could not be checked: " + err.Error() + "."}}
	}
	return details
}

// borrow runs work on v within a budget, and returns an error if the work was cut off.
func (s *Schema) borrow(v any, work func(*checker)) (err error) {
	var c *checker
	select {
	case c = <-s.idle:
	default:
		if c, err = newChecker(s.source); err != nil {
			return err
		}
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case overBudget:
			err = errors.New(string(cause))
		default:
			err = errors.New("the validator cannot handle this value")
		}
		c.budget = budget{}
		select {
		case s.idle <- c:
		default:
		}
	}()
	c.budget = newBudget(v)
	work(c)
	return nil
}

func (c *checker) validate(s *jsonschema.Schema, v any) []fault.Detail {
	err := s.Validate(v)
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return c.details(failure, v)
	}
	if _, ok := errors.AsType[jsonschema.InfiniteLoopError](err); ok {
		return []fault.Detail{{Message: "This could not be checked: the schema refers to itself without end."}}
	}
	return []fault.Detail{{Message: "This is not a JSON value."}}
}
