// Package probing is the use cases of asking skills whether they are up, and of holding them to their sla.
package probing

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/core"
	"skillyard/internal/bundle"
	"skillyard/internal/catalog"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
	"skillyard/internal/manifest"
	"skillyard/internal/query"
	"skillyard/internal/runner"
	"skillyard/internal/text"
)

// RoundEvery is how often to call Round.
const RoundEvery = 10 * time.Second

// Probes must not crowd out calls.
const (
	commandsAtOnce = 2
	requestsAtOnce = 32
	// roundTime is how long a round goes on starting probes. The rest come first in the next.
	roundTime = 20 * time.Second
	maxText   = 2000
)

// Environment gives what a skill's team has set for one of its versions.
type Environment func(context.Context, *catalog.Listing, *manifest.Manifest) (*gateway.Environment, error)

// Service holds the use cases.
type Service struct {
	*core.Core
	runners     *runner.Set
	environment Environment
}

// New returns the use cases.
func New(c *core.Core, runners *runner.Set, environment Environment) *Service {
	return &Service{Core: c, runners: runners, environment: environment}
}

// Round probes the skills that are due. It goes round the gateway, so nothing is billed or counted as a call.
// One replica at a time may run it.
func (s *Service) Round(ctx context.Context) error {
	now := s.Clock.Now()
	// Half a round early, so that probes are ProbeEvery apart on average.
	due, err := query.DueProbes(s.DB.Read(ctx), now.Add(RoundEvery/2-health.ProbeEvery), now)
	if err != nil {
		return err
	}
	var commands, requests []int64
	for _, probe := range due {
		if !probe.Command {
			requests = append(requests, probe.SkillID)
		} else if s.runners.CannotRun(manifest.Python) == nil {
			commands = append(commands, probe.SkillID)
		}
	}
	var lane sync.WaitGroup
	var commandsErr error
	lane.Go(func() { commandsErr = s.probeAll(ctx, commands, commandsAtOnce) })
	err = s.probeAll(ctx, requests, requestsAtOnce)
	lane.Wait()
	return errors.Join(err, commandsErr)
}

func (s *Service) probeAll(ctx context.Context, skillIDs []int64, atOnce int) error {
	var running errgroup.Group
	running.SetLimit(atOnce)
	began := time.Now()
	for _, id := range skillIDs {
		if ctx.Err() != nil || time.Since(began) > roundTime {
			break
		}
		running.Go(func() error { return s.probe(ctx, id) })
	}
	return running.Wait()
}

func (s *Service) probe(ctx context.Context, skillID int64) error {
	listing, err := catalog.FindByID(s.DB.Read(ctx), skillID)
	if err != nil {
		return err
	}
	version := listing.Current()
	if version == nil || !probed(version.Manifest) {
		return nil // It has changed since the round began.
	}
	result, began := health.ProbeResult{SkillID: skillID, VersionID: version.ID, At: s.Clock.Now()}, time.Now()
	result.Failure, result.Output, err = s.ask(ctx, listing, version)
	if err != nil && ctx.Err() == nil {
		// Not the job's failure, which would put off every other skill's probe.
		s.Log.Warn("a probe could not be run", "skill", listing.Name, "error", err)
	}
	if err != nil {
		return ctx.Err()
	}
	result.Took = time.Since(began)
	return health.RecordProbe(s.DB.Read(ctx), result)
}

func probed(m *manifest.Manifest) bool {
	return m.Kind == manifest.MCP || m.Probe.URL+m.Probe.File+m.Probe.Module != ""
}

func (s *Service) ask(ctx context.Context, listing *catalog.Listing, version *catalog.Version) (failure, output string, err error) {
	environment, err := s.environment(ctx, listing, version.Manifest)
	if fault.Is(err, fault.Unavailable) {
		return fault.From(err).Message, "", nil // It lacks a secret, so its calls fail too.
	} else if err != nil {
		return "", "", err
	}
	failure, output, err = s.runners.Probe(ctx, &gateway.Program{
		Manifest: version.Manifest, Digest: version.BundleDigest,
		Files: func(ctx context.Context) (bundle.Files, error) {
			return catalog.Files(s.DB.Read(ctx), version.BundleDigest)
		},
	}, environment)
	if failure == "" {
		return "", "", err
	}
	// The end of a printout is where a traceback names its cause.
	printed := []rune(environment.Scrub(output))
	return text.Clip(environment.Scrub(failure), maxText), text.Clip(string(printed[max(len(printed)-maxText, 0):]), maxText), err
}

// DeleteOld removes the uptime that is no longer kept.
func (s *Service) DeleteOld(ctx context.Context) error {
	return health.DeleteOldUptime(s.DB.Read(ctx), s.Clock.Now())
}
