package remote

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/gateway"
	"skillyard/internal/manifest"
)

func TestKeyFollowsTheEndpointAndItsCredentials(t *testing.T) {
	key := func(change func(*manifest.Endpoints, map[string]string)) string {
		endpoints := manifest.Endpoints{
			MCP: "https://example.com/mcp", Tool: "one", Headers: map[string]string{"A": "${A}", "B": "b"},
			OAuth: manifest.OAuth{TokenURL: "https://example.com/token", ClientID: "robot", ClientSecret: "${SECRET}"},
		}
		variables := map[string]string{"A": "a", "SECRET": "s"}
		change(&endpoints, variables)
		return Key(gateway.Attempt{
			Program:     &gateway.Program{Manifest: &manifest.Manifest{Endpoints: endpoints}},
			Environment: &gateway.Environment{Variables: variables},
		})
	}
	base := key(func(*manifest.Endpoints, map[string]string) {})
	require.Equal(t, base, key(func(e *manifest.Endpoints, v map[string]string) { e.Tool, v["UNUSED"] = "two", "u" }))
	require.NotEqual(t, base, key(func(e *manifest.Endpoints, _ map[string]string) { e.MCP += "2" }))
	require.NotEqual(t, base, key(func(e *manifest.Endpoints, _ map[string]string) { e.OAuth.Scopes = []string{"write"} }))
	require.NotEqual(t, base, key(func(_ *manifest.Endpoints, v map[string]string) { v["A"] = "other" }))
	require.NotEqual(t, base, key(func(_ *manifest.Endpoints, v map[string]string) { v["SECRET"] = "other" }))
}

func TestSameOrigin(t *testing.T) {
	endpoint := &url.URL{Scheme: "https", Host: "example.com"}
	for address, same := range map[string]bool{
		"https://EXAMPLE.com:443/other": true, "http://example.com": false, "http://example.com:443": false,
		"https://example.com:8443": false, "https://api.example.com": false,
	} {
		other, err := url.Parse(address)
		require.NoError(t, err)
		require.Equal(t, same, SameOrigin(endpoint, other), address)
	}
}
