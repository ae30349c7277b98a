package e2e_test

import (
	"encoding/csv"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/stretchr/testify/require"

	"skillyard/internal/bundle"
	"skillyard/internal/servertest"
)

const chosenPassword = "a password for tests"

func TestBrowserGoesFromSetUpToTheExport(t *testing.T) {
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.AdminToken = "" })
	browser := startBrowser(t)

	admin := newVisitor(t, browser, s.URL)
	admin.open(regexp.MustCompile(`http\S+/setup/\w+`).FindString(s.Printed))
	admin.introduce("Test Admin", "admin@example.com")
	admin.fill("Organisation", "Test Organisation")
	admin.fill("Currency", "EUR")
	admin.follow("Finish set-up")
	admin.sees("First steps", "Test Organisation")

	maker := foundTeam(admin, browser, "Language", "language")
	maker.follow("Publish")
	maker.attach("Bundle", zipOf(t, "../../examples/manifest-repo"))
	maker.follow("Check")
	maker.follow("Publish")
	maker.sees("Published 1 version", "word_stats 1.0.0")

	buyer := foundTeam(admin, browser, "客户支持", "support")
	buyer.follow("Skills")
	buyer.fill("Describe what you need", "translate invoices")
	buyer.sees("No skill matches")
	buyer.open("/skills")
	buyer.check(buyer.page.Keyboard.Type(input.Slash), "pressing /")
	buyer.check(buyer.page.InsertText("most frequent words"), "typing")
	buyer.until(`location.search === "?q=most+frequent+words"`)
	buyer.until(`announcer.textContent.includes("1 skill")`)
	buyer.follow("word_stats")
	buyer.sees("€0.02", "The text to count.")
	buyer.follow("Subscribe")
	buyer.fill("Name of the key", "Ticket reader")
	buyer.follow("Create key")
	buyer.sees("Not enough budget", "/api/v1/skills/word_stats/invoke")
	agent := s.As(buyer.text("#secret"))
	text := servertest.Object{"text": "to be or not to be"}
	agent.Invoke("word_stats", text).WantError(http.StatusPaymentRequired, "BUDGET_EXCEEDED")

	finance := addFinance(admin, browser)
	finance.follow("Finance")
	finance.choose("Team", "客户支持")
	finance.fill("Amount in EUR", "25")
	finance.press("Grant")
	finance.follow("Grant")
	finance.sees("Granted €25.00")

	require.Equal(t, "6", agent.Invoke("word_stats", text).Want(http.StatusOK).At("data.words"))
	buyer.follow("Billing")
	buyer.sees("€24.98")
	buyer.follow("€0.02")
	buyer.sees("Ticket reader")
	buyer.follow("word_stats")
	buyer.sees("Call to word_stats", "Succeeded")

	rows, err := csv.NewReader(strings.NewReader(finance.download("Export CSV"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Subset(t, rows[1], []string{"support", "Ticket reader", "word_stats", "1.0.0", "language", "0.02", "EUR"})

	buyer.resize(390, 844)
	buyer.press("Menu")
	buyer.follow("Agents")
	buyer.until("document.documentElement.scrollWidth <= innerWidth")
	buyer.press("Revoke")
	buyer.follow("Revoke")
	agent.Invoke("word_stats", text).WantError(http.StatusUnauthorized, "UNAUTHENTICATED")
}

func (v *visitor) introduce(name, email string) {
	v.t.Helper()
	v.fill("Your name", name)
	v.fill("Email", email)
	v.fill("Password", chosenPassword)
}

// foundTeam makes a team, and returns the owner who joined it by invitation.
func foundTeam(admin *visitor, browser *rod.Browser, name, slug string) *visitor {
	admin.t.Helper()
	admin.follow("Teams")
	admin.fill("Name", name)
	admin.fill("Slug", slug)
	admin.follow("Create team")
	admin.choose("Role", "Owner")
	admin.follow("Create invitation link")

	owner := newVisitor(admin.t, browser, admin.origin)
	owner.open(admin.text("#secret"))
	owner.introduce("Owner of "+name, "owner@"+slug+".example")
	owner.follow("Join the team")
	owner.sees("You have joined " + name)
	return owner
}

// addFinance returns a new finance person, who chose a password and then signed in with it.
func addFinance(admin *visitor, browser *rod.Browser) *visitor {
	admin.t.Helper()
	admin.follow("People")
	admin.fill("Name", "Test Finance")
	admin.fill("Email", "finance@example.com")
	admin.choose("Organisation role", "Finance")
	admin.follow("Add person")

	finance := newVisitor(admin.t, browser, admin.origin)
	finance.open(admin.text("#secret"))
	finance.fill("Password", chosenPassword)
	finance.follow("Save and sign in")
	finance.press("Test Finance")
	finance.follow("Sign out")
	finance.fill("Email", "finance@example.com")
	finance.fill("Password", chosenPassword)
	finance.follow("Sign in")
	return finance
}

func zipOf(t *testing.T, folder string) string {
	t.Helper()
	files, err := bundle.ReadFolder(folder, bundle.LimitsFor(1<<20))
	require.NoError(t, err)
	archive, err := files.Zip()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "skill.zip")
	require.NoError(t, os.WriteFile(path, archive, 0o600))
	return path
}
