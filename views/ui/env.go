// Package ui is the portal's design system: the components that every page is built from.
package ui

import (
	"context"
	"net/url"
)

// Env is what components need to know about the request that they are drawn for.
type Env struct {
	CSRFToken string
	// Currency is an ISO 4217 code.
	Currency string
	// Address is the page's own.
	Address url.URL
}

// CSRFField is the name of the form field that carries Env.CSRFToken.
const CSRFField = "_csrf"

// OnceField is the name of the form field that Once adds.
const OnceField = "_once"

type envKey struct{}

// WithEnv returns the context to render in.
func WithEnv(ctx context.Context, env Env) context.Context {
	return context.WithValue(ctx, envKey{}, env)
}

func envOf(ctx context.Context) Env {
	env, _ := ctx.Value(envKey{}).(Env)
	return env
}

// Currency is the code of the currency that amounts are shown in.
func Currency(ctx context.Context) string { return envOf(ctx).Currency }

// Tone colours a badge or notice. Good, Warn and Bad speak of health only, and always beside a word.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Link is an entry of a menu or a row of tabs.
type Link struct {
	Label   string
	URL     string
	Icon    string
	Current bool
	// Count, unless zero, is how many things wait there.
	Count int64
}
