package api

import (
	"encoding/json"
	"time"

	"skillyard/internal/gateway"
)

// Result is a skill's answer.
type Result struct {
	Status   string          `json:"status" enum:"success,fallback"`
	Data     json.RawMessage `json:"data"`
	Metadata Metadata        `json:"metadata"`
}

// Accepted names a call that has not ended yet.
type Accepted struct {
	Status   string   `json:"status" enum:"pending"`
	Metadata Metadata `json:"metadata"`
}

// Metadata says which call this was and what it cost.
type Metadata struct {
	CallID     string    `json:"call_id"`
	TraceID    string    `json:"trace_id"`
	Skill      string    `json:"skill"`
	Version    string    `json:"version"`
	DurationMS float64   `json:"duration_ms"`
	Units      int64     `json:"units"`
	Cost       string    `json:"cost"`
	Cached     bool      `json:"cached"`
	Truncated  bool      `json:"truncated,omitempty" doc:"The data was cut to the agent's size budget. A hint says where."`
	Hints      []string  `json:"hints,omitempty" doc:"Advice for the model. They never change the data."`
	Mark       string    `json:"mark,omitempty" doc:"If the skill marks its results. An auditor can trace it to this call."`
	Audit      CallAudit `json:"audit"`
}

// CallAudit says who called, for whom, and by which rule.
type CallAudit struct {
	CallerID     string    `json:"caller_id"`
	InvokedBy    string    `json:"invoked_by"`
	AuthorizedBy string    `json:"authorized_by"`
	Timestamp    time.Time `json:"timestamp"`
}

func metadataOf(r *gateway.Result) Metadata {
	return Metadata{
		CallID: r.CallID.String(), TraceID: r.TraceID, Skill: r.Skill, Version: r.Version,
		DurationMS: inMS(r.Duration), Units: r.Units, Cost: r.Cost.String(), Cached: r.Outcome == gateway.Cached, Truncated: r.Cut, Hints: r.Hints, Mark: r.Mark,
		Audit: CallAudit{CallerID: r.CallerID, InvokedBy: r.InvokedBy, AuthorizedBy: r.AuthorizedBy, Timestamp: r.StartedAt.UTC()},
	}
}
