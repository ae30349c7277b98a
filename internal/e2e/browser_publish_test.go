package e2e_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/servertest"
)

func TestBrowserPublishesAnHTTPSkillAndThenADraft(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	s.Member("maker", "maintainer")
	token, err := s.Running.App.Accounts.NewPasswordLink(t.Context(), authz.System(), "maintainer@maker.example")
	require.NoError(t, err)
	v := newVisitor(t, startBrowser(t), s.URL)
	v.open("/password/" + token)
	v.fill("Password", chosenPassword)
	v.follow("Save and sign in")

	upstream := servertest.Upstream(t, servertest.Echo)
	describe := func(version string) {
		v.open("/publish")
		v.follow("HTTP skill")
		v.fill("Name", "order_status")
		v.fill("Version", version)
		v.fill("Description", "Look up an order: yes, #1 too.")
		v.fill("URL", upstream)
		v.fill("Parameter 1", "order")
		v.fill("Meaning", "The order's number.")
	}
	describe("1.0.0")
	v.fill("Price per call in USD", "0.015")
	v.follow("Check")
	v.sees("Ready to publish", "85/100", "skill.yaml:3")
	s.Get("/skills/order_status").Want(http.StatusNotFound)
	v.follow("Publish")
	v.follow("Open skill")
	v.sees("Look up an order: yes, #1 too.", "$0.015", "The order's number.")
	v.follow("Try it")
	v.fill("order", "A-17")
	v.follow("Run")
	v.sees("Succeeded")
	require.Contains(t, v.text("#result"), "A-17")

	describe("1.1.0")
	v.follow("Add a parameter")
	v.fill("Parameter 3", "language")
	v.follow("Check")
	v.follow("Save as draft")
	v.follow("Try the draft")
	v.follow("Run")
	v.sees("This is a draft", "Succeeded")
	v.follow("Versions")
	v.sees("from 1.0.0 to draft", "input/language")
	v.follow("Releases")
	v.press("Publish")
	v.follow("Publish")
	v.sees("The draft is published as 1.1.0.")
}
