// Package instructions answers calls to SKILL.md skills, which an agent reads rather than runs.
package instructions

import (
	"context"
	"encoding/json"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
)

const cacheBytes = 8 << 20

// Runner gives a skill's instructions and the list of its files.
type Runner struct{ answers *lru.Cache[string, []byte] }

// New returns a runner.
func New() *Runner {
	return &Runner{lru.Weighed(cacheBytes, func(_ string, answer []byte) int { return len(answer) })}
}

// Run implements gateway.Runner.
func (r *Runner) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	program := attempt.Program
	answer, known := r.answers.Get(program.Digest)
	if !known {
		files, err := program.Files(ctx)
		if err != nil {
			return gateway.Reply{Outcome: gateway.NotSent, Err: fault.New(fault.Unavailable, "The skill's files could not be read. Try again shortly.").Because(err)}
		}
		m := program.Manifest
		// Strings always encode.
		answer, _ = json.Marshal(struct {
			Name         string   `json:"name"`
			Instructions string   `json:"instructions"`
			Files        []string `json:"files"`
		}{m.Name, manifest.Body(files[m.Instructions]), files.Paths()})
		r.answers.Set(program.Digest, answer)
	}
	return gateway.Reply{Outcome: gateway.Succeeded, Data: answer}
}
