package client

import (
	"context"
	"encoding/json"
	"io"
)

// Invocation is a call to a skill.
type Invocation struct {
	Input          json.RawMessage `json:"input"`
	Version        string          `json:"version,omitempty"`
	Team           string          `json:"team,omitempty"`
	Task           string          `json:"task,omitempty"`
	UserID         string          `json:"user_id,omitempty"`
	Purpose        string          `json:"purpose,omitempty"`
	ConsentID      string          `json:"consent_id,omitempty"`
	IdempotencyKey string          `json:"-"`
}

// Result is how a call ended. Only a past call has a Trace.
type Result struct {
	Status   string          `json:"status"`
	Data     json.RawMessage `json:"data"`
	Code     string          `json:"error_code"`
	Message  string          `json:"error_message"`
	Metadata Metadata        `json:"metadata"`
	Trace    Trace           `json:"trace"`
}

// Metadata says which call this was and what it cost.
type Metadata struct {
	CallID     string  `json:"call_id"`
	TraceID    string  `json:"trace_id"`
	Skill      string  `json:"skill"`
	Version    string  `json:"version"`
	DurationMS float64 `json:"duration_ms"`
	Cost       string  `json:"cost"`
	Cached     bool    `json:"cached"`
	Audit      struct {
		Timestamp string `json:"timestamp"`
	} `json:"audit"`
}

// Invoke calls a skill.
func (c *Client) Invoke(ctx context.Context, skill string, call Invocation) (Reply[Result], error) {
	r, err := post(call, "skills", skill, "invoke")
	if err != nil {
		return Reply[Result]{}, err
	}
	if call.IdempotencyKey != "" {
		r.header.Set("Idempotency-Key", call.IdempotencyKey)
	}
	return exchange[Result](ctx, c, r)
}

// Call reads a past call.
func (c *Client) Call(ctx context.Context, id string) (Reply[Result], error) {
	return exchange[Result](ctx, c, get(nil, "calls", id))
}

// Export returns a month's charges as a file, or an error if it did not come whole.
func (c *Client) Export(ctx context.Context, month, team, format string) ([]byte, error) {
	body, err := c.send(ctx, get(map[string]string{"month": month, "team": team, "format": format}, "billing", "export"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	file, err := io.ReadAll(body)
	if err != nil {
		return nil, c.cutOff(err)
	}
	return file, nil
}
