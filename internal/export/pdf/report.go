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
	for i, row := range rows {
		rows[i] = figuresLast(table.Columns, row)
	}
	d.Table(title, figuresLast(table.Columns, table.Columns), decimals, rows, figuresLast(table.Columns, totals))
	return err
}

// figuresLast moves the cells of summed columns to the right, where a reader looks for them.
func figuresLast[Cell any](columns []export.Column, row []Cell) []Cell {
	var words, figures []Cell
	for i, cell := range row {
		if columns[i].Summed() {
			figures = append(figures, cell)
		} else {
			words = append(words, cell)
		}
	}
	return append(words, figures...)
}
