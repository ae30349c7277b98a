package e2e_test

import (
	"net/http"
	"testing"

	st "skillyard/internal/servertest"
)

func TestBrowserFiltersTheCatalogueReviewsAndGetsAFeed(t *testing.T) {
	s := st.Start(t)
	agent := s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1")
	s.Publish("buyer", "---\nname: tidy\ndescription: Tidies a report.\n---\n\nBe brief.\n", "").Want(http.StatusCreated)
	agent.Invoke("echo", st.Object{}).Want(http.StatusOK)
	invitation := s.Post("/teams/buyer/invitations", st.Object{"role": "owner"}).Want(http.StatusCreated)

	v := newVisitor(t, startBrowser(t), s.URL)
	v.open(invitation.At("url"))
	v.introduce("Test Buyer", "buyer@example.com")
	v.follow("Join the team")

	v.open("/skills/echo/reviews")
	v.press("Post review")
	v.until(`document.querySelector("[name=stars]:invalid") !== null`)
	_, err := v.field("4 stars").Eval("() => this.click()")
	v.check(err, "choosing stars")
	v.fill("What should others know?", "<b>Quick</b>")
	v.follow("Post review")
	v.sees("Your review is saved.", "4.0", "<b>Quick</b>")

	v.open("/skills")
	v.until(`[...document.querySelectorAll("input[type=search]")].filter(e => e.checkVisibility()).length === 1`)
	v.resize(390, 800)
	v.press("Filters")
	v.follow("Paid")
	v.sees("1 skill", "4.0", "1 subscriber")
	v.fill("Describe what you need", "report")
	v.sees("No skill matches with these filters")
	v.until(`location.search === "?q=report&price=paid"`)
	v.follow("Remove the filter Price: Paid")
	v.sees("Tidies a report.")

	v.open("/teams/buyer/feed?skill=tidy")
	v.fill("Name", "Laptop")
	v.follow("Create address")
	v.sees("npx skills add " + v.text("#secret") + " --skill tidy")
}
