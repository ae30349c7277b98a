package python

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

// keptFailures bounds what a skill that fails in a loop can make the server remember.
const keptFailures = 64

var errChildTooLarge = errors.New("the input for another skill is too large")

// children makes the calls that a skill asks for. harness/skillyard/calls.py is the other side.
type children struct {
	manifest *manifest.Manifest
	nested   gateway.Nested
	// lend gives up the call's place in the pool, until it is taken back.
	lend func() (takeBack func())
	// failures is how the attempt would end for each failure, by number. The skill hands back only
	// the number, so it cannot pass its own words off as the gateway's.
	failures map[int]gateway.Reply
	failed   int
}

// serve answers requests until the skill sends something else, whose header it returns.
func (c *children) serve(ctx context.Context, channel io.ReadWriter, limit int64) (frameHeader, error) {
	for {
		header, err := readHeader(channel)
		if err != nil || header.kind != callFrame {
			return header, err
		}
		body, err := header.read(channel, callFrame, limit)
		if errors.Is(err, errFrameTooLarge) {
			return header, errChildTooLarge
		} else if err != nil {
			return header, err
		}
		var request struct {
			Skill string          `json:"skill"`
			Input json.RawMessage `json:"input"`
		}
		if json.Unmarshal(body, &request) != nil {
			return header, errGarbled
		}
		answer := c.answer(ctx, gateway.Child{Skill: request.Skill, Input: request.Input})
		if ctx.Err() != nil {
			return header, ctx.Err()
		}
		// A skill that gave up waiting may still have left a verdict.
		if err := writeFrame(channel, answerFrame, answer); err != nil && !hungUp(err) {
			return header, err
		}
	}
}

func (c *children) answer(ctx context.Context, child gateway.Child) []byte {
	result, err := c.call(ctx, child)
	switch {
	case err == nil && result.Err == nil:
		return slices.Concat([]byte(`{"data":`), result.Data, []byte(`}`))
	case c.nested != nil && c.manifest.Survives(child.Skill):
		return []byte(`{"data":null}`)
	}
	if c.failed++; c.failures == nil {
		c.failures = map[int]gateway.Reply{}
	}
	c.failures[c.failed] = gateway.Relay(result, err)
	delete(c.failures, c.failed-keptFailures)
	if err == nil {
		err = result.Err
	}
	cause := fault.From(err)
	answer, _ := json.Marshal(map[string]any{ //nolint:errchkjson // Strings and a number always encode.
		"error": map[string]any{"code": cause.Code, "message": cause.Message, "number": c.failed},
	})
	return answer
}

func (c *children) call(ctx context.Context, child gateway.Child) (*gateway.Result, error) {
	if c.nested != nil {
		defer c.lend()()
		return c.nested.Call(ctx, child)
	}
	if _, err := (gateway.Lineage{}).Admit(c.manifest, child); err != nil {
		return nil, err
	}
	return nil, gateway.CannotCall("A skill's checks and its probe cannot call other skills. Call execute_skill only inside the skill's function, and give tests a stand-in for it.")
}
