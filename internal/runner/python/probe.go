package python

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/gateway"
)

// ProbeResult is how a skill's health_probe command went.
type ProbeResult struct {
	// Failure says what was wrong. It is empty if the probe passed, or the skill has no command.
	Failure string
	// Output is the end of what the command printed.
	Output string
	// Blocked is as in gateway.Reply.
	Blocked []string
}

// Probe runs the skill's health_probe command in the sandbox. The environment may be nil. An error
// means that the command could not be started.
func (r *Runner) Probe(ctx context.Context, program *gateway.Program, environment *gateway.Environment) (ProbeResult, error) {
	result, reply, err := r.probe(ctx, program, environment)
	if reply.Outcome != "" {
		r.drifts.notice(ctx, program, reply)
	}
	return result, err
}

func hasProbe(program *gateway.Program) bool {
	return program.Manifest.Probe.File != "" || program.Manifest.Probe.Module != ""
}

func (r *Runner) probe(ctx context.Context, program *gateway.Program, environment *gateway.Environment) (ProbeResult, gateway.Reply, error) {
	if !hasProbe(program) {
		return ProbeResult{}, gateway.Reply{}, nil
	}
	probe := program.Manifest.Probe
	limit := min(max(program.Manifest.Limits.Timeout(), 5*time.Second), 30*time.Second)
	var answer struct {
		ExitCode        int  `json:"exit_code"`
		PrintedExpected bool `json:"printed_expected"`
		TimedOut        bool `json:"timed_out"`
	}
	reply, err := r.perform(ctx, program, task{name: "probe", limit: limit, environment: environment, request: map[string]any{"probe": probe}}, &answer)
	result := ProbeResult{Output: reply.Log, Blocked: reply.Blocked}
	switch {
	case err != nil:
	case reply.Err != nil:
		result.Failure = "The probe did not finish. " + reply.Err.Message
	case answer.TimedOut:
		result.Failure = fmt.Sprintf("The probe was still running after %g seconds.", limit.Seconds())
	case answer.ExitCode != probe.ExitCode:
		result.Failure = fmt.Sprintf("The probe exited with status %d, not %d.", answer.ExitCode, probe.ExitCode)
	case probe.StdoutContains != "" && !answer.PrintedExpected:
		result.Failure = fmt.Sprintf("The probe did not print %q.", probe.StdoutContains)
	}
	return result, reply, err
}
