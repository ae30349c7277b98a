// Package deferring is the use cases of calls that are answered "pending": queued calls, skills that
// finish by a callback, and workflows. Between its turns such a call is a row, and no goroutine.
package deferring

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"skillyard/internal/app/core"
	"skillyard/internal/app/invoking"
	"skillyard/internal/app/metering"
	"skillyard/internal/async"
	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
	"skillyard/internal/vault"
	"skillyard/internal/webhook"
)

// Config is what parked calls need from the rest of the server.
type Config struct {
	Invoking *invoking.Service
	Meter    *metering.Meter
	// Keys seal what waits. Every replica can open them.
	Keys   *vault.Keyring
	Sender *webhook.Sender
	// Outlived reports whether the payloads of a call begun at that time are past their retention.
	Outlived func(ctx context.Context, class manifest.Classification, began time.Time) (bool, error)
}

// Service holds the use cases, and is the gateway's Parking.
type Service struct {
	*core.Core
	config    Config
	gateway   *gateway.Gateway
	turns     *turns
	listeners []func(*core.Change, async.Ending) error
}

// New returns the use cases, and gives the gateway its Parking. Drain them before the meter closes.
func New(c *core.Core, config Config) *Service {
	s := &Service{Core: c, config: config, gateway: config.Invoking.Gateway(), turns: startTurns(c.DB, c.Log)}
	s.gateway.Parking = s
	return s
}

// OnEnd adds a listener, before the first call. It hears once of each parked call's ending, in a
// transaction that follows the settlement.
func (s *Service) OnEnd(listener func(*core.Change, async.Ending) error) {
	s.listeners = append(s.listeners, listener)
}

// Drain starts no more turns, and gives those that are running until patience is up. What is cut off
// then goes back to the queue if it is safe to run again, and otherwise ends as unknown.
func (s *Service) Drain(patience time.Duration) { s.turns.drain(patience) }

// What is sealed for a call opens only as that part of that team's call.
const (
	requestPart = "request"
	answerPart  = "answer"
	webhookPart = "webhook"
)

func label(part string, teamID int64, callID uuid.UUID) string {
	return fmt.Sprintf("parked/%s/%d/%s", part, teamID, callID)
}
