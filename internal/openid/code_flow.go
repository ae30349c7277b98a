package openid

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Client is this server as the provider knows it. Secret is empty for a public client.
type Client struct {
	ID, Secret  string
	Scopes      []string
	GroupsClaim string
}

// Flow is what one sign-in must remember while the browser is at the provider.
type Flow struct {
	State, Nonce, Verifier, RedirectURI string
}

// NewFlow makes the secrets of one sign-in.
func NewFlow(redirectURI string) Flow {
	return Flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), RedirectURI: redirectURI}
}

func (p *Provider) oauth(client Client, flow Flow) *oauth2.Config {
	return &oauth2.Config{ClientID: client.ID, ClientSecret: client.Secret, Scopes: client.Scopes, Endpoint: p.found.Endpoint(), RedirectURL: flow.RedirectURI}
}

// SignInURL is where to send the browser.
func (p *Provider) SignInURL(client Client, flow Flow) string {
	return p.oauth(client, flow).AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier))
}

// Redeem trades the code that the browser brought back for the person who signed in.
func (p *Provider) Redeem(ctx context.Context, client Client, flow Flow, code string) (Person, error) {
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := p.oauth(client, flow).Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return Person{}, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := p.found.Verifier(&oidc.Config{ClientID: client.ID, Now: p.now}).Verify(ctx, raw)
	if err != nil {
		return Person{}, err
	}
	var said, more claims
	if err := token.Claims(&said); err != nil {
		return Person{}, err
	}
	if party := said.text("azp"); token.Nonce != flow.Nonce || token.Subject == "" || party != "" && party != client.ID {
		return Person{}, errors.New("the ID token is not for this sign-in")
	}
	// A provider may keep these out of the ID token.
	if lacking := !said.hasMail() || said.at(client.GroupsClaim) == nil; lacking && p.found.UserInfoEndpoint() != "" {
		info, err := p.found.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return Person{}, fmt.Errorf("reading userinfo: %w", err)
		}
		if info.Subject != token.Subject {
			return Person{}, errors.New("userinfo is about someone else")
		}
		if err := info.Claims(&more); err != nil {
			return Person{}, err
		}
	}
	return personOf(said, more, client.GroupsClaim)
}
