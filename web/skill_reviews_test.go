package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestAReviewIsAnsweredHiddenAndDeletedByItsForms(t *testing.T) {
	s := st.Start(t)
	s.Market(st.HTTPSpec("echo", st.Upstream(t, st.Echo), ""), "", "1").Invoke("echo", st.Object{}).Want(http.StatusOK)
	s.Member("buyer", "member")
	author, admin := browserOf(t, s, "member@buyer.example"), adminBrowser(t, s)
	const tab = "/skills/echo/reviews"

	refused := author.post(tab, "text", "Kept words")
	require.Equal(t, http.StatusBadRequest, refused.StatusCode)
	require.Contains(t, refused.HTML, "Kept words")
	require.Contains(t, refused.HTML, "Give from 1 to 5 stars.")
	author.post(tab, "stars", "2", "text", "Slow.")
	require.NotContains(t, admin.get(tab+"?stars=5").HTML, "Slow.")

	review := admin.get(tab).find(`action="([^"]*)/answer"`)[0]
	admin.post(review+"/answer", "answer", "Faster soon.")
	require.Contains(t, author.get(tab).HTML, "Faster soon.")
	require.Contains(t, admin.post(review+"/hide", "reason", "").HTML, "The reason is missing.")
	admin.post(review+"/hide", "reason", "Off topic.")
	require.Contains(t, author.get(tab).HTML, "Off topic.")
	admin.post(review + "/unhide")
	author.post(tab + "/delete")
	require.NotContains(t, admin.get(tab).HTML, "Slow.")
}

func TestASkillOfInstructionsShowsHowToInstallIt(t *testing.T) {
	s := st.Start(t)
	s.Team("maker")
	s.Publish("maker", "---\nname: Tidy_Up\ndescription: Tidies a report.\n---\n\nBe brief.\n", "").Want(http.StatusCreated)
	s.Member("maker", "member")
	page := browserOf(t, s, "member@maker.example").get("/skills/Tidy_Up")
	require.Contains(t, page.HTML, "--skill tidy-up")
	require.Contains(t, page.HTML, `href="/teams/maker/feed?skill=Tidy_Up"`)
}
