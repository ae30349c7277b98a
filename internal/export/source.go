package export

import (
	"slices"
	"time"

	"skillyard/internal/db"
	"skillyard/internal/ledger"
	"skillyard/internal/query"
)

// Source is the charges that one file is made of. Its transaction sees one snapshot of the ledger.
type Source struct {
	Tx db.Tx
	query.ChargeSpan
	ledger.Settings
	Organisation string
}

// Field is a column, and how a charge fills it.
type Field struct {
	Column
	Value func(*query.Charge) any
}

// Table has a row of those fields for each combination of the facets.
func (s Source) Table(facets []query.Facet, fields []Field) Table {
	table := Table{Each: func(visit func([]any) error) error {
		row := make([]any, len(fields))
		return s.Each(s.Tx, facets, func(c *query.Charge) error {
			for i, field := range fields {
				row[i] = field.Value(c)
			}
			return visit(row)
		})
	}}
	for _, field := range fields {
		table.Columns = append(table.Columns, field.Column)
	}
	return table
}

// Days is the first and last date that a row covers: its day, or else what the source has of its month.
func (s Source) Days(c *query.Charge) (first, last time.Time) {
	if !c.Day.IsZero() {
		return c.Day, c.Day
	}
	return slices.MaxFunc([]time.Time{s.From, c.Month}, time.Time.Compare), slices.MinFunc([]time.Time{s.To, c.Month.AddDate(0, 1, -1)}, time.Time.Compare)
}

// Title says in words what a row is for.
func Title(c *query.Charge) string {
	title := map[ledger.Kind]string{
		ledger.KindCharge: "Calls", ledger.KindRefund: "Refund of calls", ledger.KindDebit: "Debit adjustment", ledger.KindCredit: "Credit adjustment",
	}[c.Kind]
	for _, part := range [][2]string{{" to ", c.Skill}, {" by ", c.Caller}, {", correcting ", c.Corrects}, {": ", c.Memo}} {
		if part[1] != "" {
			title += part[0] + part[1]
		}
	}
	return title
}
