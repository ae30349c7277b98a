package main

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"skillyard/internal/calls"
	"skillyard/internal/db"
)

//go:embed growth.sql
var growthSQL string

const (
	growthMonths = 11
	pageLimitMS  = 200
)

// growth times every page that reads calls or the ledger, after a year of calls.
func growth(ctx context.Context, r *rig, o options) error {
	folder := &rig{dir: cmp.Or(o.keep, r.dir)}
	if err := os.MkdirAll(folder.dir, 0o711); err != nil {
		return err
	}
	return folder.install(ctx, o, "growth", func(in installation) error {
		var filled bool
		if err := in.database.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM calls)").Scan(&filled); err != nil {
			return err
		}
		if !filled {
			if err := in.addYear(ctx, r.upstream.url, 10*o.calls); err != nil {
				return err
			}
		}
		if err := in.admin.closeMonths(ctx); err != nil {
			return err
		}
		return timeGrownPages(ctx, in, o)
	})
}

// closeMonths leaves only this month and the last open, as a year of use would.
func (a admin) closeMonths(ctx context.Context) error {
	var months struct {
		Items []struct{ Month, Status string }
	}
	err := a.get(ctx, "/billing/months", &months)
	for i := len(months.Items) - 1; i > 1 && err == nil; i-- {
		if month := months.Items[i]; month.Status != "closed" {
			err = a.post(ctx, "/billing/months/"+month.Month+"/close", struct{}{}, nil)
		}
	}
	return err
}

func (in installation) addYear(ctx context.Context, upstream string, count int) error {
	began := time.Now()
	// Or the server would be removing a year of payloads while pages are timed.
	keep := []byte(`{"public_days": 3650, "internal_days": 3650, "confidential_days": 3650}`)
	if err := in.admin.send(ctx, http.MethodPut, "/privacy/retention", "application/json", keep, nil); err != nil {
		return err
	}
	if _, err := in.shop(ctx, "grown", upstream); err != nil {
		return err
	}
	// The first partition would take the whole past, which a year of use would have spread over twelve.
	err := in.database.Tx(ctx, func(tx db.Tx) error {
		var first string
		if err := tx.Raw("SELECT min(inhrelid)::regclass::text FROM pg_inherits WHERE inhparent = 'calls'::regclass").Scan(&first).Error; err != nil {
			return err
		}
		months := []time.Time{}
		for back := -1; back <= growthMonths; back++ {
			months = append(months, monthsAgo(back))
		}
		return errors.Join(tx.Lock("partitions of calls"), tx.Exec("DROP TABLE "+first).Error, calls.MakePartitions(tx, months...))
	})
	if err == nil {
		err = in.addHistory(ctx, growthSQL, count, growthMonths)
	}
	if err == nil {
		err = in.measure(ctx)
	}
	if err == nil {
		_, err = in.database.Pool.Exec(ctx, "VACUUM ANALYZE measures")
		fmt.Printf("Seeded %d calls over %d months in %.0f s.\n", count, growthMonths+1, time.Since(began).Seconds())
	}
	return err
}

func monthsAgo(n int) time.Time {
	now := time.Now().UTC()
	return time.Date(now.Year(), now.Month()-time.Month(n), 1, 0, 0, 0, 0, time.UTC)
}

// The filters are common, rare, old, and pairs that are each common but together match nothing.
var (
	callPages = strings.Fields(`/ /calls /calls/{call} /calls?id={trace} /calls?trace_id={trace} /calls?cursor={call} /calls?month={old} /calls?day={old}-09
		/calls?team=team-0 /calls?team=team-299 /calls?provider={seller} /calls?provider=team-0 /calls?provider=team-299 /calls?agent={agent} /calls?agent={idle}
		/calls?skill={busy} /calls?skill={rare} /calls?skill={unused} /calls?skill={busy}&month={old} /calls?skill={unused}&team=team-0
		/calls?team=team-0&provider={stranger} /calls?agent={idle}&skill={busy} /calls?outcome=succeeded /calls?outcome=failed /calls?outcome=not_sent
		/calls?outcome=unknown /calls?outcome=cached&team=team-299 /calls?outcome=not_sent&team=team-0 /calls?outcome=refused&agent={idle}
		/calls?outcome=cached&skill={rare} /calls?outcome=refused&team=team-0&skill={unused} /calls?outcome=refused&provider=team-299
		/health /health?window=30d /health/dependencies?window=30d /skills/{busy} /skills/{busy}/health /skills/{busy}/health?window=30d
		/skills/{busy}/versions /teams/team-0 /teams/team-0/agents /teams/team-0/subscriptions /reports`)
	ownersPages = strings.Fields(`/skills/{busy}/releases /skills/{busy}/overrides /skills/{busy}/subscribers /skills/{busy}/settings /skills/{busy}/reviews
		/adoption /admin/audit /admin/audit/calls /admin/privacy /billing/proof /teams/team-0/billing/statements/{old}
		/billing/corrections/refund?skill={busy}&since={yesterday}T00:00&until={yesterday}T23:59`)
	ledgerPages = []string{
		"/billing/ledger?skill={busy}&", "/billing/ledger?skill={rare}&", "/billing/ledger?skill={unused}&team=team-0&", "/billing/ledger?day={yesterday}&",
		"/billing/ledger?caller=agent:{agent}&", "/billing/ledger?caller=agent:{idle}&", "/billing/ledger?team=team-0&provider={stranger}&",
		"/teams/team-0/billing/ledger?skill={unused}&", "/teams/team-0/billing/ledger?caller=agent:{idle}&", "/teams/team-0/billing/ledger?kind=refund&",
		"/teams/team-0/billing/ledger?day={month}-01&", "/teams/{seller}/billing/ledger?kind=earning&", "/teams/{seller}/billing/earnings?",
	}
)

