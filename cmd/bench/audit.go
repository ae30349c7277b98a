package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// auditEntriesSQL writes a year of entries. The server's own actor is a fifth of them and never has a team,
// and the first team a third: so some filters are each common, and together match nothing.
const auditEntriesSQL = `
	INSERT INTO audit_entries (at, actor, actor_name, address, action, team_id, target, before, after)
	SELECT now() - interval '365 days' * (1 - n / $3::float8),
		CASE WHEN n % 5 = 0 THEN 'system' ELSE 'user:person-' || n % 9973 || '@example.com' END, 'Benchmark Person', '192.0.2.1',
		CASE WHEN n % 4 = 0 THEN 'session.start' WHEN n % 7 = 0 THEN 'access.refuse' ELSE 'thing' || n % 29 || '.verb' || n % 6 END,
		CASE WHEN n % 5 = 0 THEN 0 WHEN n % 3 = 0 THEN (SELECT id FROM teams WHERE slug = 'audited') ELSE 1000 + n % 997 END,
		CASE WHEN n % 11 < 3 THEN 'busy' ELSE 'skill-' || n % 4999 END || ' 1.0.' || n % 13, '{"role": "member"}', '{"role": "owner"}'
	FROM generate_series($1::int, $2::int) n`

// auditLog times the audit page under each filter, over as many entries as -calls says.
func auditLog(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "audit", func(in installation) error {
		const email, step = "auditor@example.com", 50_000
		err := errors.Join(
			in.admin.post(ctx, "/teams", map[string]string{"slug": "audited", "name": "Audited"}, nil),
			in.admin.post(ctx, "/users", map[string]string{"email": email, "name": "Benchmark Auditor", "role": "auditor"}, nil))
		began := time.Now()
		for first := 1; first <= o.calls && err == nil; first += step {
			_, err = in.database.Pool.Exec(ctx, auditEntriesSQL, first, min(first+step-1, o.calls), o.calls)
		}
		if err == nil {
			_, err = in.database.Pool.Exec(ctx, "VACUUM ANALYZE")
		}
		if err != nil {
			return err
		}
		fmt.Printf("Wrote and linked %d entries in %.0f s.\n", o.calls, time.Since(began).Seconds())
		cookies, err := in.admin.signIn(ctx, email)
		if err != nil {
			return err
		}
		return errors.Join(timeAuditPage(ctx, shopper{server: in.server, cookies: cookies}, o), timeVerifying(ctx, in))
	})
}

func timeAuditPage(ctx context.Context, auditor shopper, o options) error {
	const some, none = "Benchmark Person", "No entries match"
	longAgo := time.Now().AddDate(0, -11, 0).Format(time.DateOnly)
	fmt.Println("Median and worst in ms:")
	for _, page := range [][2]string{
		{"", some}, {"cursor=1000", some}, {"to=" + longAgo, some}, {"from=" + longAgo + "&to=" + longAgo, some},
		{"who=system", some}, {"who=person-7@example.com", some}, {"who=nobody@example.com", none},
		{"q=thing1", some}, {"q=nothing", none}, {"kind=change", some}, {"kind=refusal", some}, {"kind=export", none},
		{"team=audited", some}, {"target=busy", some}, {"target=skill-7", some}, {"target=busy+1.0.3", some}, {"target=busy+9", none},
		{"who=system&team=audited", none}, {"who=system&team=audited&target=busy", none},
		{"team=audited&target=busy&kind=refusal&to=" + longAgo, some},
	} {
		times := make([]float64, 2*o.rounds)
		for i := range times {
			sent := time.Now()
			if err := auditor.get(ctx, "/admin/audit?"+page[0], page[1]); err != nil {
				return err
			}
			times[i] = 1e3 * time.Since(sent).Seconds()
		}
		fmt.Printf("%6.0f /%4.0f  /admin/audit?%s\n", median(times), slices.Max(times), page[0])
	}
	return nil
}

func timeVerifying(ctx context.Context, in installation) error {
	var check struct {
		Problems []string
		Entries  int
	}
	began := time.Now()
	if err := in.admin.get(ctx, "/audit/verify", &check); err != nil {
		return err
	}
	if len(check.Problems) > 0 {
		return errors.New(check.Problems[0])
	}
	fmt.Printf("Verified %d entries in %.1f s.\n", check.Entries, time.Since(began).Seconds())
	return nil
}

// awaitSealing lets the server seal calls that were added by SQL, so that it is idle when timing starts.
func (in installation) awaitSealing(ctx context.Context) error {
	for {
		var unsealed bool
		err := in.database.Pool.QueryRow(ctx, "SELECT coalesce((SELECT max(serial) FROM calls) > coalesce(max(last_serial), 0), false) FROM audit_batches").Scan(&unsealed)
		if err != nil || !unsealed {
			return err
		}
		time.Sleep(time.Second)
	}
}
