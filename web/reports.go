package web

import (
	"strconv"
	"strings"

	"skillyard/internal/app/reporting"
	"skillyard/internal/authz"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/views/ui"
)

const reportsPerPage = 20

// reportedTeam is the slug that the address names or else the person's own team's. It is "" for the organisation.
func (v *visit) reportedTeam() string {
	switch slug := v.QueryParam("team"); slug {
	case views.AllTeams:
		return ""
	case "":
		return v.teamInView().Slug
	default:
		return slug
	}
}

func (v *visit) cadence() reporting.Cadence { return reporting.Cadence(v.Param("cadence")) }

func showReports(v *visit) (err error) {
	slug := v.reportedTeam()
	page := views.ReportsPage{Cadence: v.QueryParam("cadence"), SendsMail: v.app.SendsMail}
	if page.Schedules, err = v.app.Reporting.Schedules(v.ctx, v.actor, slug); err != nil {
		return err
	}
	if page.Subjects, err = v.app.Reporting.Subjects(v.ctx, v.actor); err != nil {
		return err
	}
	archive, err := v.app.Reporting.Archive(v.ctx, v.actor, reporting.Filter{Team: &slug, Cadence: reporting.Cadence(page.Cadence)},
		paging.Request{Cursor: v.QueryParam("cursor"), Limit: reportsPerPage})
	if err != nil {
		return err
	}
	page.Reports, page.Pages = archive.Items, v.pages(archive.Next)
	page.MayManage = v.may(authz.ManageReports, page.Schedules[0].Subject.Target())
	return v.page("Reports", views.Reports(page))
}

func showReport(v *visit) error {
	report, err := v.app.Reporting.Report(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.page(views.ReportTitle(report), views.Report(report))
}

func showReportSchedule(v *visit) error {
	schedule, err := v.app.Reporting.ScheduleToChange(v.ctx, v.actor, v.reportedTeam(), v.cadence())
	if err != nil {
		return err
	}
	return v.page("Schedule of the "+string(schedule.Cadence)+" report", views.ReportSchedule(schedule, v.form))
}

func setReportSchedule(v *visit) error {
	change := reporting.ScheduleChange{
		Paused: new(v.FormValue("paused") != ""), ToManagers: new(v.FormValue("to_managers") != ""),
		Time: new(v.FormValue("time")), Zone: new(v.FormValue("zone")),
		Recipients: new(strings.Fields(strings.NewReplacer(",", " ", ";", " ", "，", " ").Replace(v.FormValue("recipients")))),
	}
	if v.cadence() != reporting.Daily {
		day, _ := strconv.Atoi(strings.TrimSpace(v.FormValue("day"))) // Anything else is 0, which is refused.
		change.Day = &day
	}
	if _, err := v.app.Reporting.SetSchedule(v.ctx, v.actor, v.reportedTeam(), v.cadence(), change); err != nil {
		return v.refuse(err, showReportSchedule)
	}
	return v.finish(nil, views.ReportsURL(v.reportedTeam()), "The schedule is saved.")
}

func sendReport(v *visit) error {
	sent, err := v.app.Reporting.SendNow(v.ctx, v.actor, v.reportedTeam(), v.cadence())
	if err != nil {
		return err
	}
	done := "The report is on its way to " + ui.Plural(sent.Recipients, "recipient") + "."
	if sent.Recipients == 0 {
		done = "The report is in the archive. It was mailed to nobody."
	}
	return v.finish(nil, views.ReportURL(sent.ID), done)
}
