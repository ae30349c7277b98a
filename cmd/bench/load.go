package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}, Timeout: time.Minute}

// target is one request, sent over and over.
type target struct {
	name        string
	process     *process
	path, token string
	body        string
	// prepare, if set, alters each request.
	prepare func(*http.Request)
	// connect, if set, is called by each caller before a round, and returns what alters that caller's requests.
	connect func(context.Context) (func(*http.Request), error)
	// want is what every reply must contain. One wrong reply ends the run.
	want      []string
	successes int
}

// sample is one round's figures. Times are in milliseconds, and CPU in microseconds a call.
type sample struct{ rate, p50, p99, cpu, databaseCPU float64 }

// load has each caller send its next request as soon as the last is answered.
func (t *target) load(ctx context.Context, callers int, length time.Duration) (sample, error) {
	connected := slices.Repeat([]target{*t}, callers)
	for i := 0; i < callers && t.connect != nil; i++ {
		var err error
		if connected[i].prepare, err = t.connect(ctx); err != nil {
			return sample{}, fmt.Errorf("connect to %s: %w", t.name, err)
		}
	}
	ownBefore, databaseBefore := t.process.cpuSeconds()
	byCaller := make([][]time.Duration, callers)
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for i := range callers {
		group.Go(func() error {
			for sent := start; sent.Sub(start) < length; {
				if err := connected[i].call(ctx); err != nil {
					return err
				}
				answered := time.Now()
				byCaller[i], sent = append(byCaller[i], answered.Sub(sent)), answered
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return sample{}, err
	}
	elapsed := time.Since(start)
	own, database := t.process.cpuSeconds()

	times := slices.Concat(byCaller...)
	slices.Sort(times)
	t.successes += len(times)
	calls := float64(len(times))
	return sample{
		rate: calls / elapsed.Seconds(), p50: 1e3 * times[len(times)/2].Seconds(), p99: 1e3 * times[len(times)*99/100].Seconds(),
		cpu: 1e6 * (own - ownBefore) / calls, databaseCPU: 1e6 * (database - databaseBefore) / calls,
	}, nil
}

func (t *target) call(ctx context.Context) error {
	request, err := newPost(ctx, t.process.url+t.path, t.token, t.body)
	if err != nil {
		return err
	}
	if t.prepare != nil {
		t.prepare(request)
	}
	reply, err := fetch(request)
	if err != nil {
		return err
	}
	for _, part := range t.want {
		if !bytes.Contains(reply, []byte(part)) {
			return fmt.Errorf("%s answered %s, which lacks %s", t.name, reply, part)
		}
	}
	return nil
}

func newPost(ctx context.Context, url, token, body string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, nil
}

func fetch(request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %s", request.Method, request.URL.Path, response.Status, body)
	}
	return body, err
}
