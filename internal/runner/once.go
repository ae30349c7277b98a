package runner

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

const (
	probeTimeout = 10 * time.Second
	probeBody    = 1 << 10
)

// RunOnce makes one attempt outside the pipeline: unbilled, unrecorded, within the skill's timeout.
// The input has been through gateway.PrepareInput. The environment may be nil, and the reply is not
// scrubbed of its secrets. The skill can call only the peers, which are by rising version.
func (s *Set) RunOnce(ctx context.Context, runnable *gateway.Runnable, environment *gateway.Environment, input json.RawMessage, peers ...Peer) gateway.Reply {
	return s.runBelow(ctx, nil, Peer{runnable, environment}, input, peers)
}

func (s *Set) runBelow(ctx context.Context, ancestors []string, skill Peer, input json.RawMessage, peers []Peer) gateway.Reply {
	m := skill.Manifest
	ctx, cancel := context.WithTimeout(ctx, m.Limits.Timeout())
	defer cancel()
	id := gateway.NewCallID(time.Now())
	reply := skill.Classify(s.ByKind[m.Kind].Run(ctx, gateway.Attempt{
		Program: &skill.Program, Trial: true, Later: trialCallback(m), CallID: id.String(), TraceID: hex.EncodeToString(id[:]), Input: input, Environment: skill.Environment,
		Nested: offline{s, m, append(slices.Clip(ancestors), m.Name), peers}, Depth: len(ancestors),
	}))
	if ctx.Err() != nil && (reply.Outcome == gateway.Unknown || reply.Outcome == gateway.NotSent) {
		reply.Err = reply.Overdue(m.Name, m.Limits.Timeout())
	}
	return reply
}

// trialCallback lets a skill that answers later get as far as "pending". Nothing answers at its address.
func trialCallback(m *manifest.Manifest) *gateway.Later {
	if m.Limits.MaxPendingSec == 0 {
		return nil
	}
	return &gateway.Later{CallbackURL: "http://trial.invalid/callback", CallbackToken: "trial"}
}

// ProbeURL returns an error unless a GET of address, under the egress rules, answers 2xx.
func (s *Set) ProbeURL(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := s.guard.Client().Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		// Without the URL, whose query may be private.
		return failed.Err
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 == 2 {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, probeBody))
	return fmt.Errorf("HTTP %d %s", response.StatusCode, body)
}
