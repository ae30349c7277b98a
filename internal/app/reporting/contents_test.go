package reporting_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

type calls = map[health.Observation]int

func TestAnOwnerGetsTheDailyReportWithoutSettingAnythingUp(t *testing.T) {
	names := []string{"aa", "bb", "cc", "dd", "ee", "ff"}
	y := newYard(t, append(names, "quiet", "mended")...)
	y.Member("maker", "member")
	y.runAt(at(2, 4, 8))
	for i, name := range names {
		y.measure(name, at(2, 4, 7), calls{success: 100})
		y.measure(name, at(2, 4, 8), calls{success: 99 - i, failure("TIMEOUT"): i + 1})
	}
	y.measure("quiet", at(2, 4, 7), calls{success: 100})
	y.measure("quiet", at(2, 5, 7), calls{failure("TIMEOUT"): 9})
	y.measure("mended", at(2, 4, 7), calls{success: 50, failure("TIMEOUT"): 50})
	y.measure("mended", at(2, 5, 7), calls{success: 100})
	y.measure("mended", at(2, 5, 8), calls{failure("TIMEOUT"): 100})
	y.trouble("ff", at(2, 5, 3), "It failed <b>40%</b> of calls.")
	y.runAt(at(2, 5, 9))

	report := y.latest("daily")
	require.Equal(t, []string{"mended", "ff", "ee", "dd", "cc"}, report.Each("health_changes", "skill"))
	require.Equal(t, []string{"0.0625", "1"}, []string{report.At("health_changes.0.before"), report.At("health_changes.0.after")})
	require.Equal(t, []string{"ff is down."}, report.Each("open_alerts", "summary"))
	require.Equal(t, []string{"It failed <b>40%</b> of calls."}, report.Each("releases", "reason"))

	mail := y.box.Await(ownerAddress, "Daily report for maker: 1 open alert, 1 withdrawal, 5 health changes")
	require.Contains(t, mail.Text, "* ff 1.0.0 (It failed <b>40%</b> of calls.)\n  Step: Withdrawn (automatically)\n  When: Feb 5, 03:00")
	require.Contains(t, mail.HTML, "It failed &lt;b&gt;40%&lt;/b&gt; of calls.")
	require.Contains(t, mail.HTML, y.Running.App.PublicURL+"/reports/"+report.At("id"))

	y.trouble("aa", at(2, 5, 9), "Its breaker opened.")
	sent := y.owner.Post("/teams/maker/report-schedules/daily/send", nil).Want(http.StatusCreated)
	require.Equal(t, "1", sent.At("recipients"), "a member is not mailed unless named")
	require.Contains(t, y.box.Await(ownerAddress, "2 withdrawals").Text, "Its breaker opened.")
	require.Equal(t, "2026-02-06T08:00:00Z", y.owner.Get("/teams/maker/report-schedules").At("items.0.next_at"))
	require.Contains(t, y.Get("/audit").Each("items", "action"), "report.send")
}

