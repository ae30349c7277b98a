package client

import (
	"context"
	"encoding/json"

	"skillyard/internal/money"
)

// Selection is the best tools for a task, in OpenAI's form, and a reason for each in the same order.
type Selection struct {
	Tools   []json.RawMessage `json:"tools"`
	Reasons []Reason          `json:"reasons"`
}

// Reason says which skill a tool is, and the most that one call of that version costs this caller.
type Reason struct {
	Name    string       `json:"name"`
	Skill   string       `json:"skill"`
	Version string       `json:"version"`
	MaxCost money.Amount `json:"max_cost"`
}

// Select chooses up to limit tools for a task, from one pack unless that is "".
func (c *Client) Select(ctx context.Context, task, pack string, limit int) (Selection, error) {
	r, err := post(map[string]any{"task": task, "pack": pack, "limit": limit, "format": "openai"}, "tools", "select")
	if err != nil {
		return Selection{}, err
	}
	reply, err := exchange[Selection](ctx, c, r)
	if err == nil && len(reply.Value.Tools) != len(reply.Value.Reasons) {
		err = c.stranger("tools that do not match their reasons")
	}
	return reply.Value, err
}
