package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// run makes one attempt. It is the pipeline's innermost step.
func (g *Gateway) run(ctx context.Context, c *call) error {
	runner, ok := g.runners[c.target.Manifest.Kind]
	if !ok {
		c.end(NotSent, NoRunner(c.target.Manifest.Kind))
		return nil
	}
	began := time.Now()
	reply := c.target.Classify(runner.Run(ctx, Attempt{
		Program: &c.target.Program, CallID: c.result.CallID.String(), TraceID: c.result.TraceID, UserHash: c.userHash(), Input: c.Input,
	}))
	c.ran, c.reported = time.Since(began), reply.Units
	if reply.Outcome != Succeeded {
		c.trace.Log = reply.Log
		c.end(reply.Outcome, reply.Err)
		return nil
	}
	c.result.Outcome, c.result.Data, c.result.Err = Succeeded, reply.Data, nil
	return nil
}

// Classify gives a reply its final outcome, from the output schema and the skill's failure codes.
func (r *Runnable) Classify(reply Reply) Reply {
	switch reply.Outcome {
	case Succeeded:
		if err := r.checkOutput(reply.Data); err != nil {
			reply.Outcome, reply.Err = Failed, err
		}
	case Refused:
		if r.meansBroken(reply.Err.Code) {
			reply.Outcome, reply.Err = Failed, fault.New(fault.SkillFailed, "The skill failed with %s: %s", reply.Err.Code, reply.Err.Message)
		}
	}
	return reply
}

func (r *Runnable) checkOutput(data []byte) *fault.Error {
	output, err := schema.Decode(data)
	if err != nil {
		return withDetails(fault.SkillFailed, "The skill's answer cannot be read", []fault.Detail{{Message: "it " + err.Error()}})
	}
	if details := r.Output.Validate(output); len(details) > 0 {
		return withDetails(fault.SchemaMismatch, "The skill's answer broke its own schema", details)
	}
	return nil
}

func (r *Runnable) meansBroken(code fault.Code) bool {
	return slices.ContainsFunc(r.Manifest.FailureCodes, func(pattern string) bool {
		matched, _ := path.Match(pattern, string(code))
		return matched
	})
}

// userHash differs between calling teams, so that a skill cannot join their users up.
func (c *call) userHash() string {
	if c.EndUser == "" {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s", c.parties.TeamID, c.EndUser))
	return hex.EncodeToString(sum[:16])
}
