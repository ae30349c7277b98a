package reporting

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func tableIn(t *testing.T, zone string, cadence Cadence, minute, day int) timetable {
	location, err := zoneNamed(zone)
	require.NoError(t, err)
	return timetable{cadence, minute, day, location}
}

func TestNextKeepsToTheZonesClocks(t *testing.T) {
	for name, c := range map[string]struct {
		table       timetable
		after, want string
	}{
		"a 23-hour day":               {tableIn(t, "America/New_York", Daily, 480, 1), "2026-03-07 13:00", "2026-03-08 12:00"},
		"a 25-hour day":               {tableIn(t, "America/New_York", Daily, 480, 1), "2026-10-31 12:00", "2026-11-01 13:00"},
		"a skipped time, in the west": {tableIn(t, "America/New_York", Daily, 150, 1), "2026-03-07 07:30", "2026-03-08 07:00"},
		"a skipped time, in the east": {tableIn(t, "Europe/Berlin", Daily, 150, 1), "2026-03-28 01:30", "2026-03-29 01:00"},
		"a skipped midnight":          {tableIn(t, "America/Santiago", Daily, 0, 1), "2026-09-05 04:00", "2026-09-06 04:00"},
		"Sunday":                      {tableIn(t, "Asia/Kolkata", Weekly, 480, 7), "2026-03-02 00:00", "2026-03-08 02:30"},
		"a short month":               {tableIn(t, "UTC", Monthly, 480, 31), "2026-01-31 08:00", "2026-02-28 08:00"},
		"a month not over in UTC":     {tableIn(t, "Pacific/Auckland", Monthly, 480, 1), "2026-02-28 20:00", "2026-03-01 00:00"},
	} {
		after, err := time.Parse("2006-01-02 15:04", c.after)
		require.NoError(t, err)
		require.Equal(t, c.want, c.table.next(after).UTC().Format("2006-01-02 15:04"), name)
	}
}

func TestEveryDayOfAYearHasOneReportAndThePeriodsMeet(t *testing.T) {
	for _, zone := range []string{"America/New_York", "Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe"} {
		for _, minute := range []int{0, 30, 90, 135, 150, 23*60 + 30} {
			table := tableIn(t, zone, Daily, minute, 1)
			due := table.next(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
			for range 365 {
				following := table.next(due)
				require.Equal(t, dateOf(due.In(table.zone)).AddDate(0, 0, 1), dateOf(following.In(table.zone)), "%s after %s", zone, due)
				require.True(t, table.scheduled(following).from.Equal(due), "%s after %s", zone, due)
				due = following
			}
		}
	}
}
