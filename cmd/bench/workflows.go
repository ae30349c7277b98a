package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"skillyard/internal/money"
)

const (
	waitingRuns = 10_000
	// firstRuns warm the server, and give the figures to compare with.
	firstRuns = 100
	// spareGoroutines allows for the jobs and connections that come and go.
	spareGoroutines = 25

	askingSteps = `steps:
  - {id: first, skill: %[1]s, input: {message: "${input.message}"}}
  - {id: check, approval: {role: owner, message: "${steps.first.message}"}}
  - {id: last, skill: %[1]s, input: {message: "${steps.first.message}"}}
`
)

// waitingWorkflows leaves many runs waiting for approval, weighs the idle server, and then lets them all finish.
func waitingWorkflows(ctx context.Context, r *rig, o options) error {
	const name, echo = "workflow", "workflow-echo"
	err := errors.Join(
		r.admin.post(ctx, "/teams", map[string]string{"slug": name + "-seller", "name": name}, nil),
		r.admin.publish(ctx, name+"-seller", fmt.Sprintf(echoManifest+"endpoints: {http: %q}\n", echo, r.upstream.url), ""),
		r.admin.publish(ctx, name+"-seller", fmt.Sprintf(echoManifest, name)+fmt.Sprintf(askingSteps, echo), ""))
	if err != nil {
		return err
	}
	key, err := r.admin.addBuyer(ctx, name+"-buyer", name)
	if err != nil {
		return err
	}
	agent, runs := admin{url: r.server.url, token: key}, make([]string, max(min(o.calls, waitingRuns), 2*firstRuns))
	var goroutines []float64
	for _, part := range []struct{ from, to int }{{0, firstRuns}, {firstRuns, len(runs)}} {
		err := forEachRun(ctx, runs[part.from:part.to], func(ctx context.Context, id *string) error {
			var reply struct {
				Metadata struct {
					CallID string `json:"call_id"`
				}
			}
			err := agent.post(ctx, "/skills/"+name+"/invoke", json.RawMessage(`{"input":`+message+`}`), &reply)
			*id = reply.Metadata.CallID
			return err
		})
		if err = errors.Join(err, r.awaitRunsAtRest(ctx)); err != nil {
			return err
		}
		idle, err := r.weighIdle(ctx)
		if err != nil {
			return err
		}
		goroutines = append(goroutines, idle.goroutines)
		fmt.Printf("%6d waiting  %4.0f goroutines  %4.0f MiB of heap  idle CPU %.1f%% in the server and %.1f%% in PostgreSQL\n",
			part.to, idle.goroutines, idle.heap/(1<<20), 100*idle.cpu, 100*idle.databaseCPU)
	}
	if goroutines[1] > goroutines[0]+spareGoroutines {
		return errors.New("waiting runs hold goroutines")
	}

	// An approval is refused unless its run is waiting, and only a run that succeeds is charged.
	began := time.Now()
	err = forEachRun(ctx, runs, func(ctx context.Context, id *string) error {
		return r.admin.post(ctx, "/runs/"+*id+"/approve", map[string]string{"step": "check"}, nil)
	})
	if err = errors.Join(err, r.awaitRunsAtRest(ctx)); err != nil {
		return err
	}
	fmt.Printf("Approved, they all finish, at %.0f a second.\n", float64(len(runs))/time.Since(began).Seconds())
	return r.admin.checkBooks(ctx, name, money.Amount(len(runs))*price)
}

func forEachRun(ctx context.Context, runs []string, do func(context.Context, *string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for i := range runs {
		group.Go(func() error { return do(ctx, &runs[i]) })
	}
	return group.Wait()
}

func (r *rig) awaitRunsAtRest(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Minute)
	defer cancel()
	for ; ; time.Sleep(200 * time.Millisecond) {
		var found struct{ Items []struct{} }
		if err := r.admin.get(ctx, "/runs?limit=1&state=running", &found); err != nil || len(found.Items) == 0 {
			return err
		}
	}
}

// idleServer gives the heap in bytes, and CPU as a share of one core.
type idleServer struct{ goroutines, heap, cpu, databaseCPU float64 }

func (r *rig) weighIdle(ctx context.Context) (idle idleServer, err error) {
	const rest = 10 * time.Second
	// Each open connection has a goroutine.
	client.CloseIdleConnections()
	time.Sleep(rest)
	own, database := r.server.cpuSeconds()
	time.Sleep(rest)
	ownAfter, databaseAfter := r.server.cpuSeconds()
	idle.cpu, idle.databaseCPU = (ownAfter-own)/rest.Seconds(), (databaseAfter-database)/rest.Seconds()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.server.url+"/metrics", nil)
	if err != nil {
		return idle, err
	}
	request.Header.Set("Authorization", "Bearer "+r.admin.token)
	page, err := fetch(request)
	if err != nil {
		return idle, err
	}
	for name, into := range map[string]*float64{"go_goroutines": &idle.goroutines, "go_memstats_heap_alloc_bytes": &idle.heap} {
		line := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(page)
		if line == nil {
			return idle, fmt.Errorf("/metrics has no %s", name)
		}
		if *into, err = strconv.ParseFloat(string(line[1]), 64); err != nil {
			return idle, err
		}
	}
	return idle, nil
}
