package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/servertest"
)

func TestHomeAndInboxTellATeamWhatIsComing(t *testing.T) {
	s, agent := market(t, "")
	owner := s.Member("buyer", "owner")
	maker := s.Member("maker", "owner")
	s.Member("buyer", "member")
	b, member := browserOf(t, s, "owner@buyer.example"), browserOf(t, s, "member@buyer.example")
	endpoint := "endpoints: {http: '" + servertest.Upstream(t, servertest.Echo) + "'}\n"
	deprecate := func(version string) {
		maker.Do(http.MethodPut, "/skills/echo/versions/"+version+"/status", object{"status": "deprecated", "date": time.Now().AddDate(0, 2, 0).Format(time.DateOnly)}).Want(http.StatusOK)
	}

	s.Publish("maker", strings.Replace(servertest.Spec("echo", "1.1.0", endpoint), "base_cost_cents: ", "base_cost_cents: 1", 1), "").Want(http.StatusCreated)
	agent.Invoke("echo", object{}).Want(http.StatusOK)
	deprecate("1.0.0")
	require.Contains(t, member.get("/").HTML, "called it in the last week")
	maker.Post("/skills/echo/versions/1.1.0/promote", object{}).Want(http.StatusOK)
	maker.Post("/skills/echo/handover", object{"team": "buyer"}).Want(http.StatusOK)

	t.Run("each sees what they can act on", func(t *testing.T) {
		for _, need := range []string{"echo costs more from", "offers you echo"} {
			require.Contains(t, b.get("/").HTML, need)
			require.NotContains(t, member.get("/").HTML, need)
		}
		require.NotContains(t, browserOf(t, s, "owner@maker.example").get("/").HTML, "See versions")
		deprecate("1.1.0")
		require.Contains(t, member.get("/").HTML, "No other version is in the range")
	})

	t.Run("messages are read one by one or all at once", func(t *testing.T) {
		const open = `action="(/inbox/\d+/open)"`
		unread := b.get("/inbox?show=unread").find(open)
		require.Greater(t, len(unread), 2)
		require.Equal(t, http.StatusNotFound, member.post(unread[0]).StatusCode)
		require.Contains(t, b.post(unread[0]).Request.URL.Path, "/skills/echo")
		require.Equal(t, unread[1:], b.get("/inbox").find(open))

		id := owner.Get("/notifications?unread=true").Want(http.StatusOK).At("items.0.id")
		require.Equal(t, "true", owner.Do(http.MethodPatch, "/notifications/"+id, object{"read": true}).Want(http.StatusOK).At("read"))
		require.Equal(t, unread[2:], b.get("/inbox").find(open))
		owner.Post("/notifications/read", nil).Want(http.StatusNoContent)
		require.NotContains(t, b.get("/").HTML, `class="count"`)
		owner.Do(http.MethodPatch, "/notifications/"+id, object{"read": false}).Want(http.StatusOK)
		require.Equal(t, "1", owner.Get("/notifications/unread").Want(http.StatusOK).At("count"))
		require.Contains(t, b.get("/").HTML, `<span class="count">1</span>`)
	})
}
