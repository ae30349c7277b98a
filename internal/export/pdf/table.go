package pdf

import (
	"regexp"
	"slices"
	"strings"

	"skillyard/internal/export"
	"skillyard/internal/money"
)

// MaxRows is the longest table that is worth printing: some two hundred pages.
const MaxRows = 5000

const shortTable = 6

// rowHeight is that of a row with one line.
var rowHeight = bodyStyle.size*leading + 2*padding

// Table adds a titled table whose heading repeats on each page. Amounts have that many decimals, and
// totals returns the last row, which is set in bold.
func (d *Document) Table(title string, columns []export.Column, decimals int, rows [][]any, totals []any) {
	d.y += 20
	// A short table is kept on one page.
	d.need(float64(min(len(rows), shortTable)+3) * rowHeight)
	d.paragraph(title, sectionStyle)
	d.y += padding
	t := table{Document: d, columns: columns, decimals: decimals}
	t.widths = t.fit(append(slices.Clip(rows), totals))
	t.heading()
	for i, row := range rows {
		// The totals do not stand alone on a page.
		if i == len(rows)-1 && t.need(2*rowHeight) {
			t.heading()
		}
		t.row(row, bodyStyle, 225)
	}
	t.rule(60)
	t.row(totals, strongStyle, 255)
}

type table struct {
	*Document
	columns  []export.Column
	decimals int
	widths   []float64
}

// fit shares the page between the columns. Text gives way, so that no figure or date is broken over two lines.
func (t table) fit(rows [][]any) []float64 {
	var characters, ofText float64
	for _, column := range t.columns {
		characters += column.Width
	}
	widths, left := make([]float64, len(t.columns)), t.width
	for i, column := range t.columns {
		if column.Kind == export.Text {
			ofText += column.Width
			continue
		}
		widths[i] = t.width * column.Width / characters
		for _, row := range rows {
			widths[i] = max(widths[i], widthOf(t.shape(t.format(i, row[i]), strongStyle))+3*padding)
		}
		left -= widths[i]
	}
	for i, column := range t.columns {
		if column.Kind == export.Text {
			widths[i] = left * column.Width / ofText
		}
	}
	return widths
}

func (t table) heading() {
	labels := make([]any, len(t.columns))
	for i, column := range t.columns {
		labels[i] = column.Label
	}
	t.pdf.SetFillColor(238, 241, 245)
	t.pdf.Rect(margin, t.y, t.width, rowHeight, "F")
	t.row(labels, strongStyle, 255)
}

// row sets cells, and under them a line of that shade of grey.
func (t table) row(cells []any, s style, shade int) {
	wrapped, lines := make([][][]glyph, len(cells)), 1
	for i, cell := range cells {
		wrapped[i] = wrap(t.shape(t.format(i, cell), s), t.widths[i]-2*padding)
		lines = max(lines, len(wrapped[i]))
	}
	height := float64(lines)*s.size*leading + 2*padding
	if t.need(height) {
		t.heading()
	}
	left := margin
	for i, column := range t.columns {
		for n, line := range wrapped[i] {
			x := left + padding
			if column.Summed() {
				x = left + t.widths[i] - padding - widthOf(line)
			}
			t.draw(x, t.y+padding+s.size*(1+float64(n)*leading), line, s)
		}
		left += t.widths[i]
	}
	t.y += height
	t.rule(shade)
}

func (t table) rule(shade int) {
	t.pdf.SetDrawColor(shade, shade, shade)
	t.pdf.SetLineWidth(0.5)
	t.pdf.Line(margin, t.y, margin+t.width, t.y)
}

func (t table) format(column int, cell any) string {
	text := t.columns[column].Format(cell)
	switch value := cell.(type) {
	case money.Amount:
		return Figure(value, t.decimals)
	case int64:
		return thousands(text)
	}
	return text
}

// Figure writes an amount with separators and at least that many decimals. It never rounds.
func Figure(amount money.Amount, decimals int) string {
	whole, fraction, _ := strings.Cut(amount.String(), ".")
	fraction = strings.TrimRight(fraction, "0")
	fraction += strings.Repeat("0", max(0, decimals-len(fraction)))
	return strings.TrimSuffix(thousands(whole)+"."+fraction, ".")
}

var lastThousand = regexp.MustCompile(`(\d)(\d{3})(,|$)`)

func thousands(digits string) string {
	for lastThousand.MatchString(digits) {
		digits = lastThousand.ReplaceAllString(digits, "$1,$2$3")
	}
	return digits
}
