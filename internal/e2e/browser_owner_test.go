package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestBrowserFindsWhatIsFailingAndRollsItBack(t *testing.T) {
	demo := servertest.Start(t, func(setup *servertest.Setup) { setup.Demo, setup.AdminToken = true, "" })
	owner := newVisitor(t, startBrowser(t), demo.URL)
	owner.open("/sign-in")
	owner.follow("Demo Owner")

	t.Log("the first screen names what is failing, since when and after which release")
	require.Regexp(t, `(?s)retrieve_knowledge is (failing|degraded).*Since \w+ \d+, \d\d:\d\d.* after the release of 1\.1\.1.*SKILL_FAILED`, owner.text(".incident"))
	owner.until(`document.querySelector(".incident").getBoundingClientRect().bottom < innerHeight`)
	owner.until(`Math.abs((Date.now() - new Date(document.querySelector(".incident time").dateTime)) / 60000 - 170) < 15`)

	t.Log("two clicks reach a failing call's trace")
	owner.follow("See its health")
	require.Contains(t, owner.text(`[aria-label="Errors by input"] tbody tr`), "Why hasn’t my refund arrived?")
	require.Equal(t, "1.1.1 released", owner.page.MustElement(".moment-label").MustProperty("textContent").Str())
	owner.follow("Open a failed call")
	owner.sees("Call to retrieve_knowledge", "1.1.1", "UnicodeEncodeError")

	t.Log("the ranking has it first, and one click rolls it back")
	owner.follow("Health")
	require.Equal(t, "retrieve_knowledge", owner.text(".standing a"))
	owner.follow("Roll back 1.1.1")
	owner.sees("Rolled back.")
	owner.open("/skills/retrieve_knowledge/health")
	owner.sees("retrieve_knowledge 1.1.1 was rolled back", "1.1.1 withdrawn")
	require.Regexp(t, `1\.1\.0\s+takes 100% now`, owner.text(`[aria-label="Versions compared"]`))
	require.NotContains(t, owner.text(".incident"), "Roll back")
}
