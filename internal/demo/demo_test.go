package demo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"skillyard/internal/app/core"
	"skillyard/internal/app/publishing"
	"skillyard/internal/authz"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/fault"
	"skillyard/internal/money"
)

// The parts share one load, and run in order.
func TestTheDemo(t *testing.T) {
	url, dataDir, ctx := dbtest.MigratedURL(t), t.TempDir(), t.Context()
	r, other := newReplica(t, url, dataDir), newReplica(t, url, dataDir)
	require.NoError(t, r.Accounts.InstallAdminToken(ctx, strings.Repeat("t", 32)))
	var d, second *Demo
	var starts errgroup.Group
	starts.Go(func() (err error) { d, err = r.open(); return err })
	starts.Go(func() (err error) { second, err = other.open(); return err })
	require.NoError(t, starts.Wait())
	file := filepath.Join(dataDir, credentialsFile)

	t.Log("two servers that start together load it once")
	r.requireWhole(d)
	r.requireUsable(d)
	require.Equal(t, d.credentials, second.credentials)
	org, err := r.Accounts.Organisation(ctx)
	require.NoError(t, err)
	require.True(t, org.Demo)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.EqualValues(t, 0o600, info.Mode().Perm())

	t.Log("its past is believable")
	week := func(n int) int {
		return r.count("calls WHERE started_at BETWEEN ? AND ?", now.AddDate(0, 0, 7*(n-7)), now.AddDate(0, 0, 7*(n-6)))
	}
	require.Greater(t, week(6), 2*week(1))
	require.Greater(t, r.count("calls WHERE extract(isodow FROM started_at) = 2"), 2*r.count("calls WHERE extract(isodow FROM started_at) = 7"))
	require.Positive(t, r.count("calls WHERE started_at > ?", now.Add(-time.Hour)))
	require.Zero(t, r.count("calls WHERE started_at > ? OR trace::jsonb->>'purpose' IS DISTINCT FROM ?", now, purpose))
	require.Equal(t, 7, r.count("(SELECT DISTINCT outcome FROM calls) AS outcomes"))
	require.Positive(t, r.count("calls WHERE jsonb_array_length(trace::jsonb->'tries') = 2"))
	require.Zero(t, r.count("ledger_entries JOIN calls ON calls.id = call_id WHERE kind = 'charge' AND day <> (started_at AT TIME ZONE 'UTC')::date"))
	require.Positive(t, r.count("notifications JOIN users ON users.id = user_id WHERE email = ?", ownerEmail))
	require.Equal(t, 1, r.count("release_events e JOIN skills s ON s.id = skill_id WHERE name = ? AND percent = 0 AND reason LIKE 'It failed%'", brokenPatch.skill))
	tight, err := r.Billing.Balance(ctx, authz.System(), tightTeam)
	require.NoError(t, err)
	require.Positive(t, tight.Available)
	require.Less(t, tight.Available, 3*money.Unit)
	require.Equal(t, 3, r.count("(SELECT DISTINCT cadence FROM reports) AS cadences"))
	require.Equal(t, 1, r.count("alerts JOIN skills ON skills.id = skill_id WHERE name = ? AND kind = 'errors' AND resolved_at IS NULL", badHotfix.skill))
	require.Positive(t, r.count("alerts WHERE resolved_at IS NOT NULL"))
	require.Positive(t, r.count("skills WHERE badges <> '[]'"))

	t.Log("a later start changes nothing")
	entries := r.count("audit_entries")
	r.clock.Advance(72 * time.Hour)
	require.Equal(t, d.credentials, r.mustOpen().credentials)
	require.Equal(t, entries, r.count("audit_entries"))

	t.Log("lost or broken credentials are made anew")
	for _, lose := range []func() error{
		func() error { return os.Remove(file) },
		func() error { return os.WriteFile(file, []byte(`{"passw`), 0o600) },
	} {
		old := d.credentials.Password
		require.NoError(t, lose())
		d = r.mustOpen()
		r.requireUsable(d)
		_, err = r.Accounts.SignIn(ctx, adminEmail, old, "")
		require.True(t, fault.Is(err, fault.Unauthenticated), err)
	}

	t.Log("every habit is a call that really works")
	for _, a := range agents {
		for _, h := range a.habits {
			require.NoError(t, d.call(ctx, a, h.skill, nil), "%s calls %s", a.name, h.skill)
		}
	}

	t.Log("the hotfix really fails, and rolling it back really mends that")
	require.True(t, fault.Is(d.call(ctx, agents[0], badHotfix.skill, awkwardQuery(0)), fault.SkillFailed))
	require.NoError(t, r.Change(ctx, authz.System(), func(ch *core.Change) error {
		listing, err := r.FindSkill(ch.Tx, authz.System(), badHotfix.skill)
		require.NoError(t, err)
		return publishing.Withdraw(ch, listing, listing.NextToRollBack(), "")
	}))
	for _, input := range awkwardQueries {
		require.NoError(t, d.call(ctx, agents[0], badHotfix.skill, input))
	}

	t.Log("a team that runs dry is topped up")
	writer := agents[5]
	for err = nil; err == nil; {
		err = d.call(ctx, writer, "check_experiment", nil)
	}
	require.True(t, fault.Is(err, fault.BudgetExceeded), err)
	require.NoError(t, d.call(ctx, writer, "check_experiment", nil))

	t.Log("the trickle makes marked calls, and stops when told")
	marked := func() int {
		return r.count("calls WHERE outcome = 'succeeded' AND trace::jsonb->>'purpose' = ?", purpose)
	}
	before := marked()
	running, stop := context.WithCancel(ctx)
	starts.Go(func() error { d.Trickle(running); return nil })
	require.Eventually(t, func() bool { return marked() > before }, time.Minute, 50*time.Millisecond)
	stop()
	require.NoError(t, starts.Wait())
	require.Equal(t, 1, r.count("holds"), "only the run that waits has one")
}

