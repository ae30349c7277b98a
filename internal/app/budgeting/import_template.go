package budgeting

import (
	"bytes"
	"context"
	"encoding/csv"

	"skillyard/internal/audit"
	"skillyard/internal/authz"
)

// TemplateName is the file name of the template.
const TemplateName = "skillyard-budgets.csv"

// Template is a CSV file with every column and a row for each team. Its cells are empty, so as it is, it changes nothing.
func (s *Service) Template(ctx context.Context, actor authz.Actor) ([]byte, error) {
	if err := s.Authorize(actor, authz.ManageBudgets, authz.Org()); err != nil {
		return nil, err
	}
	teams, err := s.Budgets(ctx, actor, "")
	if err != nil {
		return nil, err
	}
	rows := [][]string{{teamColumn, grantColumn, memoColumn, allowanceColumn, expiresColumn, creditColumn, centreColumn, fromColumn, currencyColumn}}
	for _, team := range teams {
		rows = append(rows, []string{team.Slug, "", "", "", "", "", "", "", team.Currency})
	}
	// The byte order mark makes Excel save the file as UTF-8 again.
	file := bytes.NewBufferString("\uFEFF")
	out := csv.NewWriter(file)
	out.UseCRLF = true
	if err := out.WriteAll(rows); err != nil {
		return nil, err
	}
	return file.Bytes(), s.Record(ctx, actor, audit.Event{Action: "budget.download_template", Target: TemplateName})
}
