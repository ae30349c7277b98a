package reporting_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/alert"
	"skillyard/internal/catalog"
	"skillyard/internal/clock"
	"skillyard/internal/db"
	"skillyard/internal/health"
	st "skillyard/internal/servertest"
)

const ownerAddress = "owner@maker.example"

// yard is a server with a mailbox and the team "maker". It starts at noon on Tuesday, 3 February 2026.
type yard struct {
	*st.Server
	t        *testing.T
	clock    *clock.Manual
	box      *st.Mailbox
	owner    *st.Client
	upstream string
}

func at(month time.Month, day, hour int) time.Time {
	return time.Date(2026, month, day, hour, 0, 0, 0, time.UTC)
}

func newYard(t *testing.T, skills ...string) *yard {
	y := &yard{t: t, clock: clock.At(at(2, 3, 12)), box: st.NewMailbox(t), upstream: st.Upstream(t, st.Echo)}
	y.Server = st.Start(t, y.box.Serve, func(s *st.Setup) { s.Clock = y.clock })
	y.Team("maker")
	y.owner = y.Member("maker", "owner")
	for _, name := range skills {
		y.publish(name, "")
	}
	return y
}

func (y *yard) publish(name, more string) {
	y.Publish("maker", st.HTTPSpec(name, y.upstream, more), "").Want(http.StatusCreated)
}

func (y *yard) tx() db.Tx { return y.Running.App.DB.Read(y.t.Context()) }

func (y *yard) listing(name string) *catalog.Listing {
	listing, err := catalog.Find(y.tx(), name)
	require.NoError(y.t, err)
	return listing
}

var (
	success  = health.Observation{Took: 100 * time.Millisecond, ResultBytes: 400}
	badInput = health.Observation{Class: health.Mistake, Code: "INVALID_INPUT"}
)

func failure(code string) health.Observation {
	return health.Observation{Class: health.Error, Code: code}
}

func (y *yard) measure(name string, when time.Time, calls map[health.Observation]int) {
	listing, tally := y.listing(name), health.Tally{}
	for o, n := range calls {
		for range n {
			tally.Observe(listing.ID, listing.Current().ID, when, o)
		}
	}
	require.NoError(y.t, tally.Store(y.t.Context(), y.Running.App.DB, when))
}

// trouble gives a skill an open alert and an automatic withdrawal.
func (y *yard) trouble(name string, when time.Time, reason string) {
	listing := y.listing(name)
	_, err := alert.Fire(y.tx(), &alert.Alert{SkillID: listing.ID, Kind: "test", Level: alert.Red, Summary: name + " is down.", FiredAt: when})
	require.NoError(y.t, err)
	require.NoError(y.t, y.tx().Create(&catalog.ReleaseEvent{SkillID: listing.ID, VersionID: listing.Current().ID, At: when, Reason: reason}).Error)
}

func (y *yard) runAt(now time.Time) {
	y.clock.Set(now)
	require.NoError(y.t, y.Running.App.Reporting.RunDue(y.t.Context()))
}

func (y *yard) archive(cadence string) []string {
	return y.owner.Get("/reports?team=maker&cadence="+cadence).Want(http.StatusOK).Each("items", "id")
}

func (y *yard) latest(cadence string) *st.Reply {
	return y.owner.Get("/reports/" + y.archive(cadence)[0]).Want(http.StatusOK)
}

func (y *yard) schedule(cadence string, change st.Object) *st.Reply {
	return y.owner.Do(http.MethodPatch, "/teams/maker/report-schedules/"+cadence, change)
}
