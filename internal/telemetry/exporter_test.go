package telemetry

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"skillyard/internal/fault"
	"skillyard/internal/gateway"
)

type settlingMeter struct {
	gateway.Meter
	err error
}

func (m settlingMeter) Settle(context.Context, *gateway.Settlement) error { return m.err }

const traceID, parentSpan = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"

func retriedCall() *gateway.Settlement {
	const private = "private"
	began := time.Unix(1_800_000_000, 0)
	return &gateway.Settlement{
		Result: &gateway.Result{
			CallID: gateway.NewCallID(began), TraceID: traceID, Skill: "echo", Version: "1.0.0", StartedAt: began, Duration: 9 * time.Millisecond,
			Outcome: gateway.Refused, Err: fault.Refusal("NO\xff", private), Data: []byte(private), InvokedBy: private,
		},
		Trace: gateway.Trace{
			ParentSpan: parentSpan, Task: private, EndUser: private, Log: private, Input: gateway.Payload{Preview: private},
			Decisions: []gateway.Decision{{At: 3 * time.Millisecond, Stage: "retry", Reason: "It failed."}},
			Attempts: []gateway.AttemptTrace{
				{Start: time.Millisecond, Took: 2 * time.Millisecond, Outcome: gateway.Failed, Code: fault.SkillFailed, Message: private, Blocked: []string{private}},
				{Start: 5 * time.Millisecond, Took: 4 * time.Millisecond, Outcome: gateway.Refused},
			},
		},
	}
}

func start(t *testing.T, collect http.HandlerFunc) (*Exporter, *bytes.Buffer) {
	server := httptest.NewServer(collect)
	t.Cleanup(server.Close)
	var log bytes.Buffer
	e, err := New(server.URL+"/", []string{"Authorization=Basic%20YQ==", " x-org = a"}, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	return e, &log
}

func TestCallsBecomeSpansInBatchesAndAreFlushedAtStop(t *testing.T) {
	var spans []*tracepb.Span
	e, log := start(t, func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, []string{"/v1/traces", "application/x-protobuf", "Basic YQ==", "a"},
			[]string{r.URL.Path, r.Header.Get("Content-Type"), r.Header.Get("Authorization"), r.Header.Get("X-Org")})
		body, _ := io.ReadAll(r.Body)
		assert.False(t, bytes.Contains(body, []byte("private")))
		var request collectorpb.ExportTraceServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &request))
		batch := request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()
		assert.LessOrEqual(t, len(batch), 3*maxBatch)
		spans = append(spans, batch...)
	})
	require.Error(t, e.Wrap(settlingMeter{err: errors.New("not settled")}).Settle(t.Context(), retriedCall()))
	s := retriedCall()
	for range 1200 {
		require.NoError(t, e.Wrap(settlingMeter{}).Settle(t.Context(), s))
	}
	e.Close()
	require.Empty(t, log.String())
	require.Len(t, spans, 3*1200)

	call, failed, refused := spans[0], spans[1], spans[2]
	for i, span := range spans[:3] {
		require.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()))
		require.Equal(t, gateway.SpanID(s.Result.CallID, i), [8]byte(span.GetSpanId()))
	}
	require.Equal(t, tracepb.Span_SPAN_KIND_SERVER, call.GetKind())
	require.Equal(t, parentSpan, hex.EncodeToString(call.GetParentSpanId()))
	require.Equal(t, call.GetSpanId(), failed.GetParentSpanId())
	require.Equal(t, "retry", call.GetEvents()[0].GetName())
	require.EqualValues(t, 3*time.Millisecond, call.GetEvents()[0].GetTimeUnixNano()-call.GetStartTimeUnixNano())
	require.Equal(t, call.GetEndTimeUnixNano(), refused.GetEndTimeUnixNano())
	require.Equal(t, tracepb.Status_STATUS_CODE_ERROR, failed.GetStatus().GetCode())
	require.Nil(t, refused.GetStatus())
}

func TestACollectorThatHangsOrFailsHoldsUpNoCall(t *testing.T) {
	release := make(chan struct{})
	e, log := start(t, func(w http.ResponseWriter, _ *http.Request) {
		<-release
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	s := retriedCall()
	for range 2 * maxQueued {
		require.NoError(t, e.Wrap(settlingMeter{}).Settle(t.Context(), s))
	}
	require.Positive(t, e.overflowed.Load())
	close(release)
	e.Close()
	require.Contains(t, log.String(), "503 Service Unavailable")
	require.LessOrEqual(t, bytes.Count(log.Bytes(), []byte("\n")), 2)
}

func TestSettings(t *testing.T) {
	off, err := New("", nil, nil)
	require.NoError(t, err)
	require.Equal(t, settlingMeter{}, off.Wrap(settlingMeter{}))
	off.Close()
	_, err = New("", []string{"a=b"}, nil)
	require.ErrorContains(t, err, "needs --otlp-endpoint")

	for given, want := range map[string]string{"": "/v1/traces", "/v1/traces/": "/v1/traces", "/otlp": "/otlp/v1/traces"} {
		c, err := newCollector("http://127.0.0.1"+given, nil)
		require.NoError(t, err)
		require.Equal(t, "http://127.0.0.1"+want, c.url)
	}
	_, err = newCollector("localhost:4318", nil)
	require.ErrorContains(t, err, "http or https")
	for _, header := range []string{"Authorization: hush", "a=hush%", "a=hush%0A", "=hush"} {
		_, err = newCollector("http://127.0.0.1", []string{header})
		require.ErrorContains(t, err, "NAME=VALUE")
		require.NotContains(t, err.Error(), "hush")
	}
}
