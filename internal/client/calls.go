package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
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
	Async          bool            `json:"async,omitempty"`
	IdempotencyKey string          `json:"-"`
	Traceparent    string          `json:"-"`
}

// Result is how a call ended. Only a past call has a Trace.
type Result struct {
	Status   string          `json:"status"`
	Data     json.RawMessage `json:"data"`
	Code     string          `json:"error_code"`
	Message  string          `json:"error_message"`
	Metadata Metadata        `json:"metadata"`
	Trace    Trace           `json:"trace"`
	// Pending is empty once the call has ended.
	Pending struct {
		State    string `json:"state"`
		WaitsFor string `json:"waits_for"`
		Held     string `json:"held"`
	} `json:"pending"`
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
	if call.Traceparent != "" {
		r.header.Set("Traceparent", call.Traceparent)
	}
	return exchange[Result](ctx, c, r)
}

// Call reads a past call.
func (c *Client) Call(ctx context.Context, id string) (Reply[Result], error) {
	return exchange[Result](ctx, c, get(nil, "calls", id))
}

// Cancel ends a pending call, and gives how it ended.
func (c *Client) Cancel(ctx context.Context, id string) (Reply[Result], error) {
	r, err := post(struct{}{}, "calls", id, "cancel")
	if err != nil {
		return Reply[Result]{}, err
	}
	return exchange[Result](ctx, c, r)
}

// Export streams a file of charges to w. The query takes month, from, to, team, format and group.
func (c *Client) Export(ctx context.Context, query map[string]string, w io.Writer) (int64, error) {
	body, err := c.send(ctx, get(query, "billing", "export"))
	if err != nil {
		return 0, err
	}
	defer func() { _ = body.Close() }()
	size, err := io.Copy(w, body)
	if _, ours := errors.AsType[*fs.PathError](err); err != nil && !ours {
		err = c.cutOff(err)
	}
	return size, err
}
