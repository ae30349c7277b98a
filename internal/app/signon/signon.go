// Package signon is the use cases of single sign-on by OpenID Connect.
package signon

import (
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"
	"time"

	"skillyard/internal/app/core"
	"skillyard/internal/db"
	"skillyard/internal/fault"
	"skillyard/internal/identity"
	"skillyard/internal/openid"
	"skillyard/internal/vault"
)

const (
	cachedTokens = 20_000
	// rediscoverAfter bounds how long a signing key that the provider withdrew is still believed.
	rediscoverAfter = time.Hour
	retryAfter      = 30 * time.Second
)

// Config is what single sign-on needs besides the core.
type Config struct {
	// SecretKeys seal the client's secret, and FlowKeys, which every replica has, a sign-in that is under way.
	SecretKeys, FlowKeys *vault.Keyring
	Transport            http.RoundTripper
}

// Service holds the use cases.
type Service struct {
	*core.Core
	config   Config
	provider *db.Cache[struct{}, identity.Provider]
	holders  *db.Cache[[sha256.Size]byte, holder]

	mu   sync.Mutex
	last discovery
}

// discovery is the latest attempt to read the provider's description.
type discovery struct {
	revision string
	found    *openid.Provider
	err      error
	until    time.Time
}

// New returns the use cases.
func New(c *core.Core, config Config) *Service {
	return &Service{
		Core: c, config: config,
		provider: db.NewCache[struct{}, identity.Provider](c.DB, 1),
		holders:  db.NewCache[[sha256.Size]byte, holder](c.DB, cachedTokens),
	}
}

// Offer is what anyone may know of single sign-on. Issuer is empty unless it is set up.
type Offer struct {
	Name, Issuer string
	PasswordsOff bool
}

// Offer says how people can sign in.
func (s *Service) Offer(ctx context.Context) (Offer, error) {
	p, err := s.current(ctx)
	return Offer{Name: p.Name, Issuer: p.Issuer, PasswordsOff: p.PasswordsOff}, err
}

func (s *Service) current(ctx context.Context) (identity.Provider, error) {
	return s.provider.Get(struct{}{}, func() (identity.Provider, error) { return identity.GetProvider(s.DB.Read(ctx)) })
}

// reach returns the provider's description. While the provider is away, the last one serves.
func (s *Service) reach(ctx context.Context, p identity.Provider) (*openid.Provider, error) {
	if !p.Exists() {
		return nil, errNotSetUp()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last.revision != p.Revision {
		s.last = discovery{revision: p.Revision}
	}
	if !s.Clock.Now().Before(s.last.until) {
		// Others wait for this answer, so one caller's hanging up must not end it.
		found, err := openid.Discover(context.WithoutCancel(ctx), s.config.Transport, s.Clock.Now, p.Issuer)
		s.last.err, s.last.until = err, s.Clock.Now().Add(retryAfter)
		if err == nil {
			s.last.found, s.last.until = found, s.Clock.Now().Add(rediscoverAfter)
		} else {
			s.Log.WarnContext(ctx, "the single sign-on provider was not reached", "error", err)
		}
	}
	if s.last.found == nil {
		return nil, fault.New(fault.Unavailable, "%s cannot be reached just now. Try again in a minute.", p.Name).Because(s.last.err)
	}
	return s.last.found, nil
}

func clientOf(p identity.Provider) openid.Client {
	return openid.Client{ID: p.ClientID, Scopes: strings.Fields("openid email profile " + p.Scopes), GroupsClaim: p.GroupsClaim}
}

func errNotSetUp() error { return fault.New(fault.NotFound, "Single sign-on is not set up.") }
