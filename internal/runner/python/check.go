package python

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"skillyard/internal/bundle"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/runner/python/wheels"
	"skillyard/internal/text"
)

const (
	scanTime      = 30 * time.Second
	checkMemoryMB = 512
	// maxFindings is for each rule, so that no number of one kind can hide another.
	maxFindings    = 25
	maxProbeOutput = 1000
	// placeholder stands in for each declared variable. It also parses as a number and as JSON.
	placeholder = "1"
)

// Check does the admission gate's checks of a Python skill, and records its resolved packages in
// skill.Manifest.Packages. Unless online is set, it does not run the tests and probe of a skill
// that needs the network, a variable or another skill. An error is the server's fault, not the skill's.
// The team's environment may be nil, and only online checks use it.
// Findings may quote what the skill printed, so the caller scrubs them of secrets.
func (r *Runner) Check(ctx context.Context, skill manifest.Skill, online bool, environment *gateway.Environment) (manifest.Findings, error) {
	if err := r.sandbox.Err(); err != nil {
		return nil, err
	}
	c := &check{runner: r, skill: skill, online: online, program: &gateway.Program{
		Manifest: skill.Manifest,
		Digest:   skill.Files.Digest(),
		Files:    func(context.Context) (bundle.Files, error) { return skill.Files, nil },
	}}
	c.environment = &gateway.Environment{Variables: map[string]string{}}
	for _, name := range skill.Manifest.EnvVars {
		c.environment.Variables[name] = placeholder
	}
	if online && environment != nil {
		maps.Copy(c.environment.Variables, environment.Variables)
		c.environment.Folders = environment.Folders
	}
	if err := c.all(ctx); err != nil {
		return nil, err
	}
	return c.findings, nil
}

// Resolve is the part of Check that resolves and installs the skill's packages.
func (r *Runner) Resolve(ctx context.Context, skill manifest.Skill) (manifest.Findings, error) {
	c := &check{runner: r, skill: skill}
	err := c.packages(ctx)
	return c.findings, err
}

type check struct {
	runner      *Runner
	skill       manifest.Skill
	program     *gateway.Program
	online      bool
	environment *gateway.Environment
	findings    manifest.Findings
	tests       []string
}

func (c *check) all(ctx context.Context) error {
	for _, step := range []func(context.Context) error{c.packages, c.scan, c.load} {
		if err := step(ctx); err != nil || c.cannotRun() {
			return err
		}
	}
	if needs := c.skill.Manifest.OutsideNeed(); needs != "" && !c.online {
		c.skip(needs)
		return nil
	}
	if err := c.test(ctx); err != nil {
		return err
	}
	return c.probe(ctx)
}

// cannotRun reports whether further checks would only repeat what has been found.
func (c *check) cannotRun() bool {
	return slices.ContainsFunc(c.findings.Errors(), func(f manifest.Finding) bool {
		return f.Rule == "packages" || f.Rule == "does-not-load"
	})
}

func (c *check) packages(ctx context.Context) (err error) {
	m := c.skill.Manifest
	if m.Edge { // A device has only the standard library, so the skill is checked without the base packages.
		return nil
	}
	m.Packages, err = c.runner.store.Resolve(ctx, c.skill.Files, m.Entry.Requirements)
	problems, ok := errors.AsType[wheels.Problems](err)
	if !ok {
		return err
	}
	for _, p := range problems {
		c.add(manifest.Finding{Severity: manifest.Error, Rule: "packages", File: p.File, Line: p.Line, Reason: p.Reason, Fix: p.Fix})
	}
	return nil
}

// scan has a process of its own, in which the skill's code never runs and so cannot change the answer.
func (c *check) scan(ctx context.Context) error {
	also := []string{}
	if file := c.skill.Manifest.Probe.File; file != "" {
		also = append(also, file)
	}
	return c.perform(ctx, task{name: "scan", limit: scanTime, memoryMB: checkMemoryMB, request: map[string]any{"also": also}},
		manifest.Finding{Rule: "does-not-load", File: c.skill.Manifest.Entry.File, Reason: "The code could not be read.", Fix: "Move large data out of Python files."})
}

