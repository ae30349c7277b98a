package gateway

import (
	"context"
	"slices"
)

func (g *Gateway) chooseVersion(ctx context.Context, c *call, next handler) (err error) {
	if c.target, err = c.access.Choose(c.Version); err != nil {
		return c.reject(err)
	}
	c.parties.VersionID, c.result.Version, c.result.Hints = c.target.VersionID, c.target.Version, slices.Clip(c.target.Hints)
	if c.target.Reason != "" {
		c.decide("version", "%s", c.target.Reason)
	}
	return next(ctx, c)
}
