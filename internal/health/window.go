package health

import (
	"strings"
	"time"

	"skillyard/internal/fault"
)

// Grain is the length of time that one row of measures covers.
type Grain struct {
	Name   string
	Length time.Duration
	// Kept is how long its rows are.
	Kept time.Duration
}

const day = 24 * time.Hour

// The grains. Every call counts in each.
var (
	Minute = Grain{"minute", time.Minute, 2 * day}
	Hour   = Grain{"hour", time.Hour, 35 * day}
	Day    = Grain{"day", day, 400 * day}
	grains = []Grain{Minute, Hour, Day}
)

// Start is the beginning of the row that holds t.
func (g Grain) Start(t time.Time) time.Time { return t.UTC().Truncate(g.Length) }

// Window is a stretch of time that ends now.
type Window struct {
	Name, Words string
	Length      time.Duration
	Grain       Grain
}

// The windows that can be asked for.
var (
	FiveMinutes = Window{"5m", "5 minutes", 5 * time.Minute, Minute}
	OneHour     = Window{"1h", "hour", time.Hour, Minute}
	OneDay      = Window{"24h", "24 hours", day, Hour}
	SevenDays   = Window{"7d", "7 days", 7 * day, Hour}
	ThirtyDays  = Window{"30d", "30 days", 30 * day, Day}
	Windows     = []Window{FiveMinutes, OneHour, OneDay, SevenDays, ThirtyDays}
)

// WindowNamed finds a window. "" is OneDay.
func WindowNamed(name string) (Window, error) {
	if name == "" {
		return OneDay, nil
	}
	var names []string
	for _, w := range Windows {
		if w.Name == name {
			return w, nil
		}
		names = append(names, w.Name)
	}
	return Window{}, fault.Field("window", "The window is one of %s.", strings.Join(names, ", "))
}

// Since is where the window begins: it reaches back to the start of a row.
func (w Window) Since(now time.Time) time.Time { return w.Grain.Start(now.Add(-w.Length)) }