func (c *check) load(ctx context.Context) error {
	m := c.skill.Manifest
	if m.Entry.Convention == manifest.Script {
		return nil
	}
	properties, always := inputNames(m.InputSchema)
	return c.perform(ctx, task{
		name: "load", limit: min(max(m.Limits.Timeout(), 2*time.Second), 20*time.Second),
		request: map[string]any{"properties": properties, "always": always},
	}, manifest.Finding{Rule: "does-not-load", File: m.Entry.File, Reason: "The code does not load.", Fix: "Move work out of the file's top level and into the function."})
}

func (c *check) test(ctx context.Context) error {
	if len(c.tests) == 0 || slices.ContainsFunc(c.findings.Errors(), func(f manifest.Finding) bool { return f.Rule == "missing-module" }) {
		return nil
	}
	return c.perform(ctx, task{name: "tests", limit: c.runner.testTime, memoryMB: checkMemoryMB, request: map[string]any{"files": c.tests}},
		manifest.Finding{Rule: "test-failed", File: c.tests[0], Reason: "The tests did not finish.", Fix: "Correct the code or the test."})
}

func (c *check) probe(ctx context.Context) error {
	result, _, err := c.runner.probe(ctx, c.program, c.environment)
	if err != nil || result.Failure == "" {
		return err
	}
	reason := strings.Join(append([]string{result.Failure}, result.Blocked...), " ")
	if output := []rune(strings.TrimSpace(result.Output)); len(output) > 0 {
		reason += " Its output: " + string(output[max(0, len(output)-maxProbeOutput):])
	}
	c.findings = append(c.findings, c.skill.Finding(manifest.Warning, "probe-failed", "/health_probe/command", reason,
		"Correct the command, or what health_probe expects of it."))
	return nil
}

func (c *check) skip(needs string) {
	const fix = "Ask for the online checks to run it."
	if len(c.tests) > 0 {
		c.add(manifest.Finding{Severity: manifest.Advice, Rule: manifest.RuleNotRun, File: c.tests[0], Line: 1,
			Reason: "The test suite was not run, as the skill needs " + needs + ".", Fix: fix})
	}
	if hasProbe(c.program) {
		c.findings = append(c.findings, c.skill.Finding(manifest.Advice, manifest.RuleNotRun, "/health_probe/command",
			"The probe was not run, as the skill needs "+needs+".", fix))
	}
}

// perform adds the task's findings or, if it crashed or was killed, the one given.
func (c *check) perform(ctx context.Context, t task, unfinished manifest.Finding) error {
	var answer struct {
		Findings manifest.Findings `json:"findings"`
		Tests    []string          `json:"tests"`
	}
	t.environment, t.offline = c.environment, !c.online
	reply, err := c.runner.perform(ctx, c.program, t, &answer)
	if err != nil {
		return err
	}
	if reply.Err != nil {
		unfinished.Severity, unfinished.Line = manifest.Error, 1
		unfinished.Reason += " " + reply.Err.Message
		c.add(unfinished)
	}
	c.tests = append(c.tests, answer.Tests...)
	for _, finding := range answer.Findings {
		// Offline, even what the skill declares is blocked, and declaring it is no fix.
		if len(reply.Blocked) > 0 && finding.Severity == manifest.Error && (c.online || c.skill.Manifest.OutsideNeed() == "") {
			finding.Fix += " " + reply.Blocked[0]
		}
		c.add(finding)
	}
	return nil
}

// add takes a finding whose file is a path in the skill's own folder.
func (c *check) add(f manifest.Finding) {
	f.File = path.Join(c.skill.Root, text.Clip(f.File, maxMessage))
	f.Reason, f.Fix = text.Clip(f.Reason, maxMessage), text.Clip(f.Fix, maxMessage)
	alike := 0
	for _, earlier := range c.findings {
		if earlier.Rule != f.Rule || earlier.Severity != f.Severity {
			continue
		}
		// Both the scan and the load notice a missing module, perhaps by different names.
		samePlace := f.Rule == "missing-module" && earlier.File == f.File && earlier.Line == f.Line
		if alike++; alike == maxFindings || earlier == f || samePlace {
			return
		}
	}
	c.findings = append(c.findings, f)
}
