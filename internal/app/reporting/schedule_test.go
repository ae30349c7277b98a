package reporting_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	st "skillyard/internal/servertest"
)

func TestAScheduleCanBeMovedAndPausedAndRefusesBadInput(t *testing.T) {
	y := newYard(t, "echo")
	y.Person("stranger@example.com", "")
	for words, change := range map[string]st.Object{
		"24-hour clock": {"time": "25:00"}, "IANA": {"zone": "Local"}, "1 for Monday": {"day": 8},
		"stranger@example.com": {"recipients": []string{"stranger@example.com"}}, "list@example.com": {"recipients": []string{"list@example.com"}},
	} {
		require.Contains(t, y.schedule("weekly", change).WantError(http.StatusBadRequest, "INVALID_REQUEST").Body, words)
	}
	y.schedule("hourly", st.Object{}).WantError(http.StatusBadRequest, "INVALID_REQUEST")

	require.Equal(t, "2026-02-06T16:30:00Z", y.schedule("weekly", st.Object{"day": 5, "time": "17:30", "zone": "Europe/Berlin"}).At("next_at"))
	y.schedule("daily", st.Object{"paused": true}).Want(http.StatusOK)
	y.runAt(at(2, 6, 17))
	require.Equal(t, "2026-02-05T23:00:00Z", y.latest("weekly").At("until"))
	y.schedule("weekly", st.Object{"time": "19:00"}).Want(http.StatusOK)
	y.schedule("daily", st.Object{"paused": false, "to_managers": false}).Want(http.StatusOK)
	y.runAt(at(2, 6, 20))
	require.Len(t, y.archive("weekly"), 1, "a later hour does not repeat the week")
	require.Empty(t, y.archive("daily"), "a pause leaves nothing owed")
	y.runAt(at(2, 7, 8))
	require.Equal(t, "2026-02-06T08:00:00Z", y.latest("daily").At("from"))
	require.Equal(t, "0", y.owner.Post("/teams/maker/report-schedules/daily/send", nil).At("recipients"))
	require.Contains(t, y.Get("/audit").Each("items", "action"), "report.schedule")

	y.clock.Set(at(2, 8, 0).AddDate(0, 0, 400))
	kept := y.archive("daily")[0]
	require.NoError(t, y.Running.App.Reporting.DeleteOld(t.Context()))
	y.Get("/reports/" + kept).Want(http.StatusNotFound)
}