func TestALoadThatWasCutOffIsFinishedByTheNextStart(t *testing.T) {
	r := newReplica(t, dbtest.MigratedURL(t), t.TempDir())
	require.NoError(t, r.Billing.Configure(t.Context(), authz.System(), "EUR", "Europe/Berlin"))
	for _, cut := range []struct{ table, allowed string }{
		{"teams", "slug <> 'payments'"},
		{"calls", "started_at < '2026-03-17 11:00Z'"},
	} {
		r.exec("ALTER TABLE " + cut.table + " ADD CONSTRAINT cut CHECK (" + cut.allowed + ")")
		_, err := r.open()
		require.Error(t, err)
		r.exec("ALTER TABLE " + cut.table + " DROP CONSTRAINT cut")
		r.clock.Advance(30 * time.Hour)
	}
	require.Positive(t, r.count("holds"), "the cut should fall between holding and settling")
	d := r.mustOpen()
	r.requireWhole(d)
	r.requireUsable(d)
}

func TestRealDataIsRefusedAndLeftAlone(t *testing.T) {
	for name, fill := range map[string]func(*replica) error{
		"a team": func(r *replica) error {
			_, err := r.Teams.Create(t.Context(), authz.System(), "real", "Real")
			return err
		},
		"a person": func(r *replica) error {
			_, _, err := r.Accounts.CreatePerson(t.Context(), authz.System(), adminEmail, "Admin", authz.Admin)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReplica(t, dbtest.MigratedURL(t), t.TempDir())
			require.NoError(t, fill(r))
			_, err := r.open()
			require.ErrorContains(t, err, "holds real data")
			require.Equal(t, 1, r.count("audit_entries"))
			require.Zero(t, r.count("organisation WHERE demo"))
			require.NoFileExists(t, filepath.Join(r.dataDir, credentialsFile))
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		r := newReplica(b, dbtest.MigratedURL(b), b.TempDir())
		b.StartTimer()
		r.mustOpen()
		b.ReportMetric(float64(r.count("calls")), "calls")
	}
}
