package web

import (
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"skillyard/internal/app/budgeting"
	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/internal/sheet"
	"skillyard/views"
	"skillyard/web/request"
)

func showBudgets(v *visit) error {
	all, err := v.app.Budgeting.Budgets(v.ctx, v.actor, "")
	if err != nil {
		return err
	}
	waiting, err := v.app.Budgeting.Requests(v.ctx, v.actor, "", ledger.Pending, paging.Request{Limit: paging.MaxLimit})
	if err != nil {
		return err
	}
	page := views.BudgetsPage{Tabs: v.financeTabs(), Waiting: waiting.Items, MayManage: v.may(authz.ManageBudgets, authz.Org())}
	if page.Budgets, page.Pages, err = pageOf(v, "cursor", all); err != nil {
		return err
	}
	return v.page("Budgets", views.Budgets(page))
}

func showCostCentres(v *visit) error {
	spans, err := v.app.Budgeting.CostCentres(v.ctx, v.actor, "")
	if err != nil {
		return err
	}
	page := views.CostCentresPage{Form: v.form}
	if page.Spans, page.Pages, err = pageOf(v, "cursor", spans); err != nil {
		return err
	}
	if v.may(authz.ManageBudgets, authz.Org()) {
		if page.Teams, err = v.app.Budgeting.Budgets(v.ctx, v.actor, ""); err != nil {
			return err
		}
	}
	return v.page("Cost centres", views.CostCentreChanges(page))
}

func setCostCentre(v *visit) error {
	centre, err := v.app.Budgeting.SetCostCentre(v.ctx, v.actor, v.FormValue("team"), v.FormValue("cost_centre"), v.FormValue("from"))
	if err != nil {
		return v.refuse(err, showCostCentres)
	}
	return v.finish(nil, views.CostCentreChangesURL, "The change counts from "+centre.FromDay.Format(dayLayout)+".")
}

func showBudgetImports(v *visit) error { return budgetImports(v, nil) }

func budgetImports(v *visit, wrongRows []fault.Detail) error {
	imports, err := v.app.Budgeting.Imports(v.ctx, v.actor)
	if err != nil {
		return err
	}
	return v.page("Import budgets", views.BudgetImports(imports, v.form, wrongRows))
}

func previewBudgetImport(v *visit) error {
	var preview budgeting.Import
	name, data, err := request.File(v.Response(), v.Request(), sheet.MaxBytes)
	if err == nil {
		preview, err = v.app.Budgeting.Preview(v.ctx, v.actor, name, data)
	}
	if err != nil {
		return v.refuse(err, func(v *visit) error { return budgetImports(v, fault.From(err).Details) })
	}
	return v.goTo(views.BudgetImportsURL + "/" + strconv.FormatInt(preview.ID, 10))
}

func showBudgetImport(v *visit) error {
	i, err := v.app.Budgeting.Import(v.ctx, v.actor, v.id())
	if err != nil {
		return err
	}
	return v.page(i.FileName, views.BudgetImport(i))
}

func applyBudgetImport(v *visit) error {
	_, err := v.app.Budgeting.Apply(v.ctx, v.actor, v.id())
	return v.finish(err, v.Request().URL.Path, "The import is applied.")
}

func downloadBudgetTemplate(v *visit) error {
	file, err := v.app.Budgeting.Template(v.ctx, v.actor)
	if err != nil {
		return err
	}
	v.Response().Header().Set(echo.HeaderContentDisposition, "attachment; filename="+budgeting.TemplateName)
	return v.Blob(http.StatusOK, "text/csv; charset=utf-8", file)
}
