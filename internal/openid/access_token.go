package openid

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
)

// Access is what a good access token says.
type Access struct {
	Subject, ClientID string
	Expiry            time.Time
}

// LooksLikeJWT tells a provider's token from one of our own secrets.
func LooksLikeJWT(token string) bool {
	return strings.HasPrefix(token, "ey") && strings.Count(token, ".") == 2
}

// CheckAccessToken accepts a JWT that the provider signed for one of the audiences. Its errors are safe to show to a stranger.
func (p *Provider) CheckAccessToken(ctx context.Context, raw string, audiences []string) (Access, error) {
	token, err := p.accessTokens.Verify(ctx, raw)
	if _, expired := errors.AsType[*oidc.TokenExpiredError](err); expired {
		return Access{}, errors.New("it has expired")
	}
	var said claims
	if err != nil || token.Claims(&said) != nil {
		return Access{}, errors.New("it could not be verified as the provider's, or is not valid yet")
	}
	if !isAccessToken(headerType(raw), said, token.Audience) {
		return Access{}, errors.New("it is an ID token or of another kind, and not an access token")
	}
	if !slices.ContainsFunc(token.Audience, func(audience string) bool { return slices.Contains(audiences, audience) }) {
		return Access{}, fmt.Errorf("its audience is not %s", audiences[0])
	}
	client := cmp.Or(said.text("client_id"), said.text("azp"), said.text("cid"), said.text("appid"))
	return Access{Subject: token.Subject, ClientID: client, Expiry: token.Expiry}, nil
}

func headerType(raw string) string {
	encoded, _, _ := strings.Cut(raw, ".")
	var header claims
	// The verifier has read this header already.
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded)
	_ = json.Unmarshal(decoded, &header)
	return header.text("typ")
}

// isAccessToken believes a token that names its kind. Many do not, and are told by what only other kinds have.
func isAccessToken(header string, said claims, audience []string) bool {
	if header = strings.TrimPrefix(strings.ToLower(header), "application/"); header != "" && header != "jwt" {
		return header == "at+jwt"
	}
	if kind := strings.ToLower(cmp.Or(said.text("typ"), said.text("token_use"))); kind != "" {
		return kind == "bearer" || kind == "access"
	}
	if slices.ContainsFunc([]string{"nonce", "at_hash", "c_hash", "events"}, func(name string) bool { return said[name] != nil }) {
		return false
	}
	// An ID token is addressed to the client that asked for it.
	return !slices.Contains(audience, said.text("azp"))
}