func TestTheWeeklyReportHasTheTrendTheWorstFailuresAndTheUnused(t *testing.T) {
	y := newYard(t, "busy", "flaky", "dropped", "never")
	y.Team("buyer")
	y.Subscribe("buyer", "busy")
	y.Grant("buyer", "1")
	y.measure("busy", at(2, 15, 23), calls{success: 10})
	y.measure("dropped", at(2, 10, 5), calls{success: 2})
	y.measure("busy", at(2, 16, 0), calls{success: 20, failure("TIMEOUT"): 3, failure("SKILL_FAILED"): 1})
	y.measure("flaky", at(2, 22, 23), calls{failure("TIMEOUT"): 2, failure("SCHEMA_MISMATCH"): 4})
	y.measure("flaky", at(2, 23, 0), calls{failure("TIMEOUT"): 50})
	y.clock.Set(at(2, 18, 12))
	y.publish("young", "")
	y.Agent("buyer").Invoke("busy", st.Object{}).Want(http.StatusOK)
	require.NoError(t, y.Running.App.Monitoring.Flush(t.Context()))
	y.runAt(at(2, 23, 8))

	report := y.latest("weekly")
	require.Equal(t, []string{"2026-01-26", "2026-02-02", "2026-02-09", "2026-02-16"}, report.Each("trend", "first_day"))
	require.Equal(t, []string{"0", "0", "12", "31"}, report.Each("trend", "calls"))
	require.Equal(t, []string{"0", "0", "1200", "2001"}, report.Each("trend", "result_tokens"))
	require.Equal(t, []string{"0.00", "0.00", "0.00", "0.02"}, report.Each("trend", "cost"))
	require.Equal(t, []string{"flaky", "busy", "flaky"}, report.Each("failure_causes", "skill"))
	require.Equal(t, []string{"4", "3", "2"}, report.Each("failure_causes", "count"))
	require.Equal(t, []string{"dropped", "never"}, report.Each("unused_skills", "skill"))
	require.Equal(t, "2026-02-10T00:00:00Z", report.At("unused_skills.0.last_called"))
	require.Contains(t, y.box.Await(ownerAddress, "Weekly report for maker: 31 calls (+158%), 2 unused skills").Text, "Cost: $0.02")

	curator := y.Person("curator@example.com", "curator").Get("/reports/" + report.At("id")).Want(http.StatusOK)
	require.Equal(t, "31", curator.At("trend.3.calls"))
	require.NotContains(t, curator.Body, "cost", "a curator may not read billing")

	sent := y.owner.Post("/teams/maker/report-schedules/weekly/send", nil).Want(http.StatusCreated)
	require.Equal(t, []string{"2026-02-17", "57"}, []string{sent.At("trend.3.first_day"), sent.At("trend.3.calls")})
}

func TestTheMonthlyReportChecksEstimatesAndItsBadgesLastAMonth(t *testing.T) {
	y := newYard(t, "puzzling")
	y.publish("modest", "estimated_cost: {token_usage: 25, compute_ms: 60, network_ms: 30}")
	for day := 10; day < 17; day++ {
		y.measure("modest", at(2, day, 12), calls{success: 20})
		y.measure("puzzling", at(2, day, 12), calls{success: 30, badInput: 10})
	}
	badges := func() []string { return y.owner.Get("/skills").Want(http.StatusOK).Each("items", "badges") }
	y.clock.Set(at(2, 20, 0))
	soFar := y.owner.Post("/teams/maker/report-schedules/monthly/send", nil).Want(http.StatusCreated)
	require.Len(t, soFar.Each("badges", "skill"), 3)
	require.Equal(t, []string{"[]", "[]"}, badges())

	y.runAt(at(3, 1, 8))
	report := y.latest("monthly")
	require.Equal(t, []string{"modest", "puzzling"}, report.Each("estimates", "skill"))
	for field, want := range map[string]string{"estimated_tokens": "25", "measured_tokens": "100", "estimated_ms": "90", "calls": "140"} {
		require.Equal(t, want, report.At("estimates.0."+field), field)
	}
	require.Regexp(t, `^(9[6-9]|10[0-3])\.`, report.At("estimates.0.measured_ms"))
	require.Equal(t, []string{"puzzling", "modest", "modest"}, report.Each("badges", "skill"))
	require.Contains(t, y.box.Await(ownerAddress, "Monthly report").Text, "Result tokens: 100 (est. 25, +300%)")
	require.Regexp(t, `steadiest.*easiest_to_integrate`, y.owner.Get("/skills?q=modest").At("items.0.badges"))
	require.Equal(t, "steadiest", y.owner.Get("/skills/puzzling").At("badges.0"))

	y.runAt(at(4, 1, 0))
	require.Equal(t, []string{"[]", "[]"}, badges())
	require.Len(t, y.latest("monthly").Each("badges", "skill"), 3, "the archive keeps who won")
}
