package workbook

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"skillyard/internal/export"
)

const endOfRows = "</sheetData>"

// fill copies a sheet's part, with the table's rows and totals after its heading.
func fill(archive *zip.Writer, part *zip.File, s Sheet, look styles) error {
	in, err := part.Open()
	if err != nil {
		return err
	}
	empty, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	before, after, found := bytes.Cut(empty, []byte(endOfRows))
	if !found {
		return fmt.Errorf("%s has no place for rows", part.Name)
	}
	file, err := archive.Create(part.Name)
	if err != nil {
		return err
	}
	out := rowWriter{out: bufio.NewWriter(file), sheet: s, row: s.heading()}
	out.put(string(before))
	totals, err := s.EachWithTotals(func(row []any) error { return out.write(row, look.cells, false) })
	if err == nil {
		err = out.write(totals, look.total, out.row > s.heading())
	}
	if err != nil {
		return err
	}
	out.put(endOfRows, string(after))
	return out.out.Flush()
}

type rowWriter struct {
	out   *bufio.Writer
	sheet Sheet
	row   int
}

// put needs no check: the buffer keeps its first error, and gives it to every later write.
func (w *rowWriter) put(parts ...string) {
	for _, part := range parts {
		_, _ = w.out.WriteString(part)
	}
}

// write adds a row. With sums, each figure is a formula with its value, for readers that do not calculate.
func (w *rowWriter) write(cells []any, styles map[export.Kind]int, sums bool) error {
	w.row++
	row := strconv.Itoa(w.row)
	w.put(`<row r="`, row, `">`)
	for i, column := range w.sheet.Columns {
		w.put(`<c r="`, letter(i), row, `" s="`, strconv.Itoa(styles[column.Kind]), `"`)
		if cells[i] == nil || cells[i] == "" {
			w.put("/>")
			continue
		}
		switch value := cells[i].(type) {
		case string:
			w.put(` t="inlineStr"><is><t xml:space="preserve">`)
			// Excel would read _x0041_ as A.
			_ = xml.EscapeText(w.out, []byte(strings.ReplaceAll(value, "_x", "_x005F_x")))
			w.put("</t></is>")
		case time.Time:
			w.put("><v>", serial(value), "</v>")
		default:
			w.put(">")
			if sums {
				w.put("<f>ROUND(SUM(", cellName(i, w.sheet.heading()+1), ":", cellName(i, w.row-1), "),6)</f>")
			}
			w.put("<v>", column.Format(value), "</v>")
		}
		w.put("</c>")
	}
	_, err := w.out.WriteString("</row>")
	return err
}

// serial is a time on its own zone's clock, in the days that Excel counts.
func serial(t time.Time) string {
	const secondsInDay, unixEpoch = 24 * 60 * 60, 25569
	_, offset := t.Zone()
	return strconv.FormatFloat(float64(t.Unix()+int64(offset))/secondsInDay+unixEpoch, 'f', -1, 64)
}
