package openid

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"skillyard/internal/servertest/openidtest"
)

func claimsOf(t *testing.T, text string) (c claims) {
	require.NoError(t, json.Unmarshal([]byte(text), &c))
	return c
}

func TestARealIDTokenIsNoAccessTokenAndNeedsItsNonce(t *testing.T) {
	const back = "http://localhost/back"
	server := openidtest.Start(t, back)
	server.Put(openidtest.Person{Subject: "one", Email: "one@example.com"})
	p, err := Discover(t.Context(), http.DefaultTransport, time.Now, server.Issuer)
	require.NoError(t, err)
	client := Client{ID: openidtest.ClientID, Secret: openidtest.Secret, Scopes: []string{"openid", "email"}}
	browser := &http.Client{CheckRedirect: func(r *http.Request, _ []*http.Request) error {
		if r.URL.Path == "/back" {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	code := func(flow Flow) string {
		login, err := browser.Get(p.SignInURL(client, flow))
		require.NoError(t, err)
		require.NoError(t, login.Body.Close())
		done, err := browser.PostForm(server.Issuer+"/login/username", url.Values{
			"id": {login.Request.URL.Query().Get("authRequestID")}, "username": {"one"}, "password": {openidtest.Secret},
		})
		require.NoError(t, err)
		require.NoError(t, done.Body.Close())
		location, err := done.Location()
		require.NoError(t, err)
		return location.Query().Get("code")
	}

	flow := NewFlow(back)
	other := flow
	other.Nonce = "another"
	_, err = p.Redeem(t.Context(), client, flow, code(other))
	require.ErrorContains(t, err, "not for this sign-in")

	tokens, err := p.oauth(client, flow).Exchange(t.Context(), code(flow), oauth2.VerifierOption(flow.Verifier))
	require.NoError(t, err)
	_, err = p.CheckAccessToken(t.Context(), tokens.Extra("id_token").(string), []string{client.ID})
	require.ErrorContains(t, err, "ID token")
}

func TestKindsOfToken(t *testing.T) {
	for _, c := range []struct {
		header, claims string
		access         bool
	}{
		{"at+jwt", `{"azp": "api"}`, true},
		{"application/at+JWT", `{}`, true},
		{"JWT", `{"typ": "Bearer", "nonce": "n"}`, true},
		{"", `{"azp": "robot"}`, true},
		{"JWT", `{"typ": "ID"}`, false},
		{"JWT", `{"token_use": "id"}`, false},
		{"JWT", `{"nonce": "n"}`, false},
		{"JWT", `{"at_hash": "h"}`, false},
		{"JWT", `{"azp": "api"}`, false},
		{"logout+jwt", `{}`, false},
	} {
		require.Equal(t, c.access, isAccessToken(c.header, claimsOf(t, c.claims), []string{"api"}), "%+v", c)
	}
}

func TestGroupsAndMailAsProvidersSendThem(t *testing.T) {
	for claim, token := range map[string]string{
		"groups":                     `{"groups": "7"}`,
		"ids":                        `{"ids": [7]}`,
		"realm_access.roles":         `{"realm_access": {"roles": ["7"]}}`,
		"https://example.com/groups": `{"https://example.com/groups": ["7"]}`,
	} {
		person, err := personOf(claimsOf(t, token), nil, claim)
		require.NoError(t, err)
		require.Equal(t, []string{"7"}, person.Groups)
	}
	for _, token := range []string{`{"_claim_names": {"groups": "src1"}}`, `{"groups": {"a": 1}}`, `{"groups": [{}]}`} {
		_, err := personOf(claimsOf(t, token), nil, "groups")
		require.Contains(t, Reason(err), `the claim "groups"`)
	}
	for _, c := range []struct {
		token, info string
		verified    bool
	}{
		{`{"email": "a@example.com", "email_verified": "true"}`, `{}`, true},
		{`{"email": "a@example.com", "email_verified": "false"}`, `{}`, false},
		{`{"email": "a@example.com"}`, `{"email_verified": true}`, false},
		{`{"email": "b@example.com"}`, `{"email": "a@example.com", "email_verified": true}`, true},
	} {
		person, err := personOf(claimsOf(t, c.token), claimsOf(t, c.info), "groups")
		require.NoError(t, err)
		require.Equal(t, Person{Email: "a@example.com", EmailVerified: c.verified}, person)
	}
}

func TestOnlyThisMachineIsReachedWithoutTLS(t *testing.T) {
	for address, allowed := range map[string]bool{
		"https://login.example.com/realm": true, "http://localhost:8080": true, "http://[::1]": true,
		"http://login.example.com": false, "http://localhost.example.com": false, "https://user:word@login.example.com": false, "": false,
	} {
		require.Equal(t, allowed, checkAddress("it", address) == nil, address)
	}
}
