package sheet

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"skillyard/internal/fault"
)

const maxUnpacked = 16 << 20

// readWorkbook reads the one visible sheet that has the header.
func readWorkbook(data []byte, isHeader func(Row) bool) ([]Row, error) {
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil || book.SheetCount == 0 {
		return nil, unreadable()
	}
	defer func() { _ = book.Close() }()
	var table []Row
	var found string
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		rows, err := readSheet(book, name, isHeader)
		switch {
		case fault.Is(err, fault.InvalidRequest):
			return nil, err
		case err != nil:
			return nil, unreadable()
		case rows != nil && table != nil:
			return nil, refuse("The sheets %q and %q both have a table to import. Keep one, or upload them one by one.", found, name)
		case rows != nil:
			table, found = rows, name
		}
	}
	if table == nil {
		return nil, ErrNoHeader
	}
	return table, nil
}

func unreadable() error {
	return refuse("The file is not a whole .xlsx workbook, or it unpacks to more than %d MiB. Save it again as .xlsx or CSV.", maxUnpacked>>20)
}

func readSheet(book *excelize.File, name string, isHeader func(Row) bool) (rows []Row, err error) {
	lines, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = lines.Close() }()
	for number, above := 1, 0; above <= maxAbove && lines.Next(); number++ {
		texts, err := lines.Columns()
		if err != nil {
			return nil, err
		}
		row := Row{Number: number}
		for _, text := range texts {
			row.Cells = append(row.Cells, Cell{Text: strings.TrimSpace(text)})
		}
		switch {
		case row.blank():
		case rows == nil && !isHeader(row):
			above++
		case len(texts) > maxColumns:
			return nil, refuse("Row %d has more than %d columns.", number, maxColumns)
		case len(rows) > MaxRows:
			return nil, tooManyRows()
		default:
			rows = append(rows, row)
		}
	}
	for _, row := range rows {
		if err := addNumbers(book, name, row); err != nil {
			return nil, err
		}
	}
	return rows, lines.Error()
}

// addNumbers adds the stored numbers, which a cell's format may show rounded.
func addNumbers(book *excelize.File, name string, row Row) error {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}
	for i := range row.Cells {
		cell := &row.Cells[i]
		place, _ := excelize.CoordinatesToCellName(i+1, row.Number) // The workbook has that cell, so it is in range.
		kind, err := book.GetCellType(name, place)
		if err != nil {
			return err
		}
		stored, err := book.GetCellValue(name, place, excelize.Options{RawCellValue: true})
		if err != nil {
			return err
		}
		if !slices.Contains([]excelize.CellType{excelize.CellTypeUnset, excelize.CellTypeNumber}, kind) {
			continue
		}
		if formula, _ := book.GetCellFormula(name, place); formula != "" && stored == "" {
			return refuse("Row %d has a formula with no result in %s. Open the workbook and save it again.", row.Number, place)
		}
		if number, err := strconv.ParseFloat(stored, 64); err == nil {
			cell.number = stored
			if day, err := excelize.ExcelDateToTime(number, properties.Date1904 != nil && *properties.Date1904); err == nil {
				cell.day = day.Format(time.DateOnly)
			}
		}
	}
	return nil
}
