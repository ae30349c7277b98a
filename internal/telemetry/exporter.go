// Package telemetry exports each settled call as OpenTelemetry spans, over OTLP/HTTP.
package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"

	"skillyard/internal/gateway"
)

const (
	// maxQueued and maxBatch count calls.
	maxQueued = 4096
	maxBatch  = 512

	sendEvery    = time.Second
	flushTimeout = 5 * time.Second
	warnEvery    = time.Minute
)

var errQueueFull = errors.New("the collector is not keeping up")

// Exporter sends spans in the background, and drops them rather than hold up a call.
// A nil Exporter exports nothing, at no cost.
type Exporter struct {
	collector  *collector
	log        *slog.Logger
	queue      chan *call
	overflowed atomic.Int64
	stop, done chan struct{}
	abort      context.CancelFunc

	// Only run touches these.
	lost     int64
	cause    error
	warnedAt time.Time
}

// New starts an exporter, or returns nil if there is no endpoint. Each header is NAME=VALUE.
func New(endpoint string, headers []string, log *slog.Logger) (*Exporter, error) {
	if endpoint == "" {
		if len(headers) > 0 {
			return nil, errors.New("--otlp-headers needs --otlp-endpoint")
		}
		return nil, nil
	}
	to, err := newCollector(endpoint, headers)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancel(context.Background())
	e := &Exporter{
		collector: to, log: log, queue: make(chan *call, maxQueued), stop: make(chan struct{}), done: make(chan struct{}), abort: abort,
	}
	go e.run(ctx)
	return e, nil
}

// Wrap returns a meter that exports each call once it has settled.
func (e *Exporter) Wrap(meter gateway.Meter) gateway.Meter {
	if e == nil {
		return meter
	}
	return exportingMeter{meter, e}
}

type exportingMeter struct {
	gateway.Meter
	exporter *Exporter
}

func (m exportingMeter) Settle(ctx context.Context, settlement *gateway.Settlement) error {
	if err := m.Meter.Settle(ctx, settlement); err != nil {
		return err
	}
	select {
	case m.exporter.queue <- callOf(settlement):
	default:
		m.exporter.overflowed.Add(1)
	}
	return nil
}

// Close sends what is queued, and gives up on it after five seconds.
func (e *Exporter) Close() {
	if e == nil {
		return
	}
	defer e.abort()
	defer time.AfterFunc(flushTimeout, e.abort).Stop()
	close(e.stop)
	<-e.done
}

func (e *Exporter) run(ctx context.Context) {
	defer close(e.done)
	ticker := time.NewTicker(sendEvery)
	defer ticker.Stop()
	var batch []*call
	for stopping := false; !stopping || len(e.queue) > 0; {
		select {
		case c := <-e.queue:
			batch = append(batch, c)
		case <-e.stop:
			stopping = true
		case <-ticker.C:
			e.send(ctx, batch)
			batch = nil
		}
		if len(batch) == maxBatch {
			e.send(ctx, batch)
			batch = nil
		}
	}
	e.warnedAt = time.Time{}
	e.send(ctx, batch)
}

// send tries once: a collector that is down must not make spans pile up.
func (e *Exporter) send(ctx context.Context, batch []*call) {
	if n := e.overflowed.Swap(0); n > 0 {
		e.lost, e.cause = e.lost+n, errQueueFull
	}
	if len(batch) > 0 {
		var spans []*tracepb.Span
		for _, c := range batch {
			spans = append(spans, c.spans()...)
		}
		if err := e.collector.send(ctx, spans); err != nil {
			e.lost, e.cause = e.lost+int64(len(batch)), err
		}
	}
	if e.lost > 0 && time.Since(e.warnedAt) > warnEvery {
		e.log.Warn("some calls' spans were not exported", "calls", e.lost, "error", e.cause)
		e.lost, e.warnedAt = 0, time.Now()
	}
}
