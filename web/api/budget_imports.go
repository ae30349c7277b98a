package api

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/sheet"
	"skillyard/web/request"
)

// BudgetImportForm describes the multipart form of an import.
type BudgetImportForm struct {
	File string `json:"file" format:"binary" doc:"A CSV file or an .xlsx workbook."`
}

// BudgetImport is what a file will do or, once applied_at is set, what it did.
type BudgetImport struct {
	ID        string            `json:"id"`
	FileName  string            `json:"file_name"`
	Added     string            `json:"added" doc:"All the money that is given out at once."`
	Rows      []BudgetImportRow `json:"rows" nullable:"false"`
	Ignored   []string          `json:"ignored" nullable:"false" doc:"The parts of the file that were not read."`
	RepeatsAt *time.Time        `json:"repeats_at" doc:"When another import made the very same grants."`
	AppliedAt *time.Time        `json:"applied_at"`
}

// BudgetImportRow is what happens to one team.
type BudgetImportRow struct {
	Row    int               `json:"row"`
	Team   string            `json:"team"`
	Grant  string            `json:"grant"`
	Memo   string            `json:"memo"`
	TopUp  string            `json:"top_up" doc:"What a higher allowance adds at once."`
	Before BudgetTerms       `json:"before"`
	After  BudgetTerms       `json:"after"`
	Move   *CostCentreChange `json:"move,omitempty" doc:"Left out if the cost centre stays."`
}

func budgetImportOf(i budgeting.Import) BudgetImport {
	rows := each(i.Rows, func(r budgeting.PlanRow) BudgetImportRow {
		row := BudgetImportRow{r.Row, r.Slug, r.Grant.String(), r.Memo, r.TopUp.String(), budgetTermsOf(r.Before), budgetTermsOf(r.After), nil}
		if r.From != "" {
			row.Move = &CostCentreChange{r.Centre, r.From}
		}
		return row
	})
	return BudgetImport{id(i.ID), i.FileName, i.Added().String(), rows, append([]string{}, i.Ignored...), i.RepeatsAt, i.AppliedAt}
}

type templateOutput struct {
	ContentType        string `header:"Content-Type"`
	ContentDisposition string `header:"Content-Disposition"`
	Body               []byte
}

func (a *API) mountBudgetImports() {
	const path = "/budget-imports"
	direct[BudgetImportForm, BudgetImport](a, op{"preview-budget-import", http.MethodPost, path, http.StatusCreated, budgetsTag, "Upload budgets and cost centres for a preview"},
		echo.MIMEMultipartForm, a.previewBudgetImport)
	route(a, op{"get-budget-import", http.MethodGet, path + "/{id}", 0, budgetsTag, "Read an import"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) (BudgetImport, error) {
			i, err := a.app.Budgeting.Import(ctx, actor, in.number())
			return budgetImportOf(i), err
		})
	route(a, op{"apply-budget-import", http.MethodPost, path + "/{id}/apply", 0, budgetsTag, "Apply a preview, all or nothing"},
		func(ctx context.Context, actor authz.Actor, in *IDPath) (BudgetImport, error) {
			i, err := a.app.Budgeting.Apply(ctx, actor, in.number())
			return budgetImportOf(i), err
		})
	register(a, op{"get-budget-template", http.MethodGet, path + "/template", 0, budgetsTag, "Download a CSV file to fill in"}.huma(),
		func(ctx context.Context, actor authz.Actor, _ *struct{}) (*templateOutput, error) {
			file, err := a.app.Budgeting.Template(ctx, actor)
			return &templateOutput{"text/csv; charset=utf-8", "attachment; filename=" + budgeting.TemplateName, file}, err
		})
}

func (a *API) previewBudgetImport(c echo.Context, actor authz.Actor) error {
	name, data, err := request.File(c.Response(), c.Request(), sheet.MaxBytes)
	if err != nil {
		return err
	}
	preview, err := a.app.Budgeting.Preview(c.Request().Context(), actor, name, data)
	if err != nil {
		return err
	}
	return writeJSON(c, http.StatusCreated, budgetImportOf(preview))
}
