package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/internal/servertest"
)

func adminBrowser(t *testing.T, s *servertest.Server) *browser {
	_, _, err := s.Running.App.Accounts.CreatePerson(t.Context(), authz.System(), "lists@example.com", "Test Admin", authz.Admin)
	require.NoError(t, err)
	return browserOf(t, s, "lists@example.com")
}

func TestColumnHeadsOrderEveryPageOfAList(t *testing.T) {
	s := servertest.Start(t)
	names := []string{"apple", "Émile"}
	for i := range paging.DefaultLimit {
		names = append(names, fmt.Sprint("Team ", i))
	}
	names = append(names, "阿里", "李四", "张三")
	for i, name := range names {
		_, err := s.Running.App.Teams.Create(t.Context(), authz.System(), fmt.Sprint("t", 999-i), name)
		require.NoError(t, err)
	}
	b := adminBrowser(t, s)
	const name, next = `</span> ?([^<]+)</a></td>`, `rel="next" href="([^"]*)"`

	first := b.get("/admin/teams")
	require.Equal(t, names, append(first.find(name), b.get(first.find(next)[0]).find(name)...))

	reversed := b.get(first.find(`aria-sort="ascending"><a [^>]*href="([^"]*)"`)[0])
	require.Contains(t, reversed.HTML, `aria-sort="descending"`)
	require.Equal(t, []string{"张三", "李四"}, reversed.find(name)[:2])
	require.Equal(t, []string{"Team 2", "Team 1", "Team 0", "Émile", "apple"}, b.get(reversed.find(next)[0]).find(name))

	require.Equal(t, http.StatusBadRequest, b.get("/admin/teams?order=slug%3B").StatusCode)
}

func TestAShowOnceFormMakesOneThing(t *testing.T) {
	b := adminBrowser(t, servertest.Start(t))
	b.header.Set("Referer", b.origin+"/account")
	form := b.get("/account")
	send := func(name string) page {
		return b.send(http.MethodPost, "/account", url.Values{
			"_csrf": form.find(`name="_csrf" value="([^"]*)"`)[:1], "_once": form.find(`name="_once" value="([^"]*)"`), "name": {name},
		})
	}
	require.Equal(t, http.StatusBadRequest, send("").StatusCode)
	require.Contains(t, send("Laptop").HTML, "Your new token", "a refusal does not spend the form")

	again := send("Laptop")
	require.Contains(t, again.HTML, "sent already")
	require.NotContains(t, again.HTML, "Your new token")
	require.Len(t, again.find(`action="(/account/tokens/\d+/revoke)"`), 1)
}
