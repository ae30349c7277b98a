package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/clock"
	"skillyard/internal/outside"
	st "skillyard/internal/servertest"
)

func toolUses(n int, tool string, ms float64, failed bool) []st.Object {
	return slices.Repeat([]st.Object{{"tool": tool, "duration_ms": ms, "failed": failed}}, n)
}

func reportUses(agent *st.Client, id string, uses ...[]st.Object) *st.Reply {
	return agent.Post("/usage", st.Object{"batch_id": id, "uses": slices.Concat(uses...)})
}

// startOnAWednesday gives a server whose clock the test moves.
func startOnAWednesday(t *testing.T) (*st.Server, *clock.Manual) {
	now := clock.At(time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC))
	return st.Start(t, func(s *st.Setup) { s.Clock = now }), now
}

func TestReportedUsesCountOnceAndCostNothing(t *testing.T) {
	admin := st.Start(t)
	admin.Team("a")
	admin.Grant("a", "5")
	agent := admin.Agent("a")
	batch := st.Object{"batch_id": "1", "uses": slices.Concat(toolUses(90, "geo_code", 100, false), toolUses(10, " Geo-Code", 2000, true))}

	replicas, replies := []*st.Client{agent, agent.On(admin.Replica().Client)}, make([]*st.Reply, 8)
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() { replies[i], _ = replicas[i%2].Try(http.MethodPost, "/usage", batch) })
	}
	racing.Wait()
	repeats := map[string]int{}
	for _, reply := range replies {
		repeats[reply.Want(http.StatusOK).At("repeated")]++
	}
	require.Equal(t, map[string]int{"false": 1, "true": 7}, repeats)
	reportUses(agent, "1", toolUses(1, "geo_code", 1, false)).WantError(http.StatusConflict, "CONFLICT")
	other := admin.As(admin.Post("/teams/a/agents", st.Object{"name": "other"}).At("key"))
	reportUses(other, "1", toolUses(100, "geoCode", 0, false)).Want(http.StatusOK)

	tool := admin.Get("/outside-tools/geo.code").Want(http.StatusOK)
	require.Equal(t, []string{"geo_code", "200", "10", "0.05"}, []string{tool.At("tool.name"), tool.At("tool.uses"), tool.At("tool.errors"), tool.At("tool.error_rate")})
	for figure, want := range map[string]float64{"p50_ms": 0.05, "p95_ms": 100, "p99_ms": 2000} {
		got, err := strconv.ParseFloat(tool.At("tool."+figure), 64)
		require.NoError(t, err)
		require.InEpsilon(t, want, got, 0.041, figure)
	}
	require.Equal(t, "5.00", admin.Balance("a", "available"))
	require.Empty(t, admin.Get("/calls").Each("items", "id"))
}

func TestABadUseIsNamedAndItsBatchIsNotCounted(t *testing.T) {
	admin, now := startOnAWednesday(t)
	admin.Team("a")
	admin.Team("b")
	agent, good := admin.Agent("a"), toolUses(2, "fine", 1, false)
	for i, c := range []struct {
		field string
		value any
	}{
		{"tool", " "}, {"tool", "--"}, {"tool", "a\nb"}, {"tool", "a\x00"}, {"tool", fmt.Sprintf("%0129d", 1)}, {"tool", 7},
		{"duration_ms", -1}, {"duration_ms", 1e300}, {"duration_ms", "fast"}, {"failed", "yes"}, {"colour", "red"},
		{"at", "yesterday"}, {"at", now.Now().Add(time.Hour)}, {"at", now.Now().AddDate(0, 0, -8)},
	} {
		bad := st.Object{"tool": "fine", "duration_ms": 1}
		bad[c.field] = c.value
		reply := reportUses(agent, "1", good, []st.Object{bad}).WantError(http.StatusBadRequest, "INVALID_REQUEST")
		require.Equal(t, "/uses/2/"+c.field, reply.At("details.0.path"), "case %d: %s", i, reply.Body)
	}
	reportUses(agent, " ", good).Want(http.StatusBadRequest)
	reportUses(agent, "1").Want(http.StatusBadRequest)
	reportUses(agent, "1", toolUses(outside.MaxUses+1, "fine", 1, false)).WantError(http.StatusRequestEntityTooLarge, "TOO_LARGE")
	agent.Post("/usage", st.Object{"batch_id": "1", "team": "b", "uses": good}).Want(http.StatusForbidden)
	require.Equal(t, "/team", reportUses(admin.Client, "1", good).Want(http.StatusBadRequest).At("details.0.path"))
	require.Empty(t, admin.Get("/outside-tools").Each("items", "name"))

	var many []st.Object
	for i := range outside.MaxToolsPerTeam {
		many = append(many, st.Object{"tool": fmt.Sprint("tool ", i), "duration_ms": 1})
	}
	reportUses(agent, "1", many).Want(http.StatusOK)
	require.Equal(t, "/uses/1/tool", reportUses(agent, "2", many[:1], good).Want(http.StatusBadRequest).At("details.0.path"))
	admin.Do(http.MethodDelete, "/outside-tools/tool7", nil).Want(http.StatusNoContent)
	reportUses(agent, "2", many[:1], good).Want(http.StatusOK)
	require.Equal(t, "2", admin.Get("/outside-tools/tool0").At("tool.uses"))
}

