package export

import (
	"encoding/csv"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CSV writes a table for Excel, which reads UTF-8 only after a byte order mark. A plain parser takes the
// mark for part of the first column's name, so that column should be one that no script needs.
func CSV(w io.Writer, table Table) error {
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return PlainCSV(w, table)
}

// PlainCSV is CSV without the mark.
func PlainCSV(w io.Writer, table Table) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	record := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		record[i] = column.Name
	}
	if err := out.Write(record); err != nil {
		return err
	}
	err := table.Each(func(row []any) error {
		for i, column := range table.Columns {
			if record[i] = column.Format(row[i]); column.Kind == Text {
				record[i] = asText(record[i])
			}
		}
		return out.Write(record)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// asText puts an apostrophe before text that a spreadsheet would take for a formula.
func asText(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune("=+-@＝＋－＠", first) {
		return "'" + text
	}
	return text
}
