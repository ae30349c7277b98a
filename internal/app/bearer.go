package app

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/openid"
)

// AuthenticateBearer returns the holder of a person's token, an agent's key, or an access token of the single sign-on provider.
func (a *App) AuthenticateBearer(ctx context.Context, secret string) (authz.Actor, error) {
	if openid.LooksLikeJWT(secret) {
		offer, err := a.SignOn.Offer(ctx)
		if err != nil {
			return authz.Actor{}, err
		}
		if offer.Issuer != "" {
			return a.SignOn.AuthenticateToken(ctx, secret)
		}
	}
	return a.Accounts.AuthenticateBearer(ctx, secret)
}
