package pdf

import (
	"regexp"
	"strings"

	"skillyard/internal/export"
	"skillyard/internal/money"
)

// MaxRows is the longest table that is worth printing: some two hundred pages.
const MaxRows = 5000

// Table adds a titled table whose heading repeats on each page. Amounts have that many decimals, and
// totals returns the last row, which is set in bold.
func (d *Document) Table(title string, columns []export.Column, decimals int, rows [][]any, totals []any) {
	d.y += 20
	d.need(80)
	d.paragraph(title, sectionStyle)
	d.y += padding
	t := table{Document: d, columns: columns, decimals: decimals}
	for _, column := range columns {
		t.characters += column.Width
	}
	t.heading()
	for _, row := range rows {
		t.row(row, bodyStyle, 225)
	}
	t.rule(60)
	t.row(totals, strongStyle, 255)
}

type table struct {
	*Document
	columns    []export.Column
	decimals   int
	characters float64
}

func (t table) widthOf(column int) float64 { return t.width * t.columns[column].Width / t.characters }

func (t table) heading() {
	labels := make([]any, len(t.columns))
	for i, column := range t.columns {
		labels[i] = column.Label
	}
	t.pdf.SetFillColor(238, 241, 245)
	t.pdf.Rect(margin, t.y, t.width, strongStyle.size*leading+2*padding, "F")
	t.row(labels, strongStyle, 255)
}

// row sets cells, and under them a line of that shade of grey.
func (t table) row(cells []any, s style, shade int) {
	wrapped, lines := make([][][]glyph, len(cells)), 1
	for i, cell := range cells {
		wrapped[i] = wrap(t.shape(t.format(i, cell), s), t.widthOf(i)-2*padding)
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
				x = left + t.widthOf(i) - padding - widthOf(line)
			}
			t.draw(x, t.y+padding+s.size*(1+float64(n)*leading), line, s)
		}
		left += t.widthOf(i)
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
