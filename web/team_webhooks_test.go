package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestAnOwnerAddsAWebhookAndChoosesMail(t *testing.T) {
	const list, hook = "/teams/maker/webhooks", "/teams/maker/webhooks/1"
	s := servertest.Start(t)
	s.Team("maker")
	owner := s.Member("maker", "owner")
	b := browserOf(t, s, "owner@maker.example")
	address := servertest.Upstream(t, func(http.ResponseWriter, *http.Request) {}) + "/hidden"

	require.Contains(t, b.post(list, "name", "Chat", "url", address, "format", "json").HTML, "Choose at least one topic.")
	require.Contains(t, b.post(list, "name", "Chat", "url", address, "format", "json", "topics", "alerts").HTML, "whsec_")
	b.post(hook, "name", "Desk", "url", "", "format", "slack", "topics", "billing", "paused", "true")
	b.post(hook + "/test")
	require.Regexp(t, "(?s)Paused.*testing the webhook Desk.*200 OK", b.get(hook).HTML)
	require.NotRegexp(t, "/hidden|whsec_", b.get(hook).HTML+b.get(list).HTML)
	b.post(hook + "/delete")
	require.Contains(t, b.get(list).HTML, "No webhooks yet")

	require.Contains(t, b.get("/account/mail").HTML, `value="alerts" checked`)
	b.post("/account/mail")
	require.Contains(t, owner.Get("/notifications/mail").Body, `"topics":[]`)
}
