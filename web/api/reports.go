package api

import (
	"context"
	"net/http"
	"time"

	"skillyard/internal/app/reporting"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
)

const reportsTag = "Reports"

// ReportSchedule is when a report is made, and who gets it.
type ReportSchedule struct {
	Cadence    reporting.Cadence `json:"cadence" enum:"daily,weekly,monthly"`
	Paused     bool              `json:"paused"`
	Time       string            `json:"time" example:"08:00"`
	Day        int               `json:"day,omitempty" doc:"Of the week, from 1 for Monday, or of the month."`
	Zone       string            `json:"zone"`
	ToManagers bool              `json:"to_managers" doc:"Mail it to the team's owners and maintainers, or the organisation's to administrators."`
	Recipients []string          `json:"recipients" nullable:"false" doc:"Other people who get it."`
	NextAt     *time.Time        `json:"next_at" doc:"Null while it is paused."`
}

// ReportScheduleChange changes the fields that it gives.
type ReportScheduleChange struct {
	Paused     *bool     `json:"paused,omitempty"`
	ToManagers *bool     `json:"to_managers,omitempty"`
	Time       *string   `json:"time,omitempty" example:"08:00"`
	Zone       *string   `json:"zone,omitempty" example:"Europe/Berlin" doc:"Empty for the billing zone."`
	Day        *int      `json:"day,omitempty"`
	Recipients *[]string `json:"recipients,omitempty" doc:"The addresses of people who may read the report."`
}

// SentReport is a report that has just been made.
type SentReport struct {
	ScheduledReport
	Recipients int `json:"recipients" doc:"How many people it is being mailed to."`
}

// CadencePath is the {cadence} of a path.
type CadencePath struct {
	Cadence reporting.Cadence `path:"cadence" doc:"daily, weekly or monthly."`
}

type reportScheduleInput struct {
	CadencePath
	Body ReportScheduleChange
}

type teamReportScheduleInput struct {
	TeamPath
	CadencePath
	Body ReportScheduleChange
}

type teamCadencePath struct {
	TeamPath
	CadencePath
}

type listReportsInput struct {
	Paged
	Team    string            `query:"team" doc:"A team's slug."`
	Cadence reporting.Cadence `query:"cadence" enum:"daily,weekly,monthly"`
}

func (a *API) mountScheduledReports() {
	route(a, op{"list-reports", http.MethodGet, "/reports", 0, reportsTag, "List the reports that you may read, newest first"}, a.listReports)
	route(a, op{"get-report", http.MethodGet, "/reports/{id}", 0, reportsTag, "Read a report, as far as you may see it"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) (ScheduledReport, error) {
			report, err := a.app.Reporting.Report(ctx, actor, in.number())
			return scheduledReportOf(report), err
		})

	const team, whole = "/teams/{team}/report-schedules", "/report-schedules"
	route(a, op{"list-team-report-schedules", http.MethodGet, team, 0, reportsTag, "List a team's three schedules"},
		func(ctx context.Context, actor authz.Actor, in *TeamPath) (List[ReportSchedule], error) {
			return a.listReportSchedules(ctx, actor, in.Team)
		})
	route(a, op{"change-team-report-schedule", http.MethodPatch, team + "/{cadence}", 0, reportsTag, "Change a team's schedule"},
		func(ctx context.Context, actor authz.Actor, in *teamReportScheduleInput) (ReportSchedule, error) {
			return a.changeReportSchedule(ctx, actor, in.Team, in.Cadence, in.Body)
		})
	route(a, op{"send-team-report", http.MethodPost, team + "/{cadence}/send", http.StatusCreated, reportsTag, "Make and mail a team's report now"},
		func(ctx context.Context, actor authz.Actor, in *teamCadencePath) (SentReport, error) {
			return a.sendReport(ctx, actor, in.Team, in.Cadence)
		})
	route(a, op{"list-report-schedules", http.MethodGet, whole, 0, reportsTag, "List the organisation's three schedules"},
		func(ctx context.Context, actor authz.Actor, _ *struct{}) (List[ReportSchedule], error) {
			return a.listReportSchedules(ctx, actor, "")
		})
	route(a, op{"change-report-schedule", http.MethodPatch, whole + "/{cadence}", 0, reportsTag, "Change a schedule of the organisation"},
		func(ctx context.Context, actor authz.Actor, in *reportScheduleInput) (ReportSchedule, error) {
			return a.changeReportSchedule(ctx, actor, "", in.Cadence, in.Body)
		})
	route(a, op{"send-report", http.MethodPost, whole + "/{cadence}/send", http.StatusCreated, reportsTag, "Make and mail the organisation's report now"},
		func(ctx context.Context, actor authz.Actor, in *CadencePath) (SentReport, error) {
			return a.sendReport(ctx, actor, "", in.Cadence)
		})
}

func (a *API) listReports(ctx context.Context, actor authz.Actor, in *listReportsInput) (List[ReportHeading], error) {
	filter := reporting.Filter{Cadence: in.Cadence}
	if in.Team != "" {
		filter.Team = &in.Team
	}
	page, err := a.app.Reporting.Archive(ctx, actor, filter, in.page())
	return listOf(page, reportHeadingOf), err
}

func (a *API) listReportSchedules(ctx context.Context, actor authz.Actor, slug string) (List[ReportSchedule], error) {
	all, err := a.app.Reporting.Schedules(ctx, actor, slug)
	return listOf(paging.Page[reporting.Schedule]{Items: all}, reportScheduleOf), err
}

func (a *API) changeReportSchedule(ctx context.Context, actor authz.Actor, slug string, cadence reporting.Cadence, change ReportScheduleChange) (ReportSchedule, error) {
	schedule, err := a.app.Reporting.SetSchedule(ctx, actor, slug, cadence, reporting.ScheduleChange(change))
	if err != nil {
		return ReportSchedule{}, err
	}
	return reportScheduleOf(schedule), nil
}

func (a *API) sendReport(ctx context.Context, actor authz.Actor, slug string, cadence reporting.Cadence) (SentReport, error) {
	sent, err := a.app.Reporting.SendNow(ctx, actor, slug, cadence)
	if err != nil {
		return SentReport{}, err
	}
	report, err := a.app.Reporting.Report(ctx, actor, sent.ID)
	return SentReport{scheduledReportOf(report), sent.Recipients}, err
}

func reportScheduleOf(s reporting.Schedule) ReportSchedule {
	schedule := ReportSchedule{Cadence: s.Cadence, Paused: s.Paused, Time: s.Time(), Zone: s.Location.String(), ToManagers: s.ToManagers, Recipients: s.Recipients}
	if s.Cadence != reporting.Daily {
		schedule.Day = s.Day
	}
	if !s.Paused {
		schedule.NextAt = new(s.Next().UTC())
	}
	return schedule
}