func TestOutsideToolsAreRankedWithinTheReadersTeamsAndExpire(t *testing.T) {
	admin, now := startOnAWednesday(t)
	admin.Team("a")
	admin.Team("b")
	a, b := admin.Agent("a"), admin.Agent("b")
	const odd = "查询 e-\u0301 <b>/?"
	reportUses(a, "1", toolUses(50, "busy", 1, false), toolUses(1, "shared", 1, false)).Want(http.StatusOK)
	reportUses(b, "1", toolUses(2, "shared", 1, false), toolUses(9, odd, 1, false)).Want(http.StatusOK)

	ranked := admin.Get("/outside-tools")
	require.Equal(t, []string{"shared", "busy", odd}, ranked.Each("items", "name"))
	require.Equal(t, []string{"2", "1", "1"}, ranked.Each("items", "teams"))
	require.Equal(t, "9", admin.Get("/outside-tools/"+url.PathEscape(ranked.At("items.2.key"))).At("tool.uses"))
	require.Equal(t, []string{"busy"}, admin.Get("/outside-tools?limit=1&cursor="+admin.Get("/outside-tools?limit=1").At("next_cursor")).Each("items", "name"))

	maintainer := admin.Member("b", "maintainer")
	require.Equal(t, []string{"9", "2"}, maintainer.Get("/outside-tools").Each("items", "uses"))
	require.Equal(t, []string{"b"}, maintainer.Get("/outside-tools/shared").Each("teams", "team"))
	maintainer.Get("/outside-tools/busy").Want(http.StatusNotFound)
	maintainer.Get("/outside-tools/busy/suggestions").Want(http.StatusNotFound)
	maintainer.Do(http.MethodDelete, "/outside-tools/busy", nil).Want(http.StatusNotFound)
	maintainer.Get("/outside-tools?team=a").Want(http.StatusForbidden)
	maintainer.Do(http.MethodDelete, "/outside-tools/shared", nil).Want(http.StatusNoContent)
	require.Equal(t, []string{"a"}, admin.Get("/outside-tools/shared").Each("teams", "team"))

	now.Advance(20 * 24 * time.Hour)
	reportUses(a, "2", []st.Object{{"tool": "busy", "duration_ms": 1, "at": now.Now().AddDate(0, 0, -6).In(time.FixedZone("", 8*3600))}}).Want(http.StatusOK)
	now.Advance(11 * 24 * time.Hour)
	require.Equal(t, []string{"1"}, admin.Get("/outside-tools").Each("items", "uses"))
	require.NoError(t, admin.Running.App.Adoption.DeleteOld(t.Context()))
	var rows string
	require.NoError(t, admin.Running.App.DB.Read(t.Context()).Raw(`SELECT concat_ws(' ',
		(SELECT count(*) FROM outside_tools), (SELECT count(*) FROM outside_days), (SELECT count(*) FROM outside_batches))`).Scan(&rows).Error)
	require.Equal(t, "1 1 0", rows)
}

