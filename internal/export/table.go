// Package export turns the ledger's charges into tables, and a table into CSV. The packages below it
// are the other formats.
package export

import (
	"strconv"
	"time"

	"skillyard/internal/money"
)

// Kind is what a column holds.
type Kind int

// The kinds. Their cells are a string, a time.Time (both Date and Moment), an int64 and a money.Amount.
const (
	Text Kind = iota
	Date
	Moment
	Count
	Money
)

// Column is named for scripts and labelled for people. Its width is in characters.
type Column struct {
	Name, Label string
	Kind        Kind
	Width       float64
}

// Summed reports whether a row of totals adds the column up.
func (c Column) Summed() bool { return c.Kind == Count || c.Kind == Money }

// Format writes a cell plainly and exactly. A nil cell is empty.
func (c Column) Format(cell any) string {
	switch value := cell.(type) {
	case string:
		return value
	case int64:
		return strconv.FormatInt(value, 10)
	case money.Amount:
		return value.String()
	case time.Time:
		if c.Kind == Date {
			return value.Format(time.DateOnly)
		}
		return value.Format(time.RFC3339)
	}
	return ""
}

// Table is rows that are read as they are written, so that none need be kept.
type Table struct {
	Columns []Column
	// Each may reuse a row once visit returns.
	Each func(visit func(row []any) error) error
}

// EachWithTotals is Each, and returns a last row with the sums of the columns that have one.
func (t Table) EachWithTotals(visit func(row []any) error) ([]any, error) {
	sums := make([]int64, len(t.Columns))
	err := t.Each(func(row []any) error {
		for i, cell := range row {
			switch value := cell.(type) {
			case int64:
				sums[i] += value
			case money.Amount:
				sums[i] += int64(value)
			}
		}
		return visit(row)
	})
	totals := make([]any, len(sums))
	for i, column := range t.Columns {
		switch column.Kind {
		case Money:
			totals[i] = money.Amount(sums[i])
		case Count:
			totals[i] = sums[i]
		}
	}
	totals[0] = "Total"
	return totals, err
}
