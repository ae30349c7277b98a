// Package runner puts the runners of every kind of skill together, for the server and for authoring commands.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"skillyard/internal/bundle"
	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	httpskill "skillyard/internal/runner/http"
	"skillyard/internal/runner/instructions"
	mcpskill "skillyard/internal/runner/mcp"
	"skillyard/internal/runner/python"
	"skillyard/internal/runner/steps"
	"skillyard/internal/runner/wasm"
	"skillyard/internal/sandbox"
)

const defaultMaxOutput = 16 << 20

// Config is the operator's choices for running skills.
type Config struct {
	SandboxOff     bool
	Python         string
	AllowEgress    []string
	MaxOutputBytes int64
	Packages       python.Packages
	// CodeFolder, if set, keeps the machine code of WebAssembly skills between starts.
	CodeFolder string
	// OnDrift hears of a version whose packages are no longer those that were recorded. It may be nil.
	OnDrift func(ctx context.Context, program *gateway.Program, reason string)
	Log     *slog.Logger
}

// Set is one runner for each kind that this build can run.
type Set struct {
	ByKind  map[manifest.Kind]gateway.Runner
	Sandbox *sandbox.Sandbox
	Python  *python.Runner
	Steps   *steps.Runner
	WASM    *wasm.Runner

	guard *egress.Guard
	http  *httpskill.Runner
	mcp   *mcpskill.Runner
}

// New starts the runners. Close them when done.
func New(config Config) (*Set, error) {
	guard, err := egress.Parse(config.AllowEgress)
	if err != nil {
		return nil, fmt.Errorf("--allow-egress: %w", err)
	}
	if err := config.Packages.Validate(); err != nil {
		return nil, err
	}
	config.MaxOutputBytes = cmp.Or(config.MaxOutputBytes, defaultMaxOutput)
	s := &Set{
		Sandbox: sandbox.New(sandbox.Config{Off: config.SandboxOff, Python: config.Python, Log: config.Log}),
		Steps:   steps.New(),
		WASM:    wasm.New(wasm.Config{MaxOutputBytes: config.MaxOutputBytes, CodeFolder: config.CodeFolder}),
		guard:   guard,
		http:    httpskill.New(guard, config.MaxOutputBytes),
		mcp:     mcpskill.New(guard, config.MaxOutputBytes),
	}
	s.Python = python.New(s.Sandbox, python.Config{Guard: guard, MaxOutputBytes: config.MaxOutputBytes, Packages: config.Packages, OnDrift: config.OnDrift})
	s.ByKind = map[manifest.Kind]gateway.Runner{manifest.Python: s.Python, manifest.HTTP: s.http, manifest.MCP: s.mcp, manifest.Instructions: instructions.New()}
	s.ByKind[manifest.Steps], s.ByKind[manifest.WASM] = s.Steps, s.WASM
	return s, nil
}

// Guard is the egress rules that the runners obey.
func (s *Set) Guard() *egress.Guard { return s.guard }

// Close ends the interpreters and connections.
func (s *Set) Close() {
	s.Python.Close()
	s.http.Close()
	s.mcp.Close()
}

// CannotRun returns why no skill of this kind can run here, or nil.
func (s *Set) CannotRun(kind manifest.Kind) error {
	if _, ok := s.ByKind[kind]; !ok {
		return gateway.NoRunner(kind)
	}
	if kind == manifest.Python {
		return s.Sandbox.Err()
	}
	return nil
}

// Ready makes a skill that is not published ready to run, its packages installed or its module compiled.
func (s *Set) Ready(ctx context.Context, skill manifest.Skill) (*gateway.Runnable, error) {
	if err := s.CannotRun(skill.Manifest.Kind); err != nil {
		return nil, err
	}
	if skill.Manifest.Kind == manifest.Python {
		findings, err := s.Python.Resolve(ctx, skill)
		if err != nil {
			return nil, err
		}
		if err := findings.Refusal(); err != nil {
			return nil, err
		}
	}
	runnable, err := Unpublished(skill)
	if err == nil && skill.Manifest.Kind == manifest.WASM {
		err = s.WASM.Warm(ctx, &runnable.Program)
	}
	if unfit, ok := errors.AsType[*wasm.Unfit](err); ok {
		return nil, fault.New(fault.InvalidSkill, "%s", unfit.Error())
	}
	return runnable, err
}

// Unpublished is gateway.Prepare for a skill whose files are at hand.
func Unpublished(skill manifest.Skill) (*gateway.Runnable, error) {
	return gateway.Prepare(0, gateway.Program{
		Manifest: skill.Manifest, Digest: skill.Files.Digest(),
		Files: func(context.Context) (bundle.Files, error) { return skill.Files, nil },
	})
}
