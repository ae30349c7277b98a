package pdf

import (
	"slices"
	"strings"

	"skillyard/internal/export"
	"skillyard/internal/money"
)

// Report adds a table of exact amounts, with their totals.
func (d *Document) Report(title string, table export.Table) error {
	var rows [][]any
	decimals := 2
	totals, err := table.EachWithTotals(func(row []any) error {
		row = slices.Clone(row)
		for i, cell := range row {
			if amount, ok := cell.(money.Amount); ok {
				_, fraction, _ := strings.Cut(amount.String(), ".")
				decimals = max(decimals, len(fraction))
			} else if cell == "" && i == 0 {
				row[i] = "None"
			}
		}
		rows = append(rows, row)
		return nil
	})
	d.Table(title, table.Columns, decimals, rows, totals)
	return err
}
