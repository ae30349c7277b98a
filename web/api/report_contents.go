package api

import (
	"time"

	"skillyard/internal/alert"
	"skillyard/internal/app/reporting"
	"skillyard/internal/catalog"
	"skillyard/internal/health"
)

// ReportHeading says which report it is.
type ReportHeading struct {
	ID      string            `json:"id"`
	Team    string            `json:"team" doc:"Empty for the whole organisation."`
	Cadence reporting.Cadence `json:"cadence" enum:"daily,weekly,monthly"`
	Zone    string            `json:"zone"`
	From    time.Time         `json:"from"`
	Until   time.Time         `json:"until"`
	MadeAt  time.Time         `json:"made_at"`
	SentBy  string            `json:"sent_by,omitempty" doc:"Who asked for it, unless it was scheduled."`
}

// ScheduledReport is a report as its reader may see it. It has the lists of its cadence.
type ScheduledReport struct {
	ReportHeading
	HealthChanges []ReportedChange   `json:"health_changes,omitzero" doc:"Daily: the five largest."`
	Alerts        []ReportedAlert    `json:"open_alerts,omitzero" doc:"Daily."`
	Releases      []ReportedRelease  `json:"releases,omitzero" doc:"Daily: withdrawals first."`
	Unused        []ReportedUnused   `json:"unused_skills,omitzero" doc:"Weekly."`
	Failures      []ReportedFailure  `json:"failure_causes,omitzero" doc:"Weekly: the three worst."`
	Trend         []ReportedWeek     `json:"trend,omitzero" doc:"Weekly: four weeks, oldest first."`
	Estimates     []ReportedEstimate `json:"estimates,omitzero" doc:"Monthly."`
	Badges        []ReportedBadge    `json:"badges,omitzero" doc:"Monthly. In a month that is not over, the leaders so far."`
}

// ReportedChange is a skill's score on the report's last day and the day before.
type ReportedChange struct {
	Skill  string       `json:"skill"`
	Before float64      `json:"before"`
	After  float64      `json:"after"`
	Grade  health.Grade `json:"grade"`
	Calls  int64        `json:"calls"`
}

// ReportedAlert is an alert that was open.
type ReportedAlert struct {
	Skill        string      `json:"skill"`
	Level        alert.Level `json:"level"`
	Summary      string      `json:"summary"`
	FiredAt      time.Time   `json:"fired_at"`
	Acknowledged bool        `json:"acknowledged"`
}

// ReportedRelease is a change in a version's share of calls.
type ReportedRelease struct {
	Skill     string    `json:"skill"`
	Version   string    `json:"version"`
	At        time.Time `json:"at"`
	Percent   int       `json:"percent" doc:"0 is a withdrawal."`
	Automatic bool      `json:"automatic"`
	Reason    string    `json:"reason,omitempty"`
}

// ReportedUnused is a skill that nobody called.
type ReportedUnused struct {
	Skill      string     `json:"skill"`
	LastCalled *time.Time `json:"last_called" doc:"The start of that day in UTC; null if no call is on record."`
}

// ReportedFailure is how often a skill failed with one code.
type ReportedFailure struct {
	Skill string `json:"skill"`
	Code  string `json:"code"`
	Count int64  `json:"count"`
	Calls int64  `json:"calls"`
}

// ReportedWeek is one week of the trend.
type ReportedWeek struct {
	FirstDay     string `json:"first_day"`
	Calls        int64  `json:"calls"`
	ResultTokens int64  `json:"result_tokens"`
	Cost         string `json:"cost,omitempty" doc:"For those who may read the billing."`
}

// ReportedEstimate is a version's estimated_cost beside what one call was measured to use.
type ReportedEstimate struct {
	Skill           string  `json:"skill"`
	Version         string  `json:"version"`
	Calls           int64   `json:"calls"`
	EstimatedTokens int64   `json:"estimated_tokens,omitempty"`
	MeasuredTokens  int64   `json:"measured_tokens"`
	EstimatedMS     int64   `json:"estimated_ms,omitempty" doc:"compute_ms and network_ms together."`
	MeasuredMS      float64 `json:"measured_ms" doc:"The median."`
}

// ReportedBadge is one winner of a badge.
type ReportedBadge struct {
	Skill  string        `json:"skill"`
	Badge  catalog.Badge `json:"badge" enum:"steadiest,easiest_to_integrate"`
	Figure float64       `json:"figure" doc:"Its steadiness, or its share of bad inputs."`
	Calls  int64         `json:"calls"`
}

func reportHeadingOf(r reporting.Report) ReportHeading {
	return ReportHeading{id(r.ID), r.Subject.Slug, r.Cadence, r.Zone, r.StartsAt.UTC(), r.EndsAt.UTC(), r.MadeAt.UTC(), r.AskedBy}
}

func scheduledReportOf(r reporting.Report) ScheduledReport {
	report := ScheduledReport{ReportHeading: reportHeadingOf(r)}
	switch r.Cadence {
	case reporting.Daily:
		report.HealthChanges = each(r.HealthChanges, func(c reporting.HealthChange) ReportedChange {
			return ReportedChange{c.Skill, c.Before, c.After, c.Grade, c.Calls}
		})
		report.Alerts = each(r.Alerts, func(a reporting.OpenAlert) ReportedAlert {
			return ReportedAlert{a.Skill, a.Level, a.Summary, a.FiredAt.UTC(), a.Acknowledged}
		})
		report.Releases = each(r.Releases, func(e reporting.Release) ReportedRelease {
			return ReportedRelease{e.Skill, e.Version, e.At.UTC(), e.Percent, e.Automatic, e.Reason}
		})
	case reporting.Weekly:
		report.Unused = each(r.Unused, func(u reporting.Unused) ReportedUnused { return ReportedUnused{u.Skill, u.LastCalled} })
		report.Failures = each(r.Failures, func(f reporting.Failure) ReportedFailure { return ReportedFailure{f.Skill, f.Code, f.Count, f.Calls} })
		report.Trend = each(r.Trend, func(w reporting.Week) ReportedWeek {
			week := ReportedWeek{FirstDay: w.First.Format(time.DateOnly), Calls: w.Calls, ResultTokens: w.Tokens}
			if r.ShowsCost {
				week.Cost = w.Cost.String()
			}
			return week
		})
	case reporting.Monthly:
		report.Estimates = each(r.Estimates, func(e reporting.Estimate) ReportedEstimate {
			return ReportedEstimate{e.Skill, e.Version, e.Calls, e.DeclaredTokens, e.Tokens, e.DeclaredTime.Milliseconds(), float64(e.Time.Microseconds()) / 1000}
		})
		report.Badges = each(r.Winners, func(w reporting.Winner) ReportedBadge { return ReportedBadge{w.Skill, w.Badge, w.Figure, w.Calls} })
	}
	return report
}
