// Package openidtest runs a real OpenID provider for tests: ZITADEL's certified library, with its own
// in-memory storage and sign-in page. Only the directory of people and clients is ours.
package openidtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
	"golang.org/x/oauth2/clientcredentials"
)

// What the provider knows of the server under test. Secret is every client's secret and every person's password.
const (
	ClientID = "skillyard"
	Secret   = "a-secret-for-tests-only"
)

// Person is someone in the directory. Subject is also the name with which they sign in.
type Person struct {
	Subject, Email string
	Unverified     bool
	Groups         []string
}

// Provider is a running provider. Its issuer is at localhost, so to a browser it is another site than 127.0.0.1.
type Provider struct {
	Issuer string
	// Stop takes it off the network.
	Stop func()

	t               testing.TB
	people          sync.Map
	defaultResource atomic.Value
}

// Start runs a provider, whose client may return to the redirect URIs, until the test ends.
func Start(t testing.TB, redirectURIs ...string) *Provider {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	p := &Provider{t: t, Stop: server.Close, Issuer: "http://" + strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)}
	clients := map[string]*storage.Client{ClientID: storage.WebClient(ClientID, Secret, redirectURIs...)}
	store := directory{storage.NewStorageWithClients(users{p}, clients), p}
	config := &op.Config{CodeMethodS256: true, AuthMethodPost: true}
	_, _ = rand.Read(config.CryptoKey[:])
	provider, err := op.NewProvider(config, store, op.StaticIssuer(p.Issuer), op.WithAllowInsecure(), op.WithCustomAuthEndpoint(op.NewEndpoint("auth")))
	require.NoError(t, err)

	mux := http.NewServeMux()
	mux.Handle("/", provider)
	mux.Handle("/login/", exampleop.SetupServer(p.Issuer, store, nil, false))
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The library does not pass RFC 8707's resource on to its storage.
		mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), resourceKey{}, r.PostFormValue("resource"))))
	})
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// Put adds or replaces a person.
func (p *Provider) Put(person Person) { p.people.Store(person.Subject, person) }

// SetDefaultResource sets the audience of tokens for which a client names none.
func (p *Provider) SetDefaultResource(resource string) { p.defaultResource.Store(resource) }

// AccessToken gets a client, which may have any id, a token for a resource by the client credentials grant.
func (p *Provider) AccessToken(clientID, resource string) string {
	p.t.Helper()
	config := clientcredentials.Config{ClientID: clientID, ClientSecret: Secret, TokenURL: p.Issuer + "/oauth/token", EndpointParams: url.Values{"resource": {resource}}}
	token, err := config.Token(p.t.Context())
	require.NoError(p.t, err)
	return token.AccessToken
}

func (p *Provider) person(subject string) (Person, bool) {
	found, _ := p.people.Load(subject)
	person, ok := found.(Person)
	return person, ok
}

type users struct{ p *Provider }

func (u users) ExampleClientID() string { return "" }

func (u users) GetUserByUsername(name string) *storage.User { return u.GetUserByID(name) }

func (u users) GetUserByID(id string) *storage.User {
	person, ok := u.p.person(id)
	if !ok {
		return nil
	}
	return &storage.User{ID: id, Username: id, Password: Secret, FirstName: "Test", LastName: id, Email: person.Email, EmailVerified: !person.Unverified}
}

type resourceKey struct{}

// directory adds groups and machine clients to the library's storage, and insists on PKCE.
type directory struct {
	*storage.Storage
	p *Provider
}

func (d directory) CreateAuthRequest(ctx context.Context, request *oidc.AuthRequest, userID string) (op.AuthRequest, error) {
	if request.CodeChallengeMethod != oidc.CodeChallengeMethodS256 {
		return nil, oidc.ErrInvalidRequest().WithDescription("PKCE is required")
	}
	return d.Storage.CreateAuthRequest(ctx, request, userID)
}

func (d directory) SetUserinfoFromToken(ctx context.Context, info *oidc.UserInfo, tokenID, subject, origin string) error {
	if person, _ := d.p.person(subject); person.Groups != nil {
		info.AppendClaims("groups", person.Groups)
	}
	return d.Storage.SetUserinfoFromToken(ctx, info, tokenID, subject, origin)
}

func (d directory) ClientCredentials(_ context.Context, id, secret string) (op.Client, error) {
	if secret != Secret {
		return nil, errors.New("wrong secret")
	}
	return machine{storage.DeviceClient(id, secret)}, nil
}

func (d directory) ClientCredentialsTokenRequest(ctx context.Context, id string, scopes []string) (op.TokenRequest, error) {
	resource, _ := ctx.Value(resourceKey{}).(string)
	if resource == "" {
		resource, _ = d.p.defaultResource.Load().(string)
	}
	return &oidc.JWTTokenRequest{Subject: "service-" + id, Audience: []string{resource}, Scopes: scopes}, nil
}

type machine struct{ *storage.Client }

func (machine) GrantTypes() []oidc.GrantType {
	return []oidc.GrantType{oidc.GrantTypeClientCredentials}
}

func (machine) AccessTokenType() op.AccessTokenType { return op.AccessTokenTypeJWT }
