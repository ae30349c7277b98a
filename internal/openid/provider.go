// Package openid talks to an OpenID provider: discovery, the code flow, and the checking of access tokens.
package openid

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"
)

const (
	timeout        = 10 * time.Second
	maxAnswerBytes = 1 << 20
	keyFetchBurst  = 5
)

// Provider is what an issuer says of itself, with its signing keys. It is safe for concurrent use.
type Provider struct {
	found        *oidc.Provider
	client       *http.Client
	now          func() time.Time
	accessTokens *oidc.IDTokenVerifier
}

// Discover reads an issuer's description, and refuses one that is of no use or not safe to use.
func Discover(ctx context.Context, transport http.RoundTripper, now func() time.Time, issuer string) (*Provider, error) {
	if err := checkAddress("it", issuer); err != nil {
		return nil, err
	}
	client := &http.Client{Transport: bounded{RoundTripper: transport}, Timeout: timeout}
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, client), issuer)
	if other, ok := errors.AsType[*oidc.IssuerMismatchError](err); ok {
		return nil, fmt.Errorf("the provider calls itself %s, and the two must match exactly", other.Discovered)
	}
	if err != nil {
		return nil, fmt.Errorf("its /.well-known/openid-configuration could not be read: %w", err)
	}
	var about struct {
		Keys string   `json:"jwks_uri"`
		PKCE []string `json:"code_challenge_methods_supported"`
	}
	if err := found.Claims(&about); err != nil {
		return nil, err
	}
	if len(about.PKCE) > 0 && !slices.Contains(about.PKCE, "S256") {
		return nil, errors.New("it does not offer PKCE with S256")
	}
	for _, endpoint := range [][2]string{
		{"its authorization_endpoint", found.Endpoint().AuthURL}, {"its token_endpoint", found.Endpoint().TokenURL}, {"its jwks_uri", about.Keys},
	} {
		if err := checkAddress(endpoint[0], endpoint[1]); err != nil {
			return nil, err
		}
	}
	// Each badly signed token makes the library fetch the keys again, and anyone can send one.
	sparing := &http.Client{Transport: bounded{transport, rate.NewLimiter(1, keyFetchBurst)}, Timeout: timeout}
	verifier := found.VerifierContext(oidc.ClientContext(context.Background(), sparing), &oidc.Config{SkipClientIDCheck: true, Now: now})
	return &Provider{found: found, client: client, now: now, accessTokens: verifier}, nil
}

func checkAddress(what, address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		return fmt.Errorf("%s is not an address such as https://login.example.com", what)
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	if local := ip.IsLoopback() || u.Hostname() == "localhost"; u.Scheme != "https" && (u.Scheme != "http" || !local) {
		return fmt.Errorf("%s must start with https://", what)
	}
	return nil
}

// bounded keeps requests on TLS, redirects included, and limits the size of answers and, with a pace, their number.
type bounded struct {
	http.RoundTripper
	pace *rate.Limiter
}

func (b bounded) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := checkAddress("the address", r.URL.String()); err != nil {
		return nil, err
	}
	if b.pace != nil && !b.pace.Allow() {
		return nil, errors.New("asked too often")
	}
	response, err := b.RoundTripper.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}
