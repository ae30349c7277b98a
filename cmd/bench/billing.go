package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"skillyard/internal/money"
)

// billing measures pages, exports and paid calls on a ledger with a long past.
func billing(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "full", func(full installation) error {
		onFull, err := full.shop(ctx, "ledger", r.upstream.url)
		if err != nil {
			return err
		}
		began := time.Now()
		if err := full.addHistory(ctx, historySQL, o.calls, 1); err != nil {
			return err
		}
		fmt.Printf("Seeded %d calls by 300 teams to %d skills in %.0f s.\n", o.calls, historySkills, time.Since(began).Seconds())
		now := time.Now().UTC()
		lastMonth := time.Date(now.Year(), now.Month()-1, 1, 0, 0, 0, 0, time.UTC)
		if err := errors.Join(streamExports(ctx, full, lastMonth, now), timeBillingPages(ctx, full, o, lastMonth)); err != nil {
			return err
		}
		return r.install(ctx, o, "empty", func(empty installation) error {
			onEmpty, err := empty.shop(ctx, "ledger", r.upstream.url)
			if err != nil {
				return err
			}
			onEmpty.name, onFull.name = "empty ledger", "full ledger"
			if err := compare(ctx, o, []int{1, 32}, onEmpty, onFull); err != nil {
				return err
			}
			return full.admin.checkBooks(ctx, "ledger", money.Amount(onFull.successes)*price)
		})
	})
}

func (in installation) shop(ctx context.Context, name, url string) (*target, error) {
	return (&rig{server: in.server, admin: in.admin}).shop(ctx, name, url, "")
}

// billingPages are timed for last month, which is whole. team-0 spends the most, and team-299 little.
var billingPages = []string{
	"/billing?", "/billing?order=name&", "/billing/net?", "/billing/debts?", "/billing/debts?order=team&", "/billing/by-cost-centre?",
	"/billing/ledger?", "/billing/ledger?kind=refund&", "/billing/ledger?kind=granted&", "/billing/ledger?kind=net&",
	"/billing/ledger?kind=cost&cost_centre=CC-7&", "/billing/ledger?kind=cost&team=team-0&",
	"/teams/team-0/billing?", "/teams/team-0/billing?by=agent&", "/teams/team-0/billing?by=day&", "/teams/team-0/billing/earnings?",
	"/teams/team-0/billing/ledger?", "/teams/team-0/billing/ledger?kind=granted&", "/teams/team-299/billing/ledger?",
	"/billing/budgets?", "/billing/statements?", "/billing/corrections?", "/billing/exports?", "/billing/ledger?cost_centre=(none)&",
	"/teams/team-0/billing/budget?", "/teams/team-0/billing/caps?", "/teams/team-0/billing/statements?",
}

func timeBillingPages(ctx context.Context, in installation, o options, lastMonth time.Time) error {
	const email = "finance@example.com"
	if err := in.admin.post(ctx, "/users", map[string]string{"email": email, "name": "Benchmark Finance", "role": "finance"}, nil); err != nil {
		return err
	}
	cookies, err := in.admin.signIn(ctx, email)
	if err != nil {
		return err
	}
	var rareSkill, skill string
	err = in.database.Pool.QueryRow(ctx, `
		SELECT (array_agg(name ORDER BY calls))[1], (array_agg(name ORDER BY calls DESC))[1] FROM (
			SELECT s.name, sum(calls) AS calls FROM ledger_days JOIN skills s ON s.current_version_id = version_id GROUP BY 1) used`).Scan(&rareSkill, &skill)
	if err != nil {
		return err
	}
	day := "day=" + lastMonth.Format(time.DateOnly)
	paths := []string{"/", "/billing", "/teams/team-0", "/teams/team-0/billing", "/billing/ledger?" + day, "/teams/team-0/billing/ledger?" + day,
		"/teams/team-0/billing/statements/" + lastMonth.Format("2006-01")}
	for _, page := range append(billingPages, "/billing/ledger?skill="+rareSkill+"&", "/billing/ledger?skill="+skill+"&") {
		paths = append(paths, page+"month="+lastMonth.Format("2006-01"))
	}
	fmt.Printf("%8s %8s  %s\n", "p50 ms", "worst", "page, as finance")
	for _, path := range paths {
		times := make([]float64, 2*o.rounds)
		for i := range times {
			sent := time.Now()
			if err := (shopper{server: in.server, cookies: cookies}).get(ctx, path, "Benchmark Finance"); err != nil {
				return err
			}
			times[i] = 1e3 * time.Since(sent).Seconds()
		}
		fmt.Printf("%8.1f %8.1f  %s\n", median(times), slices.Max(times), path)
	}
	return nil
}
