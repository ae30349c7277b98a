package web_test

import (
	"fmt"
	"html"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
	"skillyard/internal/paging"
	"skillyard/internal/servertest"
)

func TestAFeedPageHidesWhatItsReaderMayNotSee(t *testing.T) {
	s := servertest.Start(t)
	s.Team("maker")
	require.NoError(t, s.Running.App.Publishing.SaveSettings(t.Context(), authz.System(), catalog.Settings{RequireReview: true}))
	s.Member("maker", "owner").Publish("maker", "---\nname: quiet-notes\ndescription: Writes notes.\n---\nWrite notes.\n", "").Want(http.StatusCreated)
	s.Person("finance@example.com", authz.Finance)

	require.Contains(t, browserOf(t, s, "owner@maker.example").get("/teams/maker/feed").HTML, "quiet-notes")
	page := browserOf(t, s, "finance@example.com").get("/teams/maker/feed")
	require.Equal(t, http.StatusOK, page.StatusCode)
	require.NotContains(t, page.HTML, "quiet-notes")
}

func TestAFeedsPackagesArePaged(t *testing.T) {
	s, maker, _ := makerAndBuyer(t, "")
	for i := range paging.DefaultLimit + 2 {
		s.Publish("maker", fmt.Sprintf("---\nname: notes-%02d\ndescription: Writes notes.\n---\nWrite notes.\n", i), "").Want(http.StatusCreated)
	}
	s.Post("/skills/notes-07/disable", nil).Want(http.StatusOK)
	const listed = `href="/skills/([^"?]+)"`

	first := maker.get("/teams/maker/feed?skill=notes-51")
	require.Len(t, first.find(listed), paging.DefaultLimit)
	require.NotContains(t, first.HTML, "is not in this feed")
	require.Equal(t, []string{"notes-51"}, maker.get(html.UnescapeString(first.find(`rel="next" href="([^"]+)"`)[0])).find(listed))
	require.Contains(t, maker.get("/teams/maker/feed?skill=notes-07").HTML, "is not in this feed")
}
