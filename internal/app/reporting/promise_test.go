package reporting_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/reporting"
	"skillyard/internal/identity"
	st "skillyard/internal/servertest"
)

func TestPromise10_RacingReplicasMakeEachReportOnceAndCatchUp(t *testing.T) {
	y := newYard(t, "echo")
	y.Team("skill-less")
	y.runAt(at(2, 4, 8))
	y.trouble("echo", at(2, 6, 2), "Its breaker opened.")
	y.Running.Stop()

	y.clock.Set(at(2, 10, 9))
	replicas := []*st.Server{y.Replica(), y.Replica()}
	y.Server, y.owner = replicas[0], y.owner.On(replicas[0].Client)
	y.box.Await(ownerAddress, "1 withdrawal") // With no prompting, from the scheduler.
	y.box.Await(ownerAddress, "Weekly")
	require.Equal(t, "2026-02-04T08:00:00Z", y.latest("daily").At("from"))

	y.clock.Set(at(2, 11, 8))
	var racing errgroup.Group
	for i := range 6 {
		racing.Go(func() error { return replicas[i%2].Running.App.Reporting.RunDue(t.Context()) })
	}
	require.NoError(t, racing.Wait())
	require.Len(t, y.archive("daily"), 3)
	require.Len(t, y.archive("weekly"), 1)
	require.Empty(t, y.latest("daily").Each("releases", "skill"), "a release is told once")
	require.Empty(t, y.Get("/reports?team=skill-less").Each("items", "id"))
	var mails int
	require.NoError(t, y.tx().Raw("SELECT count(*) FROM river_job WHERE kind = 'report'").Scan(&mails).Error)
	require.Equal(t, 4, mails)
}

func TestPromise10_AReportHoldsOnlyWhatItsReaderMaySeeWhenSentAndWhenOpened(t *testing.T) {
	y := newYard(t, "open", "secret")
	finance := y.Person("finance@example.com", "finance")
	member := y.Member("maker", "member")
	y.Team("other")
	outsider := y.Member("other", "owner")
	y.schedule("daily", st.Object{"recipients": []string{"Finance@example.com", "member@maker.example"}}).Want(http.StatusOK)
	y.owner.Do(http.MethodPatch, "/skills/secret/access", st.Object{"visibility": "own"}).Want(http.StatusOK)
	for _, name := range []string{"open", "secret"} {
		y.measure(name, at(2, 2, 12), calls{success: 20})
		y.measure(name, at(2, 3, 12), calls{failure("TIMEOUT"): 20})
		y.trouble(name, at(2, 3, 12), "A private reason.")
	}
	sent := y.owner.Post("/teams/maker/report-schedules/daily/send", nil).Want(http.StatusCreated)
	path := "/reports/" + sent.At("id")

	require.Contains(t, y.box.Await(ownerAddress, "2 open alerts, 2 withdrawals").Text, "secret is down.")
	mail := y.box.Await("finance@example.com", "maker: 1 withdrawal, 1 release, 1 health change")
	require.NotRegexp(t, "secret|private|is down", mail.Text+mail.HTML+finance.Get(path).Want(http.StatusOK).Body)
	outsider.Get(path).Want(http.StatusNotFound)
	require.Empty(t, outsider.Get("/reports").Each("items", "id"))
	weekly := "/reports/" + y.Post("/report-schedules/weekly/send", nil).Want(http.StatusCreated).At("id")
	require.Equal(t, []string{"80", "40"}, []string{y.Get(weekly).At("trend.3.calls"), finance.Get(weekly).At("trend.3.calls")})
	y.owner.Get(weekly).Want(http.StatusNotFound)

	// What has been hidden since is gone from the archive, and from mail that has yet to leave.
	waiting := func(address string) (string, reporting.Report) {
		user, err := identity.UserByEmail(y.tx(), address)
		require.NoError(t, err)
		id, err := strconv.ParseInt(sent.At("id"), 10, 64)
		require.NoError(t, err)
		to, report, err := y.Running.App.Reporting.CopyFor(t.Context(), reporting.Delivery{ReportID: id, UserID: user.ID})
		require.NoError(t, err)
		return to, report
	}
	y.owner.Do(http.MethodPatch, "/skills/open/access", st.Object{"visibility": "own"}).Want(http.StatusOK)
	require.Empty(t, finance.Get(path).Each("releases", "skill"))
	to, report := waiting("finance@example.com")
	require.Equal(t, "finance@example.com", to)
	require.Empty(t, report.Releases)

	member.Get(path).Want(http.StatusOK)
	y.Do(http.MethodDelete, "/teams/maker/members/member@maker.example", nil).Want(http.StatusNoContent)
	member.Get(path).Want(http.StatusNotFound)
	to, _ = waiting("member@maker.example")
	require.Empty(t, to)
	require.Equal(t, "2", y.owner.Post("/teams/maker/report-schedules/daily/send", nil).At("recipients"))
}
