package api

import (
	"context"
	"maps"
	"net/http"
	"time"

	"skillyard/internal/app/monitoring"
	"skillyard/internal/authz"
	"skillyard/internal/gateway"
	"skillyard/internal/health"
)

// Health is how a skill did over a window.
type Health struct {
	Window           string           `json:"window"`
	Calls            int64            `json:"calls" doc:"Calls that were the skill's to answer: not cache hits, and not callers' mistakes."`
	Errors           int64            `json:"errors"`
	ErrorRate        float64          `json:"error_rate" doc:"From 0 to 1."`
	ErrorsByCode     map[string]int64 `json:"errors_by_code"`
	P50              float64          `json:"p50_ms"`
	P95              float64          `json:"p95_ms"`
	P99              float64          `json:"p99_ms"`
	Score            *float64         `json:"score" doc:"From 0 to 1; null without calls."`
	Grade            health.Grade     `json:"grade" enum:"healthy,degraded,failing,no_data"`
	Breaker          gateway.Stage    `json:"breaker" enum:"closed,open,half_open"`
	Refusals         int64            `json:"refusals" doc:"The skill's own refusals."`
	RefusalsByCode   map[string]int64 `json:"refusals_by_code"`
	Slow             int64            `json:"slow" doc:"Answers later than sla.p99_ms or, without one, than half the timeout."`
	SchemaViolations int64            `json:"schema_violations"`
	Fallbacks        int64            `json:"fallbacks"`
	CacheHits        int64            `json:"cache_hits"`
	Mistakes         int64            `json:"caller_mistakes" doc:"Calls turned away for bad input, no budget or a rate limit."`
	MistakesByCode   map[string]int64 `json:"caller_mistakes_by_code"`
}

func (a *API) mountHealth() {
	route(a, op{"get-health", http.MethodGet, "/skills/{name}/health", 0, "Health", "Read a skill's health"}, a.getHealth)
}

type healthInput struct {
	SkillPath
	Window  string `query:"window" doc:"5m, 1h, 24h (the default), 7d or 30d."`
	Version string `query:"version" doc:"All versions unless given."`
}

func (a *API) getHealth(ctx context.Context, actor authz.Actor, in *healthInput) (Health, error) {
	summary, err := a.app.Monitoring.VersionSummary(ctx, actor, in.Name, in.Version, in.Window)
	return healthOf(summary), err
}

func healthOf(s monitoring.Summary) Health {
	breaker := gateway.Closed
	if s.Breaker == gateway.Open || s.Breaker == gateway.HalfOpen {
		breaker = s.Breaker
	}
	return Health{
		Window: s.Window.Name, Calls: s.Calls, Errors: s.Errors, ErrorRate: s.ErrorRate(), ErrorsByCode: byCode(s.ErrorCodes),
		P50: percentile(s.Latency, 50), P95: percentile(s.Latency, 95), P99: percentile(s.Latency, 99),
		Score: s.Score(), Grade: s.Grade(), Breaker: breaker, Refusals: s.Refusals, RefusalsByCode: byCode(s.RefusalCodes), Slow: s.Slow,
		SchemaViolations: s.Violations, Fallbacks: s.Fallbacks, CacheHits: s.CacheHits, Mistakes: s.Mistakes, MistakesByCode: byCode(s.MistakeCodes),
	}
}

func percentile(latency health.Histogram, p int64) float64 {
	return float64(latency.Percentile(p).Round(time.Microsecond)) / float64(time.Millisecond)
}

// byCode is an empty object, and not null, when there is nothing to count.
func byCode(counts map[string]int64) map[string]int64 {
	object := map[string]int64{}
	maps.Copy(object, counts)
	return object
}
