package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/db/dbtest"
	st "skillyard/internal/servertest"
)

func TestReviewsFromFirstCallToDeletion(t *testing.T) {
	admin := st.Start(t)
	upstream := st.Upstream(t, st.Echo)
	agent := admin.Market(st.HTTPSpec("echo", upstream, "input_schema: {type: object, required: [a]}"), "", "1")
	admin.Publish("maker", st.HTTPSpec("another", upstream, ""), "").Want(http.StatusCreated)
	first, second := admin.Member("buyer", "member"), admin.Member("buyer", "owner")
	maker, curator := admin.Member("maker", "maintainer"), admin.Person("curator@example.com", "curator")
	review := func(by *st.Client, stars int, text string) *st.Reply {
		return by.Do(http.MethodPut, "/skills/echo/review", st.Object{"stars": stars, "text": text})
	}
	rated := func(mean string) {
		t.Helper()
		require.Equal(t, mean, agent.Get("/skills/echo").At("rating"))
		require.Equal(t, mean, agent.Get("/skills?q=echo").At("items.0.rating"))
		require.Equal(t, mean, agent.Get("/skills/echo/reviews").At("rating"))
	}
	updated := agent.Get("/skills/echo").At("updated_at")
	rated("null")

	// Neither a subscription nor a call that was turned away earns the right.
	agent.Invoke("echo", st.Object{}).Want(http.StatusBadRequest)
	maker.Invoke("echo", st.Object{"a": 1}).Want(http.StatusOK)
	for _, by := range []*st.Client{first, admin.Client} {
		review(by, 5, "").WantError(http.StatusForbidden, "FORBIDDEN")
	}
	agent.Invoke("echo", st.Object{"a": 1}).Want(http.StatusOK)
	_, err := dbtest.Connect(t, admin.Setup.DatabaseURL).Pool.Exec(t.Context(), "DELETE FROM calls")
	require.NoError(t, err)
	admin.Do(http.MethodPut, "/teams/buyer/members/maintainer@maker.example", st.Object{"role": "member"}).Want(http.StatusOK)
	for _, by := range []*st.Client{agent, maker, curator} {
		review(by, 5, "").WantError(http.StatusForbidden, "FORBIDDEN")
	}
	require.Equal(t, "/stars", review(first, 6, "").Want(http.StatusBadRequest).At("details.0.path"))
	require.Equal(t, "/text", review(first, 5, "a\x00").Want(http.StatusBadRequest).At("details.0.path"))
	first.Do(http.MethodPut, "/skills/echo/review", st.Object{"stars": 5, "version": "2.0.0"}).Want(http.StatusBadRequest)

	written := review(first, 2, "Slow.").Want(http.StatusOK)
	require.Equal(t, "1.0.0", written.At("version"))
	edited := review(first, 4, "很好").Want(http.StatusOK)
	require.Equal(t, written.At("id"), edited.At("id"))
	require.NotEmpty(t, edited.At("edited_at"))
	review(first, 4, "很好").Want(http.StatusOK)
	rude := "/skills/echo/reviews/" + review(second, 1, "Rude.").Want(http.StatusOK).At("id")
	rated("2.5")
	require.JSONEq(t, `{"1":1,"2":0,"3":0,"4":1,"5":0}`, agent.Get("/skills/echo/reviews").At("spread"))
	require.Equal(t, []string{"很好"}, agent.Get("/skills/echo/reviews?stars=4").Each("items", "text"))
	require.Equal(t, []string{"echo", "another"}, agent.Get("/skills?sort=rating").Each("items", "name"))
	require.Equal(t, updated, agent.Get("/skills/echo").At("updated_at"))
	require.Contains(t, maker.Get("/notifications").Body, "rated echo 1 out of 5")

	answer := st.Object{"answer": "Thank you."}
	maker.Do(http.MethodPut, "/skills/another/reviews/"+written.At("id")+"/answer", answer).Want(http.StatusNotFound)
	maker.Do(http.MethodPut, "/skills/echo/reviews/"+written.At("id")+"/answer", answer).Want(http.StatusOK)
	require.Contains(t, first.Get("/notifications").Body, "maker answered your review")

	curator.Post(rude+"/hide", st.Object{"reason": " "}).Want(http.StatusBadRequest)
	curator.Post(rude+"/hide", st.Object{"reason": "Off topic."}).Want(http.StatusOK)
	require.Contains(t, second.Get("/notifications").Body, "Off topic.")
	require.Equal(t, "true", review(second, 2, "Milder.").Want(http.StatusOK).At("hidden"))
	second.Do(http.MethodDelete, "/skills/echo/review", nil).Want(http.StatusConflict)
	maker.Do(http.MethodPut, rude+"/answer", answer).Want(http.StatusNotFound)
	rated("4")
	for reader, count := range map[*st.Client]int{agent: 1, maker: 1, first: 1, second: 2, curator: 2} {
		require.Len(t, reader.Get("/skills/echo/reviews").Each("items", "id"), count)
	}
	curator.Post(rude+"/unhide", nil).Want(http.StatusOK)
	maker.Post("/skills/echo/disable", nil).Want(http.StatusOK)
	rated("3")

	for _, by := range []*st.Client{first, second} {
		by.Do(http.MethodDelete, "/skills/echo/review", nil).Want(http.StatusNoContent)
	}
	first.Do(http.MethodDelete, "/skills/echo/review", nil).Want(http.StatusNotFound)
	rated("null")
	actions := map[string]int{}
	for _, action := range admin.Get("/audit").Each("items", "action") {
		actions[action]++
	}
	require.Subset(t, actions, map[string]int{"review.create": 2, "review.edit": 2, "review.answer": 1, "review.hide": 1, "review.unhide": 1, "review.delete": 2})
}
