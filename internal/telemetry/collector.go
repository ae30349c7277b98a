package telemetry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"golang.org/x/net/http/httpguts"
	"google.golang.org/protobuf/proto"
)

const (
	tracesPath  = "/v1/traces"
	sendTimeout = 10 * time.Second
	maxReply    = 64 << 10
)

// collector is the far end of OTLP/HTTP.
type collector struct {
	url    string
	header http.Header
	client *http.Client
}

// newCollector's errors quote neither setting, since both may hold a credential.
func newCollector(endpoint string, headers []string) (*collector, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("--otlp-endpoint is the http or https address of a collector, such as http://localhost:4318")
	}
	u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), tracesPath) + tracesPath
	c := &collector{url: u.String(), header: http.Header{}, client: &http.Client{
		Timeout: sendTimeout,
		// A redirect would carry the headers to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	for i, pair := range headers {
		name, escaped, paired := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		value, err := url.PathUnescape(strings.TrimSpace(escaped))
		if !paired || err != nil || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("header %d of --otlp-headers is not NAME=VALUE; in a value, write %%2C for a comma and %%25 for %%", i+1)
		}
		c.header.Add(name, value)
	}
	c.header.Set("Content-Type", "application/x-protobuf")
	return c, nil
}

func (c *collector) send(ctx context.Context, spans []*tracepb.Span) error {
	body, err := proto.Marshal(&collectorpb.ExportTraceServiceRequest{ResourceSpans: []*tracepb.ResourceSpans{{
		Resource:   &resourcepb.Resource{Attributes: attributes{}.text("service.name", "skillyard")},
		ScopeSpans: []*tracepb.ScopeSpans{{Scope: &commonpb.InstrumentationScope{Name: "skillyard/gateway"}, Spans: spans}},
	}}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	response, err := c.client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // The wrapper only adds the address.
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the collector answered %s", response.Status)
	}
	var reply collectorpb.ExportTraceServiceResponse
	if proto.Unmarshal(body, &reply) == nil && reply.GetPartialSuccess().GetRejectedSpans() > 0 {
		return fmt.Errorf("the collector rejected %d spans: %s", reply.GetPartialSuccess().GetRejectedSpans(), reply.GetPartialSuccess().GetErrorMessage())
	}
	return nil
}
