package gate

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner"
	"skillyard/internal/schema"
	"skillyard/internal/text"
)

const (
	ruleExample = "example-failed"
	shownOutput = 300
	// examplesTime bounds all of one skill's examples, whatever its own timeout.
	examplesTime = time.Minute
)

// checkExamples runs each example, if it may and the code runs.
func (t trial) checkExamples(ctx context.Context, skill *manifest.Skill, runs bool) (findings manifest.Findings, err error) {
	m := skill.Manifest
	if len(m.Examples) == 0 {
		return nil, nil
	}
	runnable, err := runner.Unpublished(*skill)
	if err != nil {
		return nil, err
	}
	peers, findings := t.peersOf(ctx, skill)
	runs = runs && len(findings) == 0
	scrub := func(words string) string {
		for _, peer := range peers {
			words = peer.Environment.Scrub(words)
		}
		return t.environment.Scrub(words)
	}
	limited, cancel := context.WithTimeout(ctx, examplesTime)
	defer cancel()
	for i, example := range m.Examples {
		pointer := fmt.Sprintf("/examples/%d", i)
		fail := func(reason, fix string) {
			findings = append(findings, skill.Finding(manifest.Error, ruleExample, pointer, fmt.Sprintf("Example %d failed. %s", i+1, reason), fix))
		}
		input, err := gateway.PrepareInput(runnable.Input, example.Input)
		if err != nil {
			fail(fault.From(err).Message, "Correct the example's input, or the input schema.")
			continue
		}
		if !runs {
			continue
		}
		reply := t.runners.RunOnce(limited, runnable, t.environment, input, peers...)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case limited.Err() != nil:
			fail("The examples took more than a minute together.", "Use fewer or smaller examples.")
			runs = false
		case reply.Outcome == gateway.Pending:
			// The skill took the work on. Its output would come by a callback, which a trial has not.
		case reply.Outcome != gateway.Succeeded:
			fail(scrub(reply.Err.Message), "Run it with `skillyard try`, and correct the code or the example.")
			// A skill that hangs once would cost its whole timeout again for each example.
			runs = reply.Outcome != gateway.Unknown
		case len(example.Output) > 0 && !schema.Includes(reply.Data, example.Output):
			fail(fmt.Sprintf("It gave %s, not %s.", text.Clip(scrub(string(reply.Data)), shownOutput), text.Clip(string(example.Output), shownOutput)),
				"Correct the code or the example's output. Leave out of the output any field that varies.")
		}
	}
	return findings, nil
}

// checkHealthURL is the probe of a remote skill. A Python skill's is among its code's checks.
func (in *inspection) checkHealthURL(ctx context.Context, skill *manifest.Skill) manifest.Findings {
	const pointer = "/health_probe"
	url := skill.Manifest.Probe.URL
	if url == "" {
		return nil
	}
	if !in.Online {
		return manifest.Findings{skill.Finding(manifest.Advice, manifest.RuleNotRun, pointer, "The probe was not run, because it needs the network.", "Ask for the online checks to run it.")}
	}
	if err := in.runners.ProbeURL(ctx, url); err != nil {
		return manifest.Findings{skill.Finding(manifest.Warning, "probe-failed", pointer, "The probe failed: "+text.Clip(err.Error(), shownOutput), "Make its URL answer a GET with 2xx.")}
	}
	return nil
}
