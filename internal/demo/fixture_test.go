package demo

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"skillyard/internal/app"
	"skillyard/internal/authz"
	"skillyard/internal/clock"
	"skillyard/internal/db/dbtest"
	"skillyard/internal/queue"
	"skillyard/internal/runner"
	"skillyard/internal/vault"
)

var (
	// now is a Wednesday afternoon, so the story spans three months and a change of the clocks.
	now = time.Date(2026, 4, 8, 15, 30, 0, 0, time.UTC)
)

// replica is one server's use cases on a database that others may share.
type replica struct {
	*app.App
	t       testing.TB
	deps    app.Deps
	clock   *clock.Manual
	dataDir string
}

func newReplica(t testing.TB, url, dataDir string) *replica {
	t.Helper()
	keys, err := vault.New(vault.NewKey())
	require.NoError(t, err)
	runners, err := runner.New(runner.Config{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(runners.Close)
	r := &replica{t: t, clock: clock.At(now), dataDir: dataDir}
	r.deps = app.Deps{
		DB: dbtest.Connect(t, url), Clock: r.clock, Log: slog.New(slog.DiscardHandler), ResultKeys: keys, SecretKeys: keys,
		Runners: runners, MaxBundleBytes: 1 << 20,
	}
	r.deps.Queue, err = queue.Open(t.Context(), r.deps.DB, r.deps.Log)
	require.NoError(t, err)
	r.App, err = app.New(r.deps)
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return r
}

func (r *replica) open() (*Demo, error) { return Open(r.t.Context(), r.App, r.deps, r.dataDir) }

func (r *replica) mustOpen() *Demo {
	r.t.Helper()
	d, err := r.open()
	require.NoError(r.t, err)
	return d
}

func (r *replica) count(rows string, args ...any) (n int) {
	r.t.Helper()
	require.NoError(r.t, r.DB.Read(r.t.Context()).Raw("SELECT count(*) FROM "+rows, args...).Scan(&n).Error)
	return n
}

func (r *replica) exec(statement string) {
	r.t.Helper()
	_, err := r.DB.Pool.Exec(r.t.Context(), statement)
	require.NoError(r.t, err)
}

// requireWhole checks that the database holds the story exactly once, and that its books are sound.
func (r *replica) requireWhole(d *Demo) {
	r.t.Helper()
	s, err := writeStory(r.t.Context(), r.App, clock.At(now), d.skills, now)
	require.NoError(r.t, err)
	require.Equal(r.t, len(s.calls)+6, r.count("calls"), "two runs have ended, and four steps have run")
	for _, state := range []string{"succeeded", "rejected", "waiting"} {
		require.Equal(r.t, 1, r.count("workflow_runs WHERE state = ?", state), state)
	}
	imported := r.count("audit_entries JOIN budget_imports ON at = applied_at WHERE action <> 'billing.import'")
	require.Equal(r.t, len(teams), imported, "an import audits each row too")
	people := r.count("audit_entries JOIN people_imports ON at = applied_at WHERE action <> 'user.import'")
	require.Equal(r.t, 5, people, "two people, and three places in teams")
	reports := &story{settings: s.settings, until: now}
	keepReports(reports)
	require.Equal(r.t, len(s.steps)-len(reports.steps)+imported+people,
		r.count("audit_entries WHERE at < ? AND action NOT IN (?, 'billing.refund_span', 'skill.sunset', 'skill.flag') AND action !~ '^(report|badge)[.]'", now, loadBegun))
	require.Equal(r.t, (len(teams)+1)*(days-1-dailyReportsFrom)+1, r.count("reports WHERE cadence = 'daily'"), "each subject's last days, and one sent by hand")
	require.Equal(r.t, len(d.skills)+5, r.count("skills"), "two more are a SKILL.md, one is restricted, one a workflow, and one only a draft")
	require.Equal(r.t, 2, r.count("skill_versions WHERE status = 'draft'"))
	require.Equal(r.t, len(d.skills)+5+len(releases)+len([]release{brokenPatch, newMajor}), r.count("skill_versions WHERE status <> 'draft'"))
	for _, one := range []string{"team_variables WHERE secret", "skill_versions WHERE status = 'deprecated' AND NOT sunset", "skill_versions WHERE sunset", "skill_versions WHERE shadow", "skills WHERE curation = 'in_review'"} {
		require.Equal(r.t, 1, r.count(one), one)
	}
	require.Equal(r.t, 1, r.count("subscriptions WHERE status = 'pending'"))
	require.Equal(r.t, 1, r.count("holds"), "the run that waits has one")
	require.Zero(r.t, r.count("calls WHERE outcome = 'succeeded' AND cost = 0 AND team_id <> provider_team_id AND skill_id NOT IN "+
		"(SELECT id FROM skills WHERE name IN ('split_amount', 'add_business_days'))"))
	require.Equal(r.t, r.count("calls WHERE cost > 0"), r.count("ledger_entries WHERE kind = 'charge'"))
	require.Equal(r.t, 3, r.count("corrections WHERE next_call IS NULL AND month <> ''"))
	require.Positive(r.t, r.count("statements"))
	require.Equal(r.t, 3*r.count("audit_entries WHERE action = 'month.close'"), r.count("river_job WHERE kind = 'export'"))
	require.Positive(r.t, r.count("corrections WHERE corrects <> ''"))
	problems, err := r.Billing.Verify(r.t.Context(), authz.System())
	require.NoError(r.t, err)
	require.Empty(r.t, problems)
}

// requireUsable checks that all that is announced works.
func (r *replica) requireUsable(d *Demo) {
	r.t.Helper()
	ctx, announced := r.t.Context(), d.Announcement("http://127.0.0.1:8080")
	for _, secret := range []string{d.credentials.Password, d.credentials.Token, d.credentials.AgentKey} {
		require.Contains(r.t, announced, secret)
	}
	for _, p := range signIns {
		require.Contains(r.t, announced, p.email)
		session, err := r.Accounts.SignIn(ctx, p.email, d.credentials.Password, "")
		require.NoError(r.t, err)
		actor, err := r.Accounts.AuthenticateSession(ctx, session)
		require.NoError(r.t, err)
		if p.team != "" {
			actor.Role = actor.Teams[0].Role
		}
		require.Equal(r.t, p.role, actor.Role)
	}
	admin, err := r.Accounts.AuthenticateBearer(ctx, d.credentials.Token)
	require.NoError(r.t, err)
	require.Equal(r.t, authz.Admin, admin.Role)
	caller, err := r.Accounts.AuthenticateBearer(ctx, d.credentials.AgentKey)
	require.NoError(r.t, err)
	require.Equal(r.t, keyName, caller.Name)
}
