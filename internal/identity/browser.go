package identity

import (
	"context"
	"strings"

	"github.com/mileusna/useragent"

	"skillyard/internal/text"
)

const (
	maxUserAgent = 500
	maxBrowser   = 80
)

type visitorKey struct{}

type visitor struct{ userAgent, address string }

// WithVisitor makes a session that is issued under ctx remember where it began, whichever way its person signed in.
func WithVisitor(ctx context.Context, userAgent, address string) context.Context {
	return context.WithValue(ctx, visitorKey{}, visitor{userAgent, address})
}

func visitorOf(ctx context.Context) (browser, address string) {
	v, _ := ctx.Value(visitorKey{}).(visitor)
	return browserOf(v.userAgent), v.address
}

// browserOf gives words such as "Firefox on Linux", or "" if the header names no browser.
func browserOf(header string) string {
	agent := useragent.Parse(text.Clip(strings.ToValidUTF8(header, ""), maxUserAgent))
	if agent.Name != "" && agent.OS != "" {
		agent.Name += " on " + agent.OS
	}
	return strings.ToValidUTF8(text.Clip(agent.Name, maxBrowser), "")
}