func TestAToolIsComparedWithItsSkillWhileTheReaderMaySeeIt(t *testing.T) {
	admin := st.Start(t)
	upstream := st.Upstream(t, st.Echo)
	for _, team := range []string{"maker", "a", "b"} {
		admin.Team(team)
	}
	for _, name := range []string{"geo_code", "weather_report", "hidden_geo"} {
		admin.Publish("maker", st.HTTPSpec(name, upstream, ""), "").Want(http.StatusCreated)
	}
	hide := func(skill string) {
		admin.Do(http.MethodPatch, "/skills/"+skill+"/access", st.Object{"visibility": "own"}).Want(http.StatusOK)
	}
	hide("hidden_geo")
	admin.Agent("maker").Invoke("geo_code", st.Object{}).Want(http.StatusOK)
	require.NoError(t, admin.Running.App.Monitoring.Flush(t.Context()))
	for _, team := range []string{"a", "b"} {
		reportUses(admin.Agent(team), "1", toolUses(4, "GeoCode", 10, true)).Want(http.StatusOK)
	}
	const tool = "/outside-tools/geocode"
	maintainer := admin.Member("a", "maintainer")
	link := func(c *st.Client, skill string) *st.Reply {
		return c.Do(http.MethodPut, tool+"/replacement", st.Object{"skill": skill})
	}

	suggested := maintainer.Get(tool + "/suggestions")
	require.Equal(t, []string{"geo_code", "true"}, []string{suggested.At("items.0.name"), suggested.At("items.0.same_name")})
	require.Equal(t, "weather_report", maintainer.Get(tool+"/suggestions?q=weather").At("items.0.name"))
	require.NotContains(t, maintainer.Get(tool+"/suggestions?q=hidden_geo").Want(http.StatusOK).Body, "hidden_geo")
	link(maintainer, "hidden_geo").Want(http.StatusNotFound)
	require.Contains(t, link(admin.Client, "hidden_geo").Want(http.StatusBadRequest).Body, "is hidden from")

	link(maintainer, "geo_code").Want(http.StatusNoContent)
	compared := admin.Get(tool)
	require.Equal(t, []string{"geo_code", ""}, compared.Each("teams", "replaced_by"))
	require.Equal(t, []string{"8", "1", "1", "0"},
		[]string{compared.At("tool.uses"), compared.At("tool.error_rate"), compared.At("skills.0.uses"), compared.At("skills.0.error_rate")})
	require.Equal(t, "geo_code", maintainer.Get("/outside-tools").At("items.0.replaced_by.0"))

	hide("geo_code")
	for _, reader := range []*st.Client{maintainer, admin.Person("finance@example.com", "finance")} {
		for _, path := range []string{tool, "/outside-tools", "/adoption/skills"} {
			require.NotContains(t, reader.Get(path).Want(http.StatusOK).Body, "geo_code", path)
		}
	}
	require.Equal(t, []string{"geo_code"}, admin.Get(tool).Each("skills", "name"))
	maintainer.Do(http.MethodDelete, tool+"/replacement", nil).Want(http.StatusNoContent)
	require.Empty(t, admin.Get(tool).Each("skills", "name"))
	require.Subset(t, admin.Get("/audit").Each("items", "action"), []string{"outside_tool.link", "outside_tool.unlink"})
}

func TestAdoptionCountsSkillsReuseAndTimeToPublish(t *testing.T) {
	admin, now := startOnAWednesday(t)
	upstream := st.Upstream(t, st.Echo)
	for _, team := range []string{"maker", "a", "b"} {
		admin.Team(team)
	}
	require.Contains(t, admin.Get("/adoption").Body, `"median_seconds_to_publish":null`)
	admin.Publish("maker", st.HTTPSpec("quick", upstream, ""), "").Want(http.StatusCreated)
	for _, name := range []string{"drafted", "unfinished"} {
		admin.Post("/teams/maker/skills", st.Form{"spec": st.HTTPSpec(name, upstream, ""), "draft": true}).Want(http.StatusCreated)
	}
	now.Advance(time.Hour)
	admin.Post("/skills/drafted/draft/publish", nil).Want(http.StatusCreated)
	admin.Do(http.MethodPut, "/settings/catalogue", st.Object{"require_review": true}).Want(http.StatusOK)
	admin.Publish("a", st.HTTPSpec("reviewed", upstream, ""), "").Want(http.StatusCreated)
	require.Equal(t, "2", admin.Get("/adoption").At("skills"))
	now.Advance(7 * 24 * time.Hour)
	admin.Post("/skills/reviewed/curation", st.Object{"decision": "approve", "version": "1.0.0"}).Want(http.StatusOK)
	for _, team := range []string{"a", "b"} {
		admin.Grant(team, "1")
		admin.Subscribe(team, "quick")
		agent := admin.Agent(team)
		agent.Invoke("quick", st.Object{}).Want(http.StatusOK)
		agent.Invoke("quick", st.Object{}).Want(http.StatusOK)
	}
	admin.Agent("maker").Invoke("drafted", st.Object{}).Want(http.StatusOK)

	overview := admin.Get("/adoption")
	for figure, want := range map[string]string{
		"skills": "3", "publishing_teams": "2", "reused_skills": "1", "reusing_teams": "2",
		"median_seconds_to_publish": "3600", "median_seconds_to_reuse": "608400",
		"weeks.9.skills": "0", "weeks.10.skills": "2", "weeks.10.reuses": "0",
		"weeks.11.skills": "3", "weeks.11.reuses": "2", "weeks.11.start": "2027-03-15T00:00:00Z",
	} {
		require.Equal(t, want, overview.At(figure), figure)
	}
	skills := admin.Get("/adoption/skills")
	require.Equal(t, []string{"quick", "drafted", "reviewed"}, skills.Each("items", "name"))
	require.Equal(t, []string{"0", "3600", "604800"}, skills.Each("items", "seconds_to_publish"))
	require.Equal(t, []string{"reviewed"}, admin.Member("a", "maintainer").Get("/adoption/skills").Each("items", "name"))
}
