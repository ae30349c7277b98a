package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"skillyard/internal/app/exporting"
	"skillyard/internal/authz"
	"skillyard/internal/export/journal"
	"skillyard/internal/paging"
	"skillyard/web/request"
)

// ExportSchedule is an export that is made after each close.
type ExportSchedule struct {
	ID         string    `json:"id"`
	Format     string    `json:"format"`
	Group      string    `json:"group"`
	Team       string    `json:"team" doc:"Empty for every team."`
	Recipients []string  `json:"recipients" nullable:"false"`
	CreatedAt  time.Time `json:"created_at"`
}

// ExportFile is what a schedule made of a closed month.
type ExportFile struct {
	ID        string    `json:"id"`
	Month     string    `json:"month"`
	Name      string    `json:"name"`
	Bytes     int64     `json:"bytes"`
	Problem   string    `json:"problem,omitempty" doc:"Why there is no file."`
	CreatedAt time.Time `json:"created_at"`
}

// JournalAccounts are the general ledger's codes that the journal posts to.
type JournalAccounts struct {
	Expense     string `json:"expense" example:"6420"`
	Revenue     string `json:"revenue" example:"4810"`
	Adjustments string `json:"adjustments" example:"6490"`
}

func (a *API) mountExport() {
	const schedules, files, accounts = "/billing/export-schedules", "/billing/export-files", "/billing/journal-accounts"
	register(a, exportFile(op{"export-billing", http.MethodGet, "/billing/export", 0, billingTag, "Export charges and corrections"}), a.export)
	route(a, op{"list-export-schedules", http.MethodGet, schedules, 0, billingTag, "List the exports that are made after each close"}, a.listExportSchedules)
	route(a, op{"schedule-export", http.MethodPost, schedules, http.StatusCreated, billingTag, "Make an export after each close"}, a.scheduleExport)
	action(a, op{"unschedule-export", http.MethodDelete, schedules + "/{id}", 0, billingTag, "Stop a scheduled export"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) error {
			return a.app.Exporting.RemoveSchedule(ctx, actor, in.number())
		})
	route(a, op{"list-export-files", http.MethodGet, files, 0, billingTag, "List the files that schedules made"}, a.listExportFiles)
	register(a, exportFile(op{"get-export-file", http.MethodGet, files + "/{id}", 0, billingTag, "Download a file that a schedule made"}),
		func(ctx context.Context, actor authz.Actor, in *IDPath) (*huma.StreamResponse, error) {
			return sendExport(a.app.Exporting.OpenKept(ctx, actor, in.number()))
		})
	route(a, op{"get-journal-accounts", http.MethodGet, accounts, 0, billingTag, "Read the journal's account codes"},
		func(ctx context.Context, actor authz.Actor, _ *struct{}) (JournalAccounts, error) {
			codes, err := a.app.Exporting.Accounts(ctx, actor)
			return JournalAccounts(codes), err
		})
	route(a, op{"set-journal-accounts", http.MethodPut, accounts, 0, billingTag, "Set the journal's account codes"},
		func(ctx context.Context, actor authz.Actor, in *struct{ Body JournalAccounts }) (JournalAccounts, error) {
			codes, err := a.app.Exporting.SetAccounts(ctx, actor, journal.Accounts(in.Body))
			return JournalAccounts(codes), err
		})
}

func exportFile(o op) huma.Operation {
	return o.file(each(exporting.Formats, func(format exporting.Format) string { return format.ContentType })...)
}

func sendExport(file *exporting.File, err error) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(stream huma.Context) { request.Download(humaecho.UnwrapV4(stream).Response(), file) }}, err
}

type exportInput struct {
	Month  string `query:"month" example:"2026-12" doc:"The current month if no dates are given."`
	From   string `query:"from" doc:"The first day, such as 2026-10-01, instead of a month."`
	To     string `query:"to" doc:"The last day, which is included."`
	Team   string `query:"team" doc:"Every team that you may read if left out."`
	Format string `query:"format" default:"csv" doc:"csv, xlsx, pdf, focus or journal."`
	Group  string `query:"group" doc:"detail, team, cost_centre, skill, agent, day or call. Each format has its own default."`
}

func (a *API) export(ctx context.Context, actor authz.Actor, in *exportInput) (*huma.StreamResponse, error) {
	return sendExport(a.app.Exporting.Export(ctx, actor, exporting.Request(*in)))
}

type scheduleExportInput struct {
	Body struct {
		Format     string   `json:"format" example:"xlsx"`
		Group      string   `json:"group,omitempty"`
		Team       string   `json:"team,omitempty" doc:"Every team if left out."`
		Recipients []string `json:"recipients,omitempty" doc:"Mail addresses. The file is kept whether or not it is mailed."`
	}
}

func (a *API) scheduleExport(ctx context.Context, actor authz.Actor, in *scheduleExportInput) (ExportSchedule, error) {
	schedule, err := a.app.Exporting.AddSchedule(ctx, actor, exporting.ScheduleForm(in.Body))
	return exportScheduleOf(schedule), err
}

func (a *API) listExportSchedules(ctx context.Context, actor authz.Actor, in *Paged) (none List[ExportSchedule], err error) {
	all, err := a.app.Exporting.Schedules(ctx, actor)
	if err != nil {
		return none, err
	}
	page, err := paging.Slice(in.page(), all)
	return listOf(page, exportScheduleOf), err
}

func exportScheduleOf(s exporting.Schedule) ExportSchedule {
	return ExportSchedule{ID: id(s.ID), Format: s.Format, Group: string(s.GroupBy), Team: s.Team, Recipients: s.Recipients, CreatedAt: s.CreatedAt}
}

func (a *API) listExportFiles(ctx context.Context, actor authz.Actor, in *Paged) (List[ExportFile], error) {
	page, err := a.app.Exporting.KeptFiles(ctx, actor, in.page())
	return listOf(page, func(k exporting.Kept) ExportFile {
		return ExportFile{ID: id(k.ID), Month: k.Month.Format("2006-01"), Name: k.Name, Bytes: k.Bytes, Problem: k.Problem, CreatedAt: k.CreatedAt}
	}), err
}
