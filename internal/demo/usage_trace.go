package demo

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/text"
)

const (
	previewLength = 120
	backOff       = 20 * ms
	// checks is how long a made-up call spends before its hold, and holding how long the hold takes.
	checks  = 100 * time.Microsecond
	holding = 800 * time.Microsecond
)

// sample stands for one of a skill's examples, as a call's input and output.
type sample struct{ input, output gateway.Payload }

func samplesOf(m *manifest.Manifest) (samples []sample) {
	for _, example := range m.Examples {
		output := example.Output
		if output == nil {
			output = json.RawMessage(`{"note":"Made up for the demo."}`)
		}
		samples = append(samples, sample{payloadOf(example.Input), payloadOf(output)})
	}
	return samples
}

func payloadOf(raw json.RawMessage) gateway.Payload {
	var compact bytes.Buffer
	_ = json.Compact(&compact, raw) // The manifest's reader made it.
	sum := sha256.Sum256(compact.Bytes())
	return gateway.Payload{Hash: hex.EncodeToString(sum[:8]), Bytes: compact.Len(), Preview: text.Clip(compact.String(), previewLength)}
}

// trace makes up the steps that would have led to a call's ending.
func (u *usage) trace(c plannedCall, held bool) gateway.Trace {
	m := u.skills[c.skill].Manifest
	if u.samples[c.skill] == nil {
		u.samples[c.skill] = samplesOf(m)
	}
	example := u.samples[c.skill][int(c.id[15])%len(u.samples[c.skill])]
	t := gateway.Trace{Purpose: purpose, Sensitive: m.Security.Classification.Sensitive(), Input: example.input}
	if c.input != nil {
		t.Input = payloadOf(c.input)
	}
	if !c.agent.batch {
		t.Transport, t.EndUser, t.Task = "mcp", fmt.Sprint("demo-user-", c.id[14]), fmt.Sprint("Answer demo request ", 1000+int(c.id[13]))
	}
	if c.err == nil {
		t.Output = example.output
	}
	start := min(checks, c.duration/4)
	if held {
		t.Held = min(holding, c.duration/3)
		start = t.Held
	}
	run := gateway.AttemptTrace{Start: start, Took: c.duration - start}
	switch {
	case c.outcome == gateway.Rejected:
	case c.outcome == gateway.Cached:
		t.Decisions = []gateway.Decision{{At: start, Stage: "cache", Reason: "The same input was answered a moment ago (made up for the demo)."}}
	case c.outcome == gateway.FellBack:
		t.Attempts = []gateway.AttemptTrace{failed(run, gateway.Unknown, timedOut())}
		t.Decisions = []gateway.Decision{{At: c.duration, Stage: "fallback", Reason: "The skill ran out of time, so its last answer to this input was given (made up for the demo)."}}
	case c.retried:
		run.Took = (run.Took - backOff) * 2 / 5
		ended := run.Start + run.Took
		t.Attempts = []gateway.AttemptTrace{failed(run, gateway.Failed, crashed()), {Start: ended + backOff, Took: c.duration - ended - backOff}}
		t.Decisions = []gateway.Decision{{At: ended, Stage: "retry", Reason: fmt.Sprintf("The skill failed, so it is tried again in %s.", backOff)}}
	case c.err != nil:
		t.Attempts = []gateway.AttemptTrace{failed(run, c.outcome, c.err)}
	default:
		t.Attempts = []gateway.AttemptTrace{run}
	}
	if c.retried || c.outcome == gateway.Failed && c.input == nil {
		t.Log = "MemoryError (made up for the demo)"
	}
	return t
}

func failed(run gateway.AttemptTrace, outcome gateway.Outcome, err *fault.Error) gateway.AttemptTrace {
	run.Outcome, run.Code, run.Message = outcome, err.Code, err.Message
	return run
}

func timedOut() *fault.Error {
	return fault.New(fault.Timeout, "The skill did not answer in time (made up for the demo).")
}

func crashed() *fault.Error {
	return fault.New(fault.SkillFailed, "The skill crashed (made up for the demo).")
}
