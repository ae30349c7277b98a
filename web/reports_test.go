package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"skillyard/internal/catalog"
)

func TestAReportIsScheduledAndSentFromThePortal(t *testing.T) {
	s, _ := market(t, "")
	s.Member("maker", "owner")
	s.Member("maker", "member")
	b := browserOf(t, s, "owner@maker.example")
	require.Contains(t, b.get("/reports").HTML, "Mondays at 08:00, UTC")

	const weekly = "/reports/schedules/weekly?team=maker"
	refused := b.post(weekly, "day", "5", "time", "17:30", "zone", "Berlin", "paused", "true").HTML
	require.Contains(t, refused, "not an IANA name")
	require.Contains(t, refused, `value="17:30"`)
	require.Contains(t, refused, `name="paused" value="true" checked`)
	require.NotContains(t, refused, `name="to_managers" value="true" checked`)
	b.post(weekly, "day", "5", "time", "17:30", "zone", "Europe/Berlin", "recipients", "Member@maker.example;\r\nowner@maker.example, ")
	saved := b.get("/reports").HTML
	require.Contains(t, saved, "Fridays at 17:30, Europe/Berlin")
	require.Contains(t, saved, "member@maker.example, owner@maker.example")

	b.post("/reports/schedules/daily/send?team=maker")
	member := browserOf(t, s, "member@maker.example")
	archive := member.get("/reports?cadence=daily")
	require.NotContains(t, archive.HTML, "Send now")
	require.Contains(t, archive.HTML, "1 release")
	require.Contains(t, member.get("/reports/"+s.Get("/reports?team=maker").At("items.0.id")).HTML, "Released")

	require.NoError(t, catalog.SetBadges(s.Running.App.DB.Read(t.Context()), map[int64][]catalog.Badge{1: {catalog.Easiest}}))
	s.Team("dropping-the-caches")
	for _, path := range []string{"/skills", "/skills/" + s.Get("/skills").At("items.0.name")} {
		require.Contains(t, member.get(path).HTML, "Easiest to integrate", path)
	}
}
