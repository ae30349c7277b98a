package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/catalog"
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
