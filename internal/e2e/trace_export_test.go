package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"skillyard/internal/servertest"
)

func TestTracesJoinTheCallersAndTheSkillsSpans(t *testing.T) {
	exported, passedOn := make(chan *tracepb.Span, 100), make(chan string, 100)
	collector := servertest.Upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "k", r.Header.Get("X-Key"))
		body, _ := io.ReadAll(r.Body)
		assert.NotContains(t, string(body), "the-")
		var request collectorpb.ExportTraceServiceRequest
		assert.NoError(t, proto.Unmarshal(body, &request))
		for _, span := range request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			exported <- span
		}
	})
	upstream := servertest.Upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			passedOn <- r.Header.Get("Traceparent")
		}
		servertest.Echo(w, r)
	})
	s := servertest.Start(t, func(setup *servertest.Setup) { setup.OTLPEndpoint, setup.OTLPHeaders = collector, []string{"x-key=k"} })
	agent := s.Market(servertest.HTTPSpec("echo", upstream, ""), "", "1")
	for len(passedOn) > 0 {
		<-passedOn
	}

	const traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	const sent = "00-" + traceID + "-00f067aa0ba902b7-01"
	agent.Invoke("echo", servertest.Object{"text": "the-input"}, "Traceparent", sent).Want(http.StatusOK)
	require.Contains(t, agent.Get("/calls/"+traceID).Want(http.StatusOK).At("trace.input.preview"), "the-input")

	next := func() *tracepb.Span {
		select {
		case span := <-exported:
			return span
		case <-time.After(patience):
			require.FailNow(t, "no span came")
			return nil
		}
	}
	call, attempt := next(), next()
	require.Equal(t, sent, fmt.Sprintf("00-%x-%x-01", call.GetTraceId(), call.GetParentSpanId()))
	require.Equal(t, call.GetSpanId(), attempt.GetParentSpanId())
	require.Equal(t, <-passedOn, fmt.Sprintf("00-%x-%x-01", attempt.GetTraceId(), attempt.GetSpanId()))
}
