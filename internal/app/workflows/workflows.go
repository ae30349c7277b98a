// Package workflows is the use cases of runs: calls to skills whose steps wait for approvals. A run is a
// parked call whose turns commit each step, so between turns it is rows, and any replica can go on with it.
package workflows

import (
	"context"
	"fmt"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/app/deferring"
	"skillyard/internal/app/invoking"
	"skillyard/internal/gateway"
	runner "skillyard/internal/runner/steps"
	"skillyard/internal/vault"
	"skillyard/internal/workflow"
)

// keptFor is how long a run's page outlasts it.
const keptFor = 90 * 24 * time.Hour

// Service holds the use cases, and is the gateway's Runner for steps.
type Service struct {
	*core.Core
	plain     *runner.Runner
	keys      *vault.Keyring
	invoking  *invoking.Service
	deferring *deferring.Service
}

// New returns the use cases. plain runs the steps that wait for nobody, and every replica can open what keys seal.
func New(c *core.Core, plain *runner.Runner, keys *vault.Keyring) *Service {
	return &Service{Core: c, plain: plain, keys: keys}
}

// Attach gives the service the use cases that are themselves built with it as a runner. Call it before the first call.
func (s *Service) Attach(calls *invoking.Service, parked *deferring.Service) {
	s.invoking, s.deferring = calls, parked
	calls.Gateway().Parking = s
	parked.OnEnd(s.ended)
}

// DeleteOld forgets the runs that ended long ago.
func (s *Service) DeleteOld(ctx context.Context) error {
	return workflow.DeleteEnded(s.DB.Read(ctx), s.Clock.Now().Add(-keptFor))
}

// What is sealed opens only as that step of that run.
func label(step workflow.Step) string {
	return fmt.Sprintf("workflow/%s/%d", step.RunID, step.Position)
}

func (s *Service) seal(step workflow.Step, plain []byte) []byte {
	return s.keys.Seal(plain, label(step))
}

func (s *Service) open(step workflow.Step) ([]byte, error) {
	if len(step.Sealed) == 0 {
		return nil, nil
	}
	return s.keys.Open(step.Sealed, label(step))
}

// Run implements gateway.Runner.
func (s *Service) Run(ctx context.Context, attempt gateway.Attempt) gateway.Reply {
	if attempt.Later == nil || !attempt.Program.Manifest.Durable() {
		return s.plain.Run(ctx, attempt)
	}
	return s.takeTurn(ctx, attempt)
}
