package gateway

import "context"

func (g *Gateway) chooseVersion(ctx context.Context, c *call, next handler) (err error) {
	if c.target, err = c.access.Choose(c.Version); err != nil {
		return c.reject(err)
	}
	c.parties.VersionID, c.result.Version, c.result.Hints = c.target.VersionID, c.target.Version, c.target.Hints
	return next(ctx, c)
}
