package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"

	"skillyard/internal/fault"
	"skillyard/internal/schema"
)

// replay answers a repeated idempotency key with its first result. A request that loses the race
// for a key comes round again, and waits for the winner.
func (g *Gateway) replay(ctx context.Context, c *call, next handler) error {
	if c.IdempotencyKey == "" {
		return next(ctx, c)
	}
	c.key = &Key{Value: c.IdempotencyKey, Fingerprint: c.fingerprint()}
	for {
		earlier, err := g.meter.Replay(ctx, c.parties.TeamID, *c.key)
		if err != nil {
			return err
		}
		if earlier != nil {
			// A key is the team's, but a result is only for those who could have made the call.
			target, err := c.access.Choose(earlier.Version)
			if fault.Is(err, fault.Forbidden) {
				return err
			}
			if target.Runnable != nil {
				if err := c.checkConsent(target.Manifest); err != nil {
					return err
				}
			}
			c.result = earlier
			c.result.Replayed = true
			return nil
		}
		if err := next(ctx, c); !errors.Is(err, ErrKeyTaken) {
			return err
		}
	}
}

// fingerprint ignores the spacing and key order of the input.
func (c *call) fingerprint() [sha256.Size]byte {
	input, err := schema.Decode(c.Input)
	if err != nil {
		input = []byte(c.Input)
	}
	// Decoded JSON always encodes.
	canonical, _ := json.Marshal([]any{c.parties.SkillID, c.Version, c.EndUser, input})
	return sha256.Sum256(canonical)
}