// namesSQL finds what the pages ask for. team-0 calls busy, and never unused or a skill of stranger's.
const namesSQL = `
	WITH zero AS (SELECT id FROM teams WHERE slug = 'team-0'), used AS (
		SELECT s.name, t.slug, sum(calls) AS calls, bool_or(d.team_id = zero.id) AS by_zero
		FROM ledger_days d JOIN skills s ON s.current_version_id = version_id JOIN teams t ON t.id = s.team_id, zero GROUP BY 1, 2
	), old AS (SELECT id, trace_id FROM calls WHERE team_id = (TABLE zero) AND trace_id IS NOT NULL ORDER BY id LIMIT 1 OFFSET 100)
	SELECT ARRAY['{call}', (SELECT id::text FROM old), '{trace}', (SELECT trace_id FROM old),
		'{busy}', (SELECT name FROM used WHERE by_zero ORDER BY calls DESC LIMIT 1), '{rare}', (SELECT name FROM used ORDER BY calls LIMIT 1),
		'{unused}', (SELECT name FROM used WHERE NOT by_zero AND slug <> 'team-0' ORDER BY calls DESC LIMIT 1),
		'{seller}', (SELECT slug FROM used GROUP BY 1 ORDER BY sum(calls) DESC LIMIT 1),
		'{stranger}', (SELECT slug FROM used GROUP BY 1 ORDER BY bool_or(by_zero), sum(calls) DESC LIMIT 1),
		'{agent}', (SELECT min(id)::text FROM agents WHERE team_id = (TABLE zero)), '{idle}', (SELECT id::text FROM agents WHERE name = 'idle')]`

func timeGrownPages(ctx context.Context, in installation, o options) error {
	var found []string
	if err := in.database.Pool.QueryRow(ctx, namesSQL).Scan(&found); err != nil {
		return err
	}
	yesterday := time.Now().UTC().AddDate(0, 0, -1)
	names := strings.NewReplacer(append(found, "{old}", monthsAgo(growthMonths-1).Format("2006-01"),
		"{month}", yesterday.Format("2006-01"), "{yesterday}", yesterday.Format(time.DateOnly))...)
	everything := slices.Concat(callPages, ownersPages)
	for _, page := range slices.Concat(billingPages, ledgerPages) {
		everything = append(everything, page+"month={month}")
	}
	var timed, slow int
	fmt.Println("Median / worst / mean CPU of the server and PostgreSQL, in ms:")
	for _, reader := range []struct {
		role, team string
		pages      []string
	}{
		{"admin", "", everything}, {"member", "team-0", callPages},
		{"member", "team-299", []string{"/", "/calls", "/calls?outcome=failed", "/calls?skill={busy}", "/calls?team=team-0", "/calls?month={old}"}},
	} {
		cookies, err := in.admin.signInNew(ctx, reader.role, reader.team)
		if err != nil {
			return err
		}
		for _, page := range reader.pages {
			times := make([]float64, 2*o.rounds)
			_, cpuBefore := cpuSecondsOf(os.Getpid())
			for i := range times {
				sent := time.Now()
				if err := (shopper{server: in.server, cookies: cookies}).get(ctx, names.Replace(page), "Benchmark Reader"); err != nil {
					return fmt.Errorf("%s: %w", page, err)
				}
				times[i] = 1e3 * time.Since(sent).Seconds()
			}
			if timed++; median(times) > pageLimitMS {
				slow++
			}
			_, cpu := cpuSecondsOf(os.Getpid())
			fmt.Printf("%6.0f /%5.0f /%4.0f  %s, as %s %s\n", median(times), slices.Max(times), 1e3*(cpu-cpuBefore)/float64(len(times)), page, reader.role, reader.team)
		}
	}
	fmt.Printf("%d of %d pages take more than %d ms at the median.\n", slow, timed, pageLimitMS)
	return nil
}

// signInNew makes a person with a role in the organisation, or in a team if one is named.
func (a admin) signInNew(ctx context.Context, role, team string) ([]*http.Cookie, error) {
	email := strings.ToLower(rand.Text()) + "@example.com"
	person := map[string]string{"email": email, "name": "Benchmark Reader"}
	if team == "" {
		person["role"] = role
	}
	err := a.post(ctx, "/users", person, nil)
	if err == nil && team != "" {
		err = a.send(ctx, http.MethodPut, "/teams/"+team+"/members/"+email, "application/json", []byte(`{"role":"`+role+`"}`), nil)
	}
	if err != nil {
		return nil, err
	}
	return a.signIn(ctx, email)
}
