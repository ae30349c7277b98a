package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"skillyard/internal/egress"
	"skillyard/internal/fault"
	"skillyard/internal/gateway"
	"skillyard/internal/lru"
	"skillyard/internal/manifest"
)

const (
	tokenTimeout = 15 * time.Second
	maxTokens    = 4096
)

// Only RFC 6749's own codes are repeated: any other text of a token endpoint's may quote the secret.
var oauthCodes = []string{"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope"}

// Authorizer gives attempts their credentials, and keeps OAuth tokens until they expire.
// It is safe for concurrent use.
type Authorizer struct {
	http     *http.Client
	tokens   *lru.Cache[client, *oauth2.Token]
	fetching singleflight.Group
}

// NewAuthorizer returns an authorizer that asks for tokens only where guard allows.
func NewAuthorizer(guard *egress.Guard) *Authorizer {
	guarded := guard.Client()
	// A redirect would carry the client's secret to an address that the manifest does not name.
	guarded.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Authorizer{http: guarded, tokens: lru.New[client, *oauth2.Token](maxTokens)}
}

// Close ends the connections that are not in use.
func (a *Authorizer) Close() { a.http.CloseIdleConnections() }

// client is everything that decides which token is given.
type client struct{ tokenURL, id, secret, scopes string }

func clientOf(o manifest.OAuth, environment *gateway.Environment) (c client, err error) {
	c = client{tokenURL: o.TokenURL, scopes: strings.Join(o.Scopes, " ")}
	if c.id, err = expandLine(o.ClientID, environment, "the OAuth client id"); err != nil {
		return c, err
	}
	c.secret, err = expandLine(o.ClientSecret, environment, "the OAuth client secret")
	return c, err
}

// lease is a token in use by one attempt. The zero value is no token.
type lease struct {
	*oauth2.Token
	from   *Authorizer
	client client
	kept   bool
}

func (a *Authorizer) lease(ctx context.Context, c client) (lease, error) {
	if token, _ := a.tokens.Get(c); token.Valid() {
		return lease{token, a, c, true}, nil
	}
	select {
	case fetched := <-a.fetching.DoChan(fmt.Sprintf("%q", c), func() (any, error) { return a.fetch(c) }):
		token, _ := fetched.Val.(*oauth2.Token)
		return lease{token, a, c, false}, fetched.Err
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return lease{}, fault.New(fault.Timeout, "The skill's OAuth token endpoint did not answer in time.")
		}
		return lease{}, fault.New(fault.Unavailable, "The call was stopped before the skill's OAuth token endpoint answered.")
	}
}

// fetch serves every attempt that is waiting, so it ends with none of their deadlines.
func (a *Authorizer) fetch(c client) (*oauth2.Token, error) {
	if token, _ := a.tokens.Get(c); token.Valid() {
		return token, nil
	}
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), oauth2.HTTPClient, a.http), tokenTimeout)
	defer cancel()
	config := clientcredentials.Config{TokenURL: c.tokenURL, ClientID: c.id, ClientSecret: c.secret, Scopes: strings.Fields(c.scopes)}
	token, err := config.Token(ctx)
	if err != nil {
		return nil, noToken(err)
	}
	if strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, fault.New(fault.SkillFailed, "The skill's OAuth token endpoint gave a token that cannot be sent in a header.")
	}
	token = &oauth2.Token{AccessToken: token.AccessToken, Expiry: token.Expiry}
	a.tokens.Set(c, token)
	return token, nil
}

// drop leaves alone a newer token that another attempt has fetched meanwhile.
func (l lease) drop() (wasKept bool) {
	if l.Token == nil {
		return false
	}
	l.from.tokens.RemoveIf(l.client, func(current *oauth2.Token) bool { return current == l.Token })
	return l.kept
}

// noToken leaves err's text behind, since it quotes the answer.
func noToken(err error) *fault.Error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refused.Response.StatusCode
		answer := strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
		if slices.Contains(oauthCodes, refused.ErrorCode) {
			answer += " (" + refused.ErrorCode + ")"
		}
		return fault.New(fault.SkillFailed, "The skill's OAuth token endpoint answered %s. Its team should check the token URL, client id, secret and scopes.", answer)
	}
	if _, ok := errors.AsType[*url.Error](err); !ok {
		return fault.New(fault.SkillFailed, "The skill's OAuth token endpoint answered without an access token.")
	}
	failed := fault.New(fault.SkillFailed, "The skill's OAuth token endpoint could not be reached: %s.", WhyUnreachable(err))
	if blocked, ok := errors.AsType[*egress.BlockedError](err); ok {
		failed.Cause = blocked
	}
	return failed
}
