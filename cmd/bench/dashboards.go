package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"skillyard/internal/db"
	"skillyard/internal/health"
)

//go:embed dashboards.sql
var dashboardsSQL string

const (
	watchedSkills = 1000
	// busiest is the first skill, which takes the most calls and is failing.
	busiest = "watched"
	// mostError is how far a percentile may be from the exact one.
	mostError = 0.05
)

// dashboards times the health pages over a long past, and checks their percentiles against the calls.
func dashboards(ctx context.Context, r *rig, o options) error {
	return r.install(ctx, o, "dashboards", func(in installation) error {
		if _, err := in.shop(ctx, busiest, r.upstream.url); err != nil {
			return err
		}
		began := time.Now()
		if err := in.addMeasuredCalls(ctx, o.calls); err != nil {
			return err
		}
		fmt.Printf("Seeded %d calls to %d skills in %.0f s.\n", o.calls, watchedSkills, time.Since(began).Seconds())
		return errors.Join(timeDashboards(ctx, in, o), checkPercentiles(ctx, in))
	})
}

func (in installation) addMeasuredCalls(ctx context.Context, calls int) error {
	if err := newStock().growTo(ctx, in.database, watchedSkills-1); err != nil {
		return err
	}
	sizes := strings.NewReplacer(":calls", strconv.Itoa(calls), ":skills", strconv.Itoa(watchedSkills))
	if err := in.database.Change(ctx, func(tx db.Tx) error { return tx.Exec(sizes.Replace(dashboardsSQL)).Error }); err != nil {
		return err
	}
	if err := errors.Join(in.measure(ctx), in.awaitSealing(ctx)); err != nil {
		return err
	}
	for _, upkeep := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		if _, err := in.database.Pool.Exec(ctx, upkeep); err != nil {
			return err
		}
	}
	return nil
}

// measure counts the last month's calls with the server's own code, a day at a time, so that rows lie in order of time as they would.
func (in installation) measure(ctx context.Context) error {
	classes := map[string]health.Class{"failed": health.Error, "refused": health.Refusal, "rejected": health.Mistake}
	rows, err := in.database.Pool.Query(ctx, "SELECT skill_id, version_id, started_at, duration_us * 1000, outcome, coalesce(error->>'code', '') FROM calls "+
		"WHERE id > lowest_call_id(now() - interval '31 days') ORDER BY id")
	if err != nil {
		return err
	}
	var (
		skill, version int64
		at, day        time.Time
		outcome        string
		o              health.Observation
	)
	tally := health.Tally{}
	_, err = pgx.ForEachRow(rows, []any{&skill, &version, &at, (*int64)(&o.Took), &outcome, &o.Code}, func() (err error) {
		if start := health.Day.Start(at); !start.Equal(day) {
			err = tally.Store(ctx, in.database, time.Now())
			tally, day = health.Tally{}, start
		}
		o.Class = classes[outcome]
		tally.Observe(skill, version, at, o)
		return err
	})
	return errors.Join(err, tally.Store(ctx, in.database, time.Now()))
}

func timeDashboards(ctx context.Context, in installation, o options) error {
	const email = "overseer@example.com"
	if err := in.admin.post(ctx, "/users", map[string]string{"email": email, "name": "Benchmark Admin", "role": "admin"}, nil); err != nil {
		return err
	}
	admin, err := in.admin.signIn(ctx, email)
	if err != nil {
		return err
	}
	member, err := in.admin.signInMember(ctx, "team-0")
	if err != nil {
		return err
	}
	const skill = "/skills/" + busiest + "/health"
	fmt.Print("Median / worst / mean CPU of the server and PostgreSQL, in ms, by window:\n")
	for _, window := range health.Windows {
		fmt.Printf("%16s", window.Name)
	}
	fmt.Println()
	for _, page := range []struct {
		path, who string
		cookies   []*http.Cookie
	}{
		{"/", "an administrator", admin}, {"/health", "an administrator", admin}, {skill, "an administrator", admin},
		{"/health", "a member", member}, {"/health/dependencies", "a member", member}, {skill, "a subscriber", member},
		{"/api/v1/health", "an administrator", nil}, {"/api/v1" + skill + "/timeline", "an administrator", nil}, {"/api/v1" + skill + "/failures", "an administrator", nil},
	} {
		reader, want := shopper{server: in.server, cookies: page.cookies}, "Benchmark"
		if page.cookies == nil {
			reader.key, want = in.admin.token, `{"`
		}
		for _, window := range health.Windows {
			times := make([]float64, 2*o.rounds)
			_, cpuBefore := cpuSecondsOf(os.Getpid())
			for i := range times {
				sent := time.Now()
				if err := reader.get(ctx, page.path+"?window="+window.Name, want); err != nil {
					return err
				}
				times[i] = 1e3 * time.Since(sent).Seconds()
			}
			_, cpu := cpuSecondsOf(os.Getpid())
			fmt.Printf("%6.0f /%3.0f /%3.0f", median(times), slices.Max(times), 1e3*(cpu-cpuBefore)/float64(len(times)))
		}
		fmt.Printf("  %s, as %s\n", page.path, page.who)
	}
	return nil
}

// checkPercentiles compares what the API says of every twentieth skill with PostgreSQL's exact percentiles.
func checkPercentiles(ctx context.Context, in installation) error {
	worst, checked := 0.0, 0
	for _, window := range []health.Window{health.OneDay, health.SevenDays, health.ThirtyDays} {
		rows, err := in.database.Pool.Query(ctx, `
			SELECT s.name, count(*), percentile_disc(ARRAY[0.5, 0.95, 0.99]) WITHIN GROUP (ORDER BY duration_us / 1e3::float8)
			FROM skills s JOIN calls ON skill_id = s.id WHERE s.id % 20 = 1 AND outcome <> 'rejected' AND started_at >= $1 GROUP BY 1`, window.Since(time.Now()))
		if err != nil {
			return err
		}
		var name string
		var calls float64
		var exact []float64
		_, err = pgx.ForEachRow(rows, []any{&name, &calls, &exact}, func() error {
			var reply map[string]any
			if err := in.admin.send(ctx, http.MethodGet, "/skills/"+name+"/health?window="+window.Name, "", nil, &reply); err != nil {
				return err
			}
			// The counts differ only if the window moved on between the two readings.
			for i, field := range []string{"p50_ms", "p95_ms", "p99_ms"} {
				if got, _ := reply[field].(float64); reply["calls"] == calls {
					worst, checked = max(worst, math.Abs(got/exact[i]-1)), checked+1
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	fmt.Printf("The worst of %d percentiles is %.1f%% from the exact one.\n", checked, 100*worst)
	if checked == 0 || worst > mostError {
		return errors.New("the percentiles are not those of the calls")
	}
	return nil
}
