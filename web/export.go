package web

import (
	"cmp"
	"strings"
	"unicode"

	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	"skillyard/internal/export/journal"
	"skillyard/internal/ledger"
	"skillyard/views"
	"skillyard/web/request"
)

const exportsPath = "/billing/exports"

func (v *visit) exportRequest() exporting.Request {
	return exporting.Request{
		From: v.FormValue("from"), To: v.FormValue("to"), Team: cmp.Or(v.team.Slug, v.FormValue("team")), Format: v.FormValue("format"), Group: v.FormValue("group"),
	}
}

func (v *visit) download(file *exporting.File, err error) error {
	if err == nil {
		request.Download(v.Response(), file)
	}
	return err
}

// export is the link that downloads in one click.
func export(v *visit) error {
	asked := v.exportRequest()
	asked.Month = v.QueryParam("month")
	return v.download(v.app.Exporting.Export(v.ctx, v.actor, asked))
}

// exportChosen is the form, which comes back if it is refused.
func exportChosen(v *visit) error {
	if err := v.download(v.app.Exporting.Export(v.ctx, v.actor, v.exportRequest())); err != nil {
		return v.refuse(err, showExports)
	}
	return nil
}

func downloadKept(v *visit) error {
	return v.download(v.app.Exporting.OpenKept(v.ctx, v.actor, v.id()))
}

func showExports(v *visit) error {
	settings, err := v.app.Billing.Settings(v.ctx)
	if err != nil {
		return err
	}
	page := views.ExportsPage{Month: settings.Month(v.app.Clock.Now()), Zone: settings.Zone.String(), Form: v.form, Posted: v.Request().URL.Path}
	if month := v.QueryParam("month"); month != "" {
		if page.Month, err = ledger.ParseMonth(month); err != nil {
			return err
		}
	}
	if v.team.ID != 0 {
		if err := v.app.Authorize(v.actor, authz.ReadBilling, authz.Team(v.team.ID)); err != nil {
			return err
		}
		page.Team, page.Tabs = v.team, v.teamBillingTabs()
		return v.page("Exports · "+v.team.Name, views.TeamExports(page))
	}
	page.Tabs, page.MayManage, page.SendsMail = v.financeTabs(), v.may(authz.ManageExports, authz.Org()), v.app.SendsMail
	if page.Schedules, err = v.app.Exporting.Schedules(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Accounts, err = v.app.Exporting.Accounts(v.ctx, v.actor); err != nil {
		return err
	}
	if page.Teams, err = v.app.Exporting.Teams(v.ctx, v.actor); err != nil {
		return err
	}
	files, err := v.app.Exporting.KeptFiles(v.ctx, v.actor, v.paging())
	if err != nil {
		return err
	}
	page.Files, page.Pages = files.Items, v.pages(files.Next).At("files")
	return v.page("Exports", views.Exports(page))
}

func scheduleExport(v *visit) error {
	recipients := strings.FieldsFunc(v.FormValue("recipients"), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，；", r) })
	_, err := v.app.Exporting.AddSchedule(v.ctx, v.actor, exporting.ScheduleForm{
		Format: v.FormValue("format"), Group: v.FormValue("group"), Team: v.FormValue("team"), Recipients: recipients,
	})
	if err != nil {
		return v.refuse(err, showExports)
	}
	return v.finish(nil, exportsPath, "Scheduled. The first file is made at the next close.")
}

func unscheduleExport(v *visit) error {
	return v.finish(v.app.Exporting.RemoveSchedule(v.ctx, v.actor, v.id()), exportsPath, "The export is no longer scheduled.")
}

func setJournalAccounts(v *visit) error {
	_, err := v.app.Exporting.SetAccounts(v.ctx, v.actor, journal.Accounts{
		Expense: v.FormValue("expense"), Revenue: v.FormValue("revenue"), Adjustments: v.FormValue("adjustments"),
	})
	if err != nil {
		return v.refuse(err, showExports)
	}
	return v.finish(nil, exportsPath, "The account codes are saved.")
}
