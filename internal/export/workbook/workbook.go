// Package workbook writes tables as the sheets of an Excel workbook.
package workbook

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"

	"skillyard/internal/export"
)

// MaxRows is how many rows fit in a sheet between its heading and its totals.
const MaxRows = excelize.TotalRows - 2

// Sheet is a table under some lines of text, of which the first is a title.
type Sheet struct {
	Name  string
	Lines []string
	export.Table
	// Rows is how many the table has.
	Rows int
}

// heading is the number of the row that names the columns.
func (s Sheet) heading() int {
	if len(s.Lines) == 0 {
		return 1
	}
	return len(s.Lines) + 2
}

// Write has excelize make the workbook without its rows, and adds those while it copies the archive.
// Excelize's own stream keeps tens of megabytes of a sheet, and then the whole archive, in memory.
func Write(w io.Writer, sheets ...Sheet) error {
	empty, look, err := frame(sheets)
	if err != nil {
		return err
	}
	parts, err := zip.NewReader(bytes.NewReader(empty), int64(len(empty)))
	if err != nil {
		return err
	}
	byPart := map[string]Sheet{}
	for i, sheet := range sheets {
		byPart[fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1)] = sheet
	}
	out := zip.NewWriter(w)
	for _, part := range parts.File {
		if sheet, ok := byPart[part.Name]; ok {
			err = fill(out, part, sheet, look)
		} else {
			err = out.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// styles are the ids of a column's style in a plain row and in the row of totals.
type styles struct {
	title               int
	heads, cells, total map[export.Kind]int
}

var numberFormats = map[export.Kind]string{
	export.Text: "@", export.Date: "yyyy-mm-dd", export.Moment: "yyyy-mm-dd hh:mm:ss", export.Count: "#,##0", export.Money: "#,##0.000000",
}

// bold names the workbook's font, since LibreOffice sets a nameless one in a serif.
func bold(size float64) *excelize.Font {
	return &excelize.Font{Family: "Calibri", Bold: true, Size: size}
}

func addStyles(f *excelize.File) (s styles, err error) {
	add := func(style excelize.Style) int {
		id, failure := f.NewStyle(&style)
		err = errors.Join(err, failure)
		return id
	}
	s = styles{add(excelize.Style{Font: bold(15)}), map[export.Kind]int{}, map[export.Kind]int{}, map[export.Kind]int{}}
	for kind := range export.Money + 1 {
		format, align := new(numberFormats[kind]), &excelize.Alignment{Horizontal: "left", Indent: 1}
		if (export.Column{Kind: kind}).Summed() {
			align.Horizontal = "right"
		}
		s.cells[kind] = add(excelize.Style{CustomNumFmt: format, Alignment: align})
		s.heads[kind] = add(excelize.Style{
			Font: bold(11), Alignment: align, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"E8ECF1"}},
		})
		s.total[kind] = add(excelize.Style{
			CustomNumFmt: format, Alignment: align, Font: bold(11), Border: []excelize.Border{{Type: "top", Style: 1, Color: "000000"}},
		})
	}
	return s, err
}

func frame(sheets []Sheet) ([]byte, styles, error) {
	f := excelize.NewFile()
	defer func() { _ = f.Close() }()
	look, err := addStyles(f)
	err = errors.Join(err, f.SetSheetName("Sheet1", sheets[0].Name))
	for _, sheet := range sheets {
		err = errors.Join(err, addSheet(f, sheet, look))
	}
	if err != nil {
		return nil, look, err
	}
	empty, err := f.WriteToBuffer()
	return empty.Bytes(), look, err
}

func addSheet(f *excelize.File, s Sheet, look styles) error {
	_, err := f.NewSheet(s.Name)
	for i, line := range s.Lines {
		err = errors.Join(err, f.SetCellStr(s.Name, cellName(0, i+1), line), f.SetCellStyle(s.Name, "A1", "A1", look.title))
	}
	top, last := s.heading(), len(s.Columns)-1
	for i, column := range s.Columns {
		cell := cellName(i, top)
		err = errors.Join(err, f.SetCellStr(s.Name, cell, column.Label), f.SetCellStyle(s.Name, cell, cell, look.heads[column.Kind]),
			f.SetColWidth(s.Name, letter(i), letter(i), column.Width+3))
	}
	return errors.Join(err,
		f.SetSheetDimension(s.Name, "A1:"+cellName(last, top+s.Rows+1)),
		f.SetPanes(s.Name, &excelize.Panes{Freeze: true, YSplit: top, TopLeftCell: cellName(0, top+1), ActivePane: "bottomLeft"}),
		f.SetSheetProps(s.Name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		f.SetPageLayout(s.Name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0)}),
	)
}

// letter names a column. No table has more than 26.
func letter(column int) string { return string(rune('A' + column)) }

func cellName(column, row int) string { return fmt.Sprint(letter(column), row) }
