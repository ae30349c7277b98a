// Package metrics serves Prometheus the figures that its token may see.
package metrics

import (
	"context"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"skillyard/internal/app"
	"skillyard/internal/app/scraping"
	"skillyard/internal/authz"
)

func ofSkill(name, help string, more ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"skill", "team"}, more...), nil)
}

var (
	up          = ofSkill("skill_up_status", "1 if the skill is up, and 0 if its probe fails, its breaker is open or all its recent calls failed.")
	errorRate   = ofSkill("skill_error_rate", "The share of the last five minutes' calls that failed, from 0 to 1.")
	p95         = ofSkill("skill_response_time_p95", "The 95th percentile of the last five minutes' calls, in seconds.")
	violations  = ofSkill("skill_output_schema_violations", "Calls of the last five minutes whose output broke its schema.")
	recentCalls = ofSkill("skill_recent_calls", "Calls of the last five minutes that were the skill's to answer.")
	calls       = ofSkill("skillyard_calls_total", "Calls that this replica has settled.", "outcome")
	duration    = ofSkill("skillyard_call_duration_seconds", "How long this replica's calls took, if the skill ran.")

	jobFailures = prometheus.NewDesc("skillyard_job_consecutive_failures", "Failed runs of a scheduled job in a row, on the replica with the most.", []string{"name"}, nil)
	queued      = prometheus.NewDesc("skillyard_queue_jobs", "Unfinished work in the queue.", []string{"kind", "state"}, nil)
)

// Handler answers a scrape. authenticate finds who asks.
func Handler(a *app.App, authenticate func(echo.Context) (authz.Actor, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		actor, err := authenticate(c)
		if err != nil {
			return err
		}
		ctx, registry := c.Request().Context(), prometheus.NewRegistry()
		skills, err := a.Scraping.Skills(ctx, actor)
		if err != nil {
			return err
		}
		var all series
		for _, skill := range skills {
			all.addSkill(skill)
		}
		if a.Policy.Allows(actor, authz.ReadJobs, authz.Org()) {
			if err := all.addJobs(ctx, a, actor); err != nil {
				return err
			}
			registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		}
		registry.MustRegister(all)
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(c.Response(), c.Request())
		return nil
	}
}

// series is one scrape's figures, as a collector.
type series []prometheus.Metric

func (series) Describe(chan<- *prometheus.Desc) {}

func (s series) Collect(to chan<- prometheus.Metric) {
	for _, metric := range s {
		to <- metric
	}
}

func (s *series) gauge(desc *prometheus.Desc, value float64, labels ...string) {
	*s = append(*s, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...))
}

// addSkill leaves out what is not known, since a zero would pass for health.
func (s *series) addSkill(skill scraping.Skill) {
	name, team, recent := skill.Name, skill.Team, skill.Recent
	if skill.Up != nil {
		s.gauge(up, map[bool]float64{true: 1}[*skill.Up], name, team)
	}
	if recent.Calls > 0 {
		s.gauge(recentCalls, float64(recent.Calls), name, team)
		s.gauge(errorRate, recent.ErrorRate(), name, team)
		s.gauge(violations, float64(recent.Violations), name, team)
	}
	if len(recent.Latency) > 0 {
		s.gauge(p95, recent.Latency.Percentile(95).Seconds(), name, team)
	}
	if skill.Totals == nil {
		return
	}
	for i, outcome := range scraping.Outcomes {
		*s = append(*s, prometheus.MustNewConstMetric(calls, prometheus.CounterValue, float64(skill.Totals.Calls[i]), name, team, string(outcome)))
	}
	var count uint64
	buckets := map[float64]uint64{}
	for i, n := range skill.Totals.Buckets {
		if count += n; i < len(scraping.Bounds) {
			buckets[scraping.Bounds[i]] = count
		}
	}
	*s = append(*s, prometheus.MustNewConstHistogram(duration, count, skill.Totals.Seconds, buckets, name, team))
}

func (s *series) addJobs(ctx context.Context, a *app.App, actor authz.Actor) error {
	jobs, err := a.Operations.Jobs(ctx, actor)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		most := 0
		for _, run := range job.Runs {
			most = max(most, run.Failures)
		}
		s.gauge(jobFailures, float64(most), job.Name)
	}
	depths, err := a.Operations.QueueDepths(ctx, actor)
	for _, d := range depths {
		for state, n := range map[string]int64{"waiting": d.Waiting, "running": d.Running, "retrying": d.Retrying, "given_up": d.GivenUp} {
			s.gauge(queued, float64(n), d.Kind, state)
		}
	}
	return err
}
