package web

import (
	"context"

	"skillyard/internal/authz"
	"skillyard/internal/fault"
	"skillyard/internal/ledger"
	"skillyard/internal/paging"
	"skillyard/views"
	"skillyard/views/ui"
)

const statementsPerPage = 24

func showMonthReview(v *visit) error {
	review, err := v.app.Closing.Review(v.ctx, v.actor, v.QueryParam("month"))
	if err != nil {
		return err
	}
	rows, pages, err := pageOf(v, "cursor", review.Statements)
	if err != nil {
		return err
	}
	return v.page("Statements", views.MonthReview(views.ReviewPage{
		Review: review, Tabs: v.financeTabs(), Rows: rows, Pages: pages, MayClose: v.may(authz.CloseMonth, authz.Org()),
	}))
}

func closeMonth(v *visit) error {
	period, err := v.app.Closing.Close(v.ctx, v.actor, v.Param("month"))
	return v.finish(err, views.InMonth(views.StatementsURL, v.Param("month")), period.Month.Name()+" is closed.")
}

func showTeamStatements(v *visit) error {
	page, err := v.app.Closing.Statements(v.ctx, v.actor, v.team.Slug, paging.Request{Limit: statementsPerPage, Cursor: v.QueryParam("cursor")})
	if err != nil {
		return err
	}
	return v.page("Statements · "+v.team.Name, views.TeamStatements(v.teamBillingTabs(), page.Items, v.pages(page.Next)))
}

func showStatement(v *visit) error {
	statement, err := v.app.Closing.Statement(v.ctx, v.actor, v.team.Slug, v.Param("month"))
	if err != nil {
		return err
	}
	return v.page("Statement for "+statement.Month.Name()+" · "+v.team.Name, views.Statement(v.team.Slug, statement))
}

func showProof(v *visit) error {
	check, err := v.app.Closing.LastCheck(v.ctx, v.actor)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	return v.page("Proof", views.Proof(v.financeTabs(), check))
}

func checkLedger(v *visit) error {
	_, err := v.app.Closing.Check(v.ctx, v.actor)
	return v.finish(err, views.ProofURL, "The ledger has been checked.")
}

// closingNeeds is a failed check, and the drafts that wait.
func closingNeeds(_ context.Context, v *visit) (needs []views.Need, err error) {
	if !v.may(authz.CloseMonth, authz.Org()) {
		return nil, nil
	}
	check, err := v.app.Closing.LastCheck(v.ctx, v.actor)
	if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	if len(check.Problems) > 0 {
		needs = append(needs, views.Need{Icon: "alert", Tone: ui.Bad, Badge: "Ledger", Title: "The books do not agree", Text: check.Problems[0], Verb: "See problems", URL: views.ProofURL})
	}
	periods, err := v.app.Closing.Periods(v.ctx, v.actor)
	for i := len(periods) - 1; i >= 0; i-- {
		if p := periods[i]; p.Status == ledger.Draft {
			text := "They close by themselves in three days."
			if !p.ClosesAt.IsZero() {
				text = "They close by themselves on " + p.ClosesAt.Format(dayLayout) + "."
			}
			needs = append(needs, views.Need{
				Icon: "ledger", Title: "The statements for " + p.Month.Name() + " wait for review", Text: text,
				Verb: "Review", URL: views.InMonth(views.StatementsURL, p.Month.String()),
			})
		}
	}
	return needs, err
}
