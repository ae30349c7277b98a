package gateway

import (
	"context"
	"encoding/json"
)

// Warmer is a Runner with slow work to do once for each version, such as compiling it.
type Warmer interface {
	// Warm does that work, and returns at once if it is done. Run meets the same errors.
	Warm(ctx context.Context, program *Program) error
}

// warm comes before the hold and the deadline, so that a version's first caller has all of its time.
func (g *Gateway) warm(ctx context.Context, c *call) {
	if warmer, ok := g.runners[c.target.Manifest.Kind].(Warmer); ok {
		_ = warmer.Warm(ctx, &c.target.Program)
	}
}

// SkillContext is the value of AGENT_SKILL_CONTEXT.
func (a Attempt) SkillContext() string {
	encoded, _ := json.Marshal(struct { //nolint:errchkjson // Strings and a number always encode.
		TraceID   string `json:"trace_id"`
		UserID    string `json:"user_id"`
		TimeoutMS int    `json:"timeout_ms"`
	}{a.TraceID, a.UserHash, a.Program.Manifest.Limits.TimeoutMS})
	return string(encoded)
}
