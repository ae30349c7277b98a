// Package sheet reads a small table from a CSV file or a workbook, as people save them.
package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillyard/internal/fault"
)

// The limits of a file.
const (
	MaxBytes   = 1 << 20
	MaxRows    = 1000
	maxColumns = 100
	// maxAbove is the room for titles above the header.
	maxAbove = 20
)

// ErrNoHeader means that no row near the top is the header.
var ErrNoHeader = errors.New("no header")

// Cell is what a person sees in one place.
type Cell struct {
	Text string
	// number is what a workbook stores, if that is a number, and day is the same read as a date.
	number, day string
}

// Row is a row that is not blank. Number counts from 1, blank rows included.
type Row struct {
	Number int
	Cells  []Cell
}

// At returns a cell, which is empty past the row's end.
func (r Row) At(column int) Cell {
	if column < 0 || column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

func (r Row) blank() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Text != "" })
}

// Read returns the header and the rows below it.
func Read(data []byte, isHeader func(Row) bool) (rows []Row, err error) {
	switch {
	case len(data) > MaxBytes:
		return nil, fault.TooBig("The file", MaxBytes).At("file")
	case len(data) == 0:
		return nil, refuse("The file is empty.")
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		rows, err = readWorkbook(data, isHeader)
	default:
		rows, err = readText(data, isHeader)
	}
	if len(rows)-1 > MaxRows {
		return nil, tooManyRows()
	}
	return rows, err
}

func refuse(format string, args ...any) error { return fault.Field("file", format, args...) }

func tooManyRows() error { return refuse("The file has more than %d rows. Split it.", MaxRows) }

func readText(data []byte, isHeader func(Row) bool) ([]Row, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return nil, refuse("The file is neither UTF-8 text nor an .xlsx workbook without a password. Save it as CSV UTF-8, or as .xlsx.")
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for _, separator := range ",;\t|" {
		if rows, err := readSeparated(text, separator, isHeader); len(rows) > 0 {
			return rows, err
		}
	}
	return nil, ErrNoHeader
}

func readSeparated(text string, separator rune, isHeader func(Row) bool) (rows []Row, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	for above := 0; above <= maxAbove && len(rows) <= MaxRows+1; {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if broken, is := errors.AsType[*csv.ParseError](err); is {
			if len(rows) > 0 {
				return rows, refuse("Row %d has a stray or unclosed quotation mark.", broken.StartLine)
			}
			above++
			continue
		}
		var row Row
		row.Number, _ = reader.FieldPos(0)
		for _, field := range fields {
			row.Cells = append(row.Cells, Cell{Text: strings.TrimSpace(field)})
		}
		switch {
		case row.blank():
		case len(rows) > 0 || isHeader(row):
			rows = append(rows, row)
		default:
			above++
		}
	}
	return rows, nil
}
